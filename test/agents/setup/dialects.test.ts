import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { shellWord } from "../../../src/util/escaping.js";
import { BINARY } from "../../support/sandbox.js";
import { Machine } from "./machine.js";

const hookFor = (host: string, ...options: string[]) => ({
  type: "command",
  command: [process.execPath, BINARY, "hook", "--host", host, ...options].map(shellWord).join(" "),
});

describe("each host's hooks", () => {
  it("are written in its own form, beside the person's, and undone to the byte", () => {
    const machine = new Machine();
    const own = { command: "./audit.sh" };
    const files = {
      ".cursor/hooks.json": JSON.stringify({ version: 1, hooks: { sessionStart: [own] } }),
      ".gemini/settings.json": "",
    };
    machine.write(files, machine.home);
    const before = machine.snapshot();
    machine.setUp("codex", "gemini", "cursor", "copilot", "--learn");
    const codex = (timeout: number) => [
      { hooks: [{ ...hookFor("codex", "--learn"), timeout, statusMessage: "stilltrue" }] },
    ];
    const gemini = [{ hooks: [{ ...hookFor("gemini", "--learn"), timeout: 10_000, name: "stilltrue" }] }];
    const [cursor, copilot] = ["cursor", "copilot"].map((host) => ({
      ...hookFor(host, "--learn"),
      timeout: 10,
    }));
    expect(machine.parsed(".codex/hooks.json")).toEqual({
      hooks: { SessionStart: codex(10), UserPromptSubmit: codex(10), SessionEnd: codex(3) },
    });
    expect(machine.parsed(".gemini/settings.json").hooks).toEqual({
      SessionStart: gemini,
      BeforeAgent: gemini,
      SessionEnd: gemini,
    });
    expect(machine.parsed(".cursor/hooks.json")).toEqual({
      version: 1,
      hooks: { sessionStart: [own, cursor], sessionEnd: [cursor] },
    });
    expect(machine.parsed(".copilot/hooks/stilltrue.json")).toEqual({
      version: 1,
      hooks: { SessionStart: [copilot], UserPromptSubmit: [copilot], SessionEnd: [copilot] },
    });
    machine.setUp("--undo");
    expect(machine.snapshot()).toEqual(before);
  });
});

describe("VS Code and Copilot CLI", () => {
  it.each([
    ["vscode", "copilot"],
    ["copilot", "vscode"],
  ])("keep the files that they share when %s is undone, until %s is", (first, second) => {
    const machine = new Machine();
    const before = machine.snapshot();
    machine.setUp(second);
    const alone = machine.snapshot();
    machine.setUp(first);
    machine.setUp("--undo", first);
    expect(machine.snapshot()).toEqual(alone);
    machine.setUp("--undo", second);
    expect(machine.snapshot()).toEqual(before);
  });

  it("are not found through each other's files, and say when their options differ", () => {
    const machine = new Machine();
    machine.setUp("vscode", "--agent-writes", "hold");
    expect(new Set(machine.setUp().files.map(({ host }) => host))).toEqual(new Set(["vscode"]));
    expect(machine.setUp("copilot").notices).toMatchObject([{ code: "shared-hooks" }]);
  });
});

describe("a host that gets only the server", () => {
  it("has it in the file that is there, as one list, which keeps its options: OpenCode", () => {
    const machine = new Machine();
    const path = ".config/opencode/opencode.jsonc";
    machine.write({ [path]: '// Mine\n{ "model": "a/b" }\n' }, machine.home);
    const before = machine.snapshot();
    machine.setUp("--agent-writes", "hold");
    machine.setUp();
    expect(machine.parsed(path).mcp).toEqual({
      stilltrue: { type: "local", command: [process.execPath, BINARY, "mcp", "--agent-writes", "hold"] },
    });
    machine.setUp("--undo");
    expect(machine.snapshot()).toEqual(before);
  });

  it("does not start it outside a repository, until it is tied to a project: Windsurf and Cline", () => {
    const machine = new Machine();
    const start = (path: string, cwd: string) => {
      const { command, args } = machine.parsed(path).mcpServers.stilltrue;
      return spawnSync(command, args, { cwd, env: machine.env, input: "", encoding: "utf8" });
    };
    const [windsurf, cline] = [
      ".codeium/windsurf/mcp_config.json",
      ".cline/data/settings/cline_mcp_settings.json",
    ];
    expect(machine.setUp("windsurf", "cline", "--this-project")).toMatchObject({
      files: [],
      notices: expect.arrayContaining([expect.objectContaining({ code: "no-project-file" })]),
    });
    machine.setUp("windsurf", "cline");
    expect(start(cline, machine.home)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--root ."),
    });
    expect(existsSync(join(machine.home, ".local/share/stilltrue/memory.db"))).toBe(false);
    machine.setUp("cline", "--root", ".");
    expect(start(cline, machine.home).status).toBe(0);
    spawnSync("git", ["init", "-q"], { cwd: machine.project });
    expect(start(windsurf, machine.project).status).toBe(0);
  });
});
