import { readFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import * as field from "../operations/input/fields.js";
import { parseInput } from "../operations/input/parse.js";
import { Store } from "../store.js";
import { forCaller, httpStatusOf, isRefusal } from "./failures.js";
import { gate, isVerb, REMOTE_VERBS } from "./gate.js";
import { aboutFailure, type LogEntry, Metrics } from "./monitoring.js";
import {
  type Caller,
  Callers,
  MOST_BODY_BYTES,
  normalHost,
  RateLimit,
  readFields,
  refuseForeign,
} from "./requests.js";
import { USER_HEADER, withUser } from "./service.js";

const CONTENT_SECURITY_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/** By route. No other file is ever read for a request. */
const PAGE_FILES = {
  "/": { file: "index.html", type: "text/html" },
  "/app.js": { file: "app.js", type: "text/javascript" },
  "/app.css": { file: "app.css", type: "text/css" },
  "/icon.svg": { file: "icon.svg", type: "image/svg+xml" },
};

/** The same folder from src/http, dist/http and dist/cli. */
const readPageFile = (file: string) => readFile(new URL(`../../dist/page/${file}`, import.meta.url), "utf8");

/** The settings of `createHandler`. */
export interface HandlerOptions {
  /** Every value of the Host header that names this server, with the port unless it is 80 or 443. */
  hosts: string[];
  /** Requests a minute for each token, or each user of a service token. 60,000 by default. Each handler counts alone. */
  rateLimit?: number | undefined;
  /** Requests a minute without a valid token, for each address. 600 by default. */
  addressRateLimit?: number | undefined;
  /** A secret of 16 characters or more. The first caller to send it to `/v1/signIn` gets the scope, actor and root of `store`. */
  signInCode?: string | undefined;
  /** A secret of 16 characters or more. Whoever sends its SHA-256 digest, in hex, to `/v1/newLink` gets a new sign-in code. */
  linkKey?: string | undefined;
  /** Called once for each request, after it is answered. */
  log?: ((entry: LogEntry) => void) | undefined;
}

/** Answers one request. `address` is the caller's IP address. Without it, all callers count as one for `addressRateLimit`. */
export type Handler = (request: Request, address?: string) => Promise<Response>;

const secret = z.string().refine((code) => code.length >= 16, "must have 16 characters or more");

const optionsInput = z.strictObject({
  hosts: z
    .array(z.string().refine(normalHost, "must be names such as memory.example.com or localhost:7878"))
    .min(1),
  rateLimit: z.int().min(1).default(60_000),
  addressRateLimit: z.int().min(1).default(600),
  signInCode: secret.optional(),
  linkKey: secret.optional(),
  log: field.callback<(entry: LogEntry) => void>().optional(),
});

const signInInput = z.strictObject({ code: field.key });

const newLinkInput = z.strictObject({ digest: field.key });

const HEADERS = Object.entries({
  "Content-Security-Policy": CONTENT_SECURITY_POLICY,
  "Cache-Control": "no-store",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
});

/** Each path, with its method. */
export const ROUTES = new Map([
  ...[...Object.keys(PAGE_FILES), "/health", "/metrics", "/openapi.json"].map(
    (path) => [path, "GET"] as const,
  ),
  ...[...REMOTE_VERBS.keys(), "signIn", "signOut", "newLink"].map((verb) => [`/v1/${verb}`, "POST"] as const),
  ["/mcp", "POST"],
]);

/** What is learnt about one request as it is answered. */
interface Visit {
  address: string | undefined;
  caller?: Caller;
  failure?: unknown;
}

type Env = { Bindings: Visit; Variables: { caller: Caller } };

const limitBody = bodyLimit({
  maxSize: MOST_BODY_BYTES,
  onError() {
    throw new StilltrueError(
      "too-large",
      `The body is over ${MOST_BODY_BYTES / 2 ** 20} MB. Send less at a time.`,
    );
  },
});

function answerFailure(error: unknown, c: Context<Env>): Response {
  c.env.failure ??= error;
  const told = forCaller(error);
  const status = httpStatusOf(told);
  if (status === 401) c.header("WWW-Authenticate", 'Bearer realm="stilltrue"');
  if (status === 503) c.header("Retry-After", "1");
  return c.json({ error: told }, status);
}

function refuseRoute(c: Context<Env>): never {
  const method = ROUTES.get(c.req.path);
  if (!method) throw new StilltrueError("not-found", "There is no such route. /openapi.json lists them.");
  c.header("Allow", method);
  throw new StilltrueError("method-not-allowed", `This route takes ${method}.`);
}

/**
 * The review page, REST and MCP as one function from request to response. A caller has the scope and rights of its token.
 * A body may have up to 2 MB. There is no CORS, so pages of other origins cannot call it.
 *
 * @example
 * const handle = createHandler(store, { hosts: ["memory.example.com"] });
 * const response = await handle(request);
 */
export function createHandler(store: Store, options: HandlerOptions): Handler {
  const { log, signInCode, linkKey, ...settings } = parseInput(optionsInput, options);
  const { connection, identity: owner } = Store.partsOf(store);
  const hosts = new Set(settings.hosts.map(normalHost));
  const callers = new Callers(connection, owner, signInCode, linkKey);
  const byToken = new RateLimit(settings.rateLimit);
  const byAddress = new RateLimit(settings.addressRateLimit);
  const metrics = new Metrics();
  let description: Promise<object> | undefined;

  const count = (c: Context<Env>, limit: RateLimit, key = "") =>
    limit.count(key, (seconds) => c.header("Retry-After", String(seconds)));
  const gateFor = (c: Context<Env>) => gate(connection, c.var.caller, (error) => (c.env.failure = error));

  // A proxy gives all callers one address, so a valid token is never held up by the failures of others.
  const authenticate: MiddlewareHandler<Env> = async (c, next) => {
    const holder = await callers.identify(c.req.header("authorization")).catch((error: unknown) => {
      if (isRefusal(error)) count(c, byAddress, c.env.address);
      throw error;
    });
    c.env.caller = holder;
    let caller = holder;
    try {
      caller = withUser(holder, c.req.header(USER_HEADER));
    } finally {
      // Each user of a service has a count of their own, and what names none counts against no user.
      count(c, byToken, JSON.stringify([caller.id, caller.identity.scope]));
    }
    c.set("caller", caller);
    if (caller.readsMetrics !== (c.req.path === "/metrics")) {
      throw new StilltrueError(
        "forbidden",
        'Only a token from "stilltrue token create --metrics" may read /metrics, and such a token may read nothing else.',
      );
    }
    await next();
  };

  const app = new Hono<Env>().onError(answerFailure);
  app.use((c, next) => {
    refuseForeign(c.req.raw, hosts);
    return next();
  });
  for (const [path, { file, type }] of Object.entries(PAGE_FILES)) {
    app.get(path, async (c) =>
      c.body(await readPageFile(file), 200, { "Content-Type": `${type}; charset=utf-8` }),
    );
  }
  app.get("/openapi.json", async (c) => {
    description ??= (await import("./openapi.js")).describeApi();
    return c.json(await description);
  });
  app.get("/health", async (c) => {
    // The cheapest read that there is.
    await connection.run("findToken", { token: "" }, owner);
    return c.json({ status: "ok" });
  });
  app.get("/metrics", authenticate, (c) =>
    c.body(metrics.toString(), 200, { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" }),
  );
  app.post("/v1/signIn", limitBody, async (c) => {
    count(c, byAddress, c.env.address);
    return c.json(callers.signIn(parseInput(signInInput, await readFields(c.req.raw)).code));
  });
  app.post("/v1/newLink", limitBody, async (c) => {
    count(c, byAddress, c.env.address);
    return c.json(callers.newLink(parseInput(newLinkInput, await readFields(c.req.raw)).digest));
  });
  app.post("/v1/signOut", authenticate, (c) => c.json(callers.signOut(c.var.caller)));
  app.post("/v1/export", authenticate, limitBody, async (c) => {
    const parts = await gateFor(c).run("export", await readFields(c.req.raw), c.var.caller.identity);
    // Gathered first, so that a failure has its status and does not look like a short file.
    return c.text(await text(parts));
  });
  app.post("/v1/:verb", authenticate, limitBody, async (c) => {
    const verb = c.req.param("verb");
    if (!isVerb(verb)) return refuseRoute(c);
    return c.json(await gateFor(c).run(verb, await readFields(c.req.raw), c.var.caller.identity));
  });
  app.all("/mcp", authenticate, limitBody, async (c) => {
    if (c.req.method !== "POST") return refuseRoute(c);
    return (await import("./mcp.js")).answerMcp(c.req.raw, gateFor(c), c.var.caller);
  });
  app.all("*", refuseRoute);

  return async (request, address) => {
    const start = performance.now();
    const visit: Visit = { address };
    const response = await app.fetch(request, visit);
    for (const [name, value] of HEADERS) response.headers.set(name, value);

    const ms = performance.now() - start;
    const { pathname } = new URL(request.url);
    const route = ROUTES.has(pathname) ? pathname : "other";
    metrics.record(route, response.status, ms / 1000);
    log?.({
      time: new Date().toISOString(),
      method: request.method,
      route,
      status: response.status,
      ms: Math.round(ms * 10) / 10,
      address,
      tokenId: visit.caller?.id,
      ...(visit.failure !== undefined && aboutFailure(visit.failure)),
    });
    return response;
  };
}
