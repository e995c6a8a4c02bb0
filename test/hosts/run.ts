// Runs real coding agents against a mock of their model, and looks for memories in what the model gets.
// It is no part of CI. Build first, and install the agents. These versions are known to work:
//   npm install --prefix FOLDER @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 \
//     @github/copilot@1.0.102 opencode-ai@1.19.5 cline@3.0.76
//   npx tsx test/hosts/run.ts FOLDER [AGENT...]
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { lastHookRuns } from "../../src/agents/hook-runs.js";
import { REAL_HOSTS, type RealHost } from "./hosts.js";
import { startModel } from "./model.js";

const BINARY = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const PROMPT = "Which port does Postgres listen on?";
const QUERY = "invoices rounded";

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

/** Each can reach the model in one way only. Their dates are not today's, which a host sends anyway. */
const FACTS = {
  start: { fact: "Releases are cut on Tuesdays", date: daysAgo(40), flags: ["--pinned"] },
  prompt: { fact: "Postgres listens on port 5544", date: daysAgo(41), flags: [] },
  tool: { fact: "Invoices are rounded to whole cents", date: daysAgo(42), flags: [] },
};

/** The calls of `setup`. With the last, the host finds the hook in two or three files. */
const SETUPS: Record<string, (name: string) => string[][]> = {
  user: (name) => [[name]],
  project: (name) => [[name, "--this-project"]],
  twice: (name) => [[name], [name, "claude", "--this-project"]],
  plugin: () => [],
};

/** The calls of a host that install the plugin from a clone. Gemini CLI's does not end with the mock as its proxy. */
const PLUGINS: Record<string, (clone: string) => string[][]> = {
  claude: (clone) => [
    ["plugin", "marketplace", "add", clone],
    ["plugin", "install", "stilltrue@stilltrue"],
  ],
  codex: (clone) => [
    ["plugin", "marketplace", "add", clone],
    ["plugin", "add", "stilltrue@stilltrue"],
  ],
};

function faultsOf(request: string, { ways }: RealHost): string[] {
  const faults = ways.flatMap((way) => {
    const { fact, date } = FACTS[way];
    const times = request.split(fact).length - 1;
    // A host may give a tool's answer both as text and as data.
    if (times === 0 || (times > 1 && way !== "tool")) return `the ${way}'s fact came ${times} times`;
    return request.includes(date) ? [] : `the ${way}'s fact has no date`;
  });
  return request.includes("memory_confirm") ? faults : [...faults, "the server's tools are missing"];
}

async function run(programs: string, name: string, hostIn: (typeof REAL_HOSTS)[string], setups: string[][]) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "stilltrue-host-")));
  const [home, project, bin, db] = [
    join(top, "home"),
    join(top, "shop"),
    join(top, "bin"),
    join(top, "memory.db"),
  ];
  const model = await startModel(QUERY);
  const hasPlugin = setups.length === 0;
  const host = hostIn({ url: model.url, home, project, prompt: PROMPT, hasPlugin });
  const env = {
    HOME: home,
    PATH: [bin, programs, process.env.PATH].join(delimiter),
    DO_NOT_TRACK: "1",
    // Whatever else a host would fetch ends at the mock.
    HTTP_PROXY: model.url,
    HTTPS_PROXY: model.url,
    NO_PROXY: "127.0.0.1",
    ...host.env,
  };
  for (const folder of [project, bin]) mkdirSync(folder);
  symlinkSync(BINARY, join(bin, "stilltrue"));
  const files = { ...host.files, ".config/stilltrue/config.json": { db, embedder: "off" } };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
  const options = { env, cwd: project, timeout: 120_000 };
  execFileSync("git", ["init", "-q"], options);
  for (const { fact, date, flags } of Object.values(FACTS))
    execFileSync(BINARY, ["remember", fact, "--at", date, ...flags], options);
  for (const args of setups) execFileSync(BINARY, ["setup", "--yes", ...args], options);
  if (hasPlugin) {
    // It has what is committed, and no build.
    const clone = join(top, "clone");
    execFileSync("git", ["clone", "-q", join(BINARY, "../../.."), clone], options);
    // Not synchronously, since the mock must be free to refuse what a host asks of its proxy.
    for (const args of PLUGINS[name]?.(clone) ?? []) await promisify(execFile)(name, args, options);
  }
  await host.prepare?.(env);

  const { error, output } = await new Promise<{ error: Error | null; output: string }>((done) => {
    execFile(name, host.args, options, (error, out, err) => done({ error, output: out + err })).stdin?.end();
  });
  model.close();
  // A host also asks its model for such things as a title.
  const request = model.requests.findLast((body) => body.includes(PROMPT) && body.includes('"tools"')) ?? "";
  const faults = faultsOf(request, host);
  if (error) faults.push("the host failed");
  const ran = Object.keys(lastHookRuns(db)).join(", ");
  if (host.ways.includes("start") && ran !== name) faults.push(`the hook took its host for "${ran}"`);
  writeFileSync(join(top, "output.txt"), output);
  writeFileSync(join(top, "requests.jsonl"), model.requests.join("\n"));
  return { top, faults, ways: host.ways };
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { setup: { type: "string", multiple: true }, keep: { type: "boolean" } },
});
const [folder, ...names] = positionals;
if (!folder) throw new Error("Usage: run.ts FOLDER [HOST...] [--setup user|project|twice|plugin] [--keep]");

for (const name of names.length > 0 ? names : Object.keys(REAL_HOSTS)) {
  // Cline reads no server from a project.
  for (const setup of values.setup ?? (name === "cline" ? ["user"] : Object.keys(SETUPS))) {
    if (setup === "plugin" && !PLUGINS[name]) continue;
    const [host, calls] = [REAL_HOSTS[name], SETUPS[setup]];
    if (!host || !calls) throw new Error(`There is no run for ${name} with the setup "${setup}".`);
    const { top, faults, ways } = await run(resolve(folder, "node_modules/.bin"), name, host, calls(name));
    const isKept = values.keep || faults.length > 0;
    const verdict = faults.length > 0 ? `FAILED: ${faults.join("; ")}` : `dated facts by ${ways.join(", ")}`;
    process.stdout.write(`${name}, ${setup}: ${verdict}${isKept ? ` (see ${top})` : ""}\n`);
    if (faults.length > 0) process.exitCode = 1;
    if (!isKept) rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  }
}
