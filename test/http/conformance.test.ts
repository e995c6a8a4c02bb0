import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { Sandbox } from "../support/sandbox.js";
import { bearer, startServer, tokenFor } from "./support.js";

/** A folder in which .ci/run has installed the tool, with the newer Node that it needs. */
const FOLDER = process.env.CONFORMANCE_FOLDER;

const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": ["server-stateless", "tools-list", "dns-rebinding-protection", "http-header-validation"],
};

const NEED_FIXTURE_TOOLS = [
  "server-rejects-undeclared-capability",
  "missing-capability-http-400",
  "http-server-no-independent-requests-on-stream",
  "server-no-log-without-loglevel",
].map((check) => `server-stateless:sep-2575-${check}`);

/** The tool cannot send a token, so this adds one. Host and Origin pass unchanged, for the server to judge. */
async function serveBehindProxy(box: Sandbox): Promise<string> {
  const token = tokenFor(box, "--project", "shop", "--actor", "agent");
  const proxy = createServer().listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close().closeAllConnections());
  const host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const { port } = await startServer(box, ["serve", "--allow-host", host]);
  proxy.on("request", (incoming, outgoing) => {
    const { method, url: path } = incoming;
    const headers = { ...incoming.headers, ...bearer(token) };
    const passed = request({ host: "127.0.0.1", port, method, path, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  return `http://${host}/mcp`;
}

it.for(Object.entries(SCENARIOS))(
  "passes the MCP conformance scenarios of %s that need no fixture tools",
  { timeout: 240_000 },
  async ([version, scenarios], { skip }) => {
    if (!FOLDER) return skip("the conformance tool is absent: see .ci/run");
    const box = new Sandbox();
    box.write({ "expected.yaml": JSON.stringify({ server: NEED_FIXTURE_TOOLS }) });
    const tool = [
      join(FOLDER, "node_modules/.bin/conformance"),
      "server",
      "--url",
      await serveBehindProxy(box),
    ];
    for (const scenario of scenarios) {
      const args = [
        ...tool,
        "--scenario",
        scenario,
        "--spec-version",
        version,
        "--expected-failures",
        "expected.yaml",
      ];
      const { stdout } = await promisify(execFile)(join(FOLDER, "node26/bin/node"), args, {
        cwd: box.project,
        env: box.env,
      }).catch((failure) => expect.fail(`${scenario}: ${failure.stdout}${failure.stderr}`));
      expect(stdout).toMatch(/Passed: [1-9]/);
    }
  },
);
