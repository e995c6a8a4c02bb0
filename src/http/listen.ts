import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { StilltrueError } from "../model/errors.js";
import { loadOperation } from "../operations/registry.js";
import type { Store } from "../store.js";
import { codeOf } from "../util/errors.js";
import { REMOTE_VERBS } from "./gate.js";
import { createHandler, type HandlerOptions } from "./handler.js";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];

const TIMEOUTS = {
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 1000,
  // Longer than a proxy's usual minute, so that it never reuses a connection just as we close it.
  keepAliveTimeout: 65_000,
};

/** Less than the 30 seconds after which orchestrators usually kill. */
const GRACE = 25_000;

export interface ListenOptions extends Omit<HandlerOptions, "hosts"> {
  host: string;
  port: number;
  /** The names by which others reach it. */
  allowHosts: string[];
}

interface Listening {
  url: string;
  /** Takes no more connections, and finishes the requests that have begun. */
  close(): Promise<void>;
}

const isLoopback = (host: string) => /^(?:localhost|::1|127(?:\.\d+){3})$/i.test(host);

async function bind(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (cause) {
    const code = codeOf(cause);
    const remedy = "Give another with --port, or --port 0 for any free one.";
    if (code === "EADDRINUSE") throw new StilltrueError("port-in-use", `Port ${port} is in use. ${remedy}`);
    if (code === "EACCES") throw new StilltrueError("forbidden", `Port ${port} needs privileges. ${remedy}`);
    throw new StilltrueError("invalid", `--host is not an address of this machine (${code}).`, { cause });
  }
}

/** It speaks plain HTTP. TLS is left to a proxy, which must pass the Host header on. */
export async function listen(
  store: Store,
  { host, port, allowHosts, ...options }: ListenOptions,
): Promise<Listening> {
  if (!isLoopback(host) && allowHosts.length === 0) {
    throw new StilltrueError(
      "invalid",
      "To listen on an address other than loopback, give the name by which others reach this server, as in --allow-host memory.example.com.",
    );
  }
  // Loading takes many turns of the event loop, and on a busy server each turn is long.
  await Promise.all([...REMOTE_VERBS.keys()].map(loadOperation));
  const server = createServer(TIMEOUTS);
  const bound = await bind(server, host, port);
  const name = isIPv6(host) ? `[${host}]` : host;
  const isEverywhere = host === "0.0.0.0" || host === "::";
  const own = `${isEverywhere ? LOOPBACK_NAMES[0] : name}:${bound}`;
  const names = [...LOOPBACK_NAMES, ...allowHosts.filter((one) => !/:\d+$/.test(one))];
  try {
    const hosts = [own, ...allowHosts, ...names.map((one) => `${one}:${bound}`)];
    const handle = createHandler(store, { ...options, hosts });
    const listener = getRequestListener(async (request, { incoming }) => {
      const response = await handle(request, incoming.socket.remoteAddress);
      if (!server.listening) response.headers.set("Connection", "close");
      return response;
    });
    server.on("request", listener);
  } catch (error) {
    server.close();
    throw error;
  }
  return {
    url: `http://${own}`,
    async close() {
      const cutOff = setTimeout(() => server.closeAllConnections(), GRACE);
      await once(server.close(), "close");
      clearTimeout(cutOff);
    },
  };
}
