import { execFile, execFileSync, spawnSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { publint } from "publint";
import { afterAll, beforeAll, expect, it } from "vitest";

const top = mkdtempSync(join(tmpdir(), "stilltrue-package-"));
const [home, app] = [join(top, "home"), join(top, "app")];
const command = join(top, "global/bin/stilltrue");
const { devDependencies, version } = JSON.parse(readFileSync("package.json", "utf8"));
const tarball = join(top, `stilltrue-${version}.tgz`);

/** A newcomer's home is empty. Their network settings, such as a proxy, stay. */
const env = Object.fromEntries(
  Object.entries({ ...process.env, HOME: home }).filter(
    ([name]) => !/^(?:XDG_|STILLTRUE_|NODE_OPTIONS)/.test(name),
  ),
) as Record<string, string>;

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: app, env, encoding: "utf8" });
const npm = (...args: string[]) => promisify(execFile)("npm", args, { cwd: app });
const install = (...packages: string[]) => npm("install", "--prefer-offline", ...packages);
const asTested = (name: string) => `${name}@${devDependencies[name]}`;

function compile(file: string, ...flags: string[]): void {
  const strict = ["--strict", "--module", "nodenext", "--target", "es2023", "--types", "node"];
  const tsc = resolve("node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, [...strict, ...flags, file], { cwd: app, encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
}

beforeAll(async () => {
  for (const folder of [home, app]) mkdirSync(folder);
  execFileSync("npm", ["pack", "--pack-destination", top], { stdio: "pipe" });
  writeFileSync(join(app, "package.json"), '{ "private": true, "type": "module" }');
  writeFileSync(join(app, "CLAUDE.md"), "- Tests use Vitest.\n");
  // The command is tried as a global install, and the library as a project's.
  await Promise.all([
    install("--global", `--prefix=${top}/global`, tarball),
    install(tarball, asTested("@types/node")),
  ]);
});
afterAll(() => rmSync(top, { recursive: true, force: true }));

it("passes publint", async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer } });
  expect(messages).toEqual([]);
});

it("holds the manual, the examples and the licences, and nothing that is not built or committed", () => {
  const linesOf = (text: string) => text.trim().split("\n").sort();
  const packed = linesOf(run("tar", "-tzf", tarball)).map((path) => path.replace("package/", ""));
  const kept = ["docs", "examples", "weights", "LICENSE", "package.json", ":(glob)*.md"];
  const committed = linesOf(execFileSync("git", ["ls-files", ...kept], { encoding: "utf8" }));
  expect(packed.filter((path) => !/^(?:dist|node_modules\/stemmer)\//.test(path))).toEqual(committed);
  expect(packed).toEqual(
    expect.arrayContaining(["dist/cli/LICENCES.txt", "dist/util/jschardet.LICENSE.txt"]),
  );
});

it("takes at most 120 MB", () => {
  expect(Number.parseInt(run("du", "-sm", "node_modules"), 10)).toBeLessThanOrEqual(120);
});

it("fetches the model, and recalls by meaning from the command and over MCP", async () => {
  run(command, "remember", "The office dog is a beagle");
  expect(run(command, "recall", "which pet?")).toContain("beagle");

  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args: ["mcp"], cwd: app, env }));
  const answer = await client.callTool({ name: "memory_recall", arguments: { query: "which pet?" } });
  await client.close();
  expect(JSON.stringify(answer)).toContain("beagle");
});

it("runs through npx from the packed file", async () => {
  // npx installs into npm's cache. This one is thrown away, and shares the real one's downloads.
  const cache = join(top, "cache");
  mkdirSync(cache);
  symlinkSync(join((await npm("config", "get", "cache")).stdout.trim(), "_cacache"), join(cache, "_cacache"));
  const flags = ["--yes", "--prefer-offline", `--cache=${cache}`];
  expect(
    execFileSync("npx", [...flags, `file:${tarball}`, "--version"], { cwd: home, encoding: "utf8" }),
  ).toBe(`${version}\n`);
});

it("has types that need no other package's, and runs as they say", () => {
  copyFileSync("test/package/consumer.ts.txt", join(app, "consumer.ts"));
  compile("consumer.ts");
  expect(JSON.parse(run(process.execPath, "consumer.js"))).toEqual({
    stored: 1,
    fact: "Tests use Vitest.",
    code: "invalid",
    page: 200,
    findings: 0,
  });
});

it("has adapters that load, with their types, once the frameworks are installed", async () => {
  await install(
    ...["ai", "@anthropic-ai/sdk", "@langchain/core", "@langchain/langgraph-checkpoint"].map(asTested),
  );
  const adapters = `
    import { memoryTools } from "stilltrue/ai-sdk";
    import { memoryToolHandlers } from "stilltrue/anthropic";
    import { StilltrueStore } from "stilltrue/langgraph";
    // @ts-expect-error Each takes a store.
    export const misused = () => memoryTools(1);
    console.log(memoryTools.name, memoryToolHandlers.name, StilltrueStore.name);`;
  writeFileSync(join(app, "adapters.ts"), adapters);
  // The frameworks' own declarations are not ours to check.
  compile("adapters.ts", "--skipLibCheck");
  expect(run(process.execPath, "adapters.js")).toBe("memoryTools memoryToolHandlers StilltrueStore\n");
});

it("uses the native runtime once it is installed, with its telemetry off, for vectors as good as the same", async () => {
  const program = `import { localModel } from "stilltrue";
    const [vector] = await localModel().embed(["The office dog is a beagle"]);
    const isNative = process.report.getReport().sharedObjects.some((path) => path.includes("onnxruntime"));
    console.log(JSON.stringify({ vector: [...vector], isNative, silenced: process.env.ORT_DISABLE_TELEMETRY }));`;
  const embed = () => JSON.parse(run(process.execPath, "--input-type=module", "--eval", program));
  const before = embed();
  await install("--ignore-scripts", `onnxruntime-node@${devDependencies["onnxruntime-web"]}`);
  const after = embed();
  expect([before.isNative, after.isNative, after.silenced]).toEqual([false, true, "1"]);
  const cosine = before.vector.reduce(
    (sum: number, value: number, at: number) => sum + value * after.vector[at],
    0,
  );
  expect(cosine).toBeGreaterThan(0.99);
});
