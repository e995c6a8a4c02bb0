import { spawnSync } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { shellWord } from "../../../src/util/escaping.js";
import { BINARY } from "../../support/sandbox.js";
import { atTerminal, hasTerminal } from "../../support/terminal.js";
import { password } from "../../text/screen/made-up.js";
import { type Entry, HOSTS, type HostName, Machine } from "./machine.js";

const FACT = "We install with pnpm";

/** Starts an entry as its host does: Codex and Gemini CLI in the project, the others possibly anywhere. */
async function rememberThrough(machine: Machine, host: HostName, entry: Entry, variables = {}) {
  const passed = Object.entries<string>(variables).filter(([name]) => entry.env_vars?.includes(name) ?? true);
  const transport = new StdioClientTransport({
    command: entry.command,
    args: entry.args.map((arg) => arg.replace(/\$\{workspaceFolder\}/, machine.project)),
    cwd: host === "codex" || host === "gemini" ? machine.project : machine.home,
    env: {
      ...machine.env,
      ...Object.fromEntries(passed),
      ...(host === "claude" && { CLAUDE_PROJECT_DIR: machine.project }),
    },
  });
  const client = new Client({ name: host, version: "1" });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const input = { fact: FACT, source: "chat", origin: "user", trigger: "user-affirmed" };
  await client.callTool({ name: "memory_remember", arguments: input });
  await client.close();
}

function installGlobally({ bin }: Machine): void {
  symlinkSync(BINARY, join(bin, "stilltrue"));
  symlinkSync(process.execPath, join(bin, "node"));
}

describe("the registered server", () => {
  it.each(HOSTS)("writes to the project and the store that the command line reads: %s", async (host) => {
    const machine = new Machine();
    const env = { XDG_DATA_HOME: machine.folder("data") };
    machine.setUp(host);
    await rememberThrough(machine, host, machine.entry(host), env);
    expect(machine.json(["list"], { env }).memories).toMatchObject([{ fact: FACT }]);
  });

  it("has the store and the holding that were asked for", async () => {
    const machine = new Machine();
    machine.setUp("cursor", "--db", "my notes.db", "--agent-writes", "hold");
    await rememberThrough(machine, "cursor", machine.entry("cursor"));
    expect(machine.json(["review", "--db", "my notes.db"]).items).toMatchObject([
      { memory: { fact: FACT, status: "pending" } },
    ]);
  });
});

describe("the hooks", () => {
  const hooksOf = (machine: Machine, base = machine.home) =>
    Object.entries<{ hooks: Entry[] }[]>(machine.parsed(".claude/settings.json", base).hooks).flatMap(
      ([event, groups]) => groups.flatMap(({ hooks }) => hooks.map((hook) => ({ event, ...hook }))),
    );

  it("have the server's settings, which stay until others are given", () => {
    const machine = new Machine();
    const db = ["--db", join(machine.project, "a.db")];
    const expectOptions = (shared: string[], own: string[]) => {
      expect(machine.entry("claude").args).toEqual([BINARY, "mcp", ...shared]);
      expect(hooksOf(machine)).toMatchObject(
        ["SessionStart", "UserPromptSubmit", "SessionEnd"].map((event) => ({
          event,
          command: [process.execPath, BINARY, "hook", "--host", "claude", ...shared, ...own]
            .map(shellWord)
            .join(" "),
        })),
      );
    };
    machine.setUp("claude", "--db", "a.db", "--agent-writes", "hold", "--capture", "--learn");
    machine.setUp("claude");
    expectOptions([...db, "--agent-writes", "hold"], ["--learn", "--capture"]);
    machine.setUp("claude", "--no-learn");
    expectOptions([...db, "--agent-writes", "hold"], ["--capture"]);
    machine.setUp("claude", "--agent-writes", "allow", "--no-capture");
    expectOptions(db, []);
  });

  it.each(["user", "project"])(
    "bring a memory from that store to a prompt, and keep a longer time limit: %s",
    (scope) => {
      const machine = new Machine();
      const db = ["--db", "~/it's $mine.db"];
      installGlobally(machine);
      machine.remember(FACT, ...db);
      const [base, flags] = scope === "user" ? [machine.home, []] : [machine.project, ["--this-project"]];
      machine.setUp("claude", ...flags);
      const patient = machine
        .read(".claude/settings.json", base)
        .replaceAll(' --host claude"', ' --timeout 30"');
      machine.write({ ".claude/settings.json": patient }, base);
      machine.setUp("claude", "--capture", ...db, ...flags);
      const { command = "", event } = hooksOf(machine, base)[1] ?? {};
      expect(command).toMatch(/--capture --timeout 30$/);
      expect(machine.read(".claude/settings.json", base).match(/"timeout": 32/g)).toHaveLength(3);
      const input = {
        hook_event_name: event,
        session_id: "s1",
        cwd: machine.project,
        prompt: "install with pnpm?",
      };
      const { stdout } = spawnSync(command, {
        shell: true,
        cwd: machine.project,
        env: machine.env,
        input: JSON.stringify(input),
        encoding: "utf8",
      });
      expect(stdout).toContain(FACT);
    },
  );

  it("are not doubled where the person has written one", () => {
    const machine = new Machine();
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "npx stilltrue hook" }] }] };
    machine.write({ ".claude/settings.json": JSON.stringify({ hooks }) }, machine.home);
    expect(machine.setUp("claude").notices).toMatchObject([{ code: "own-hooks" }]);
    expect(hooksOf(machine)).toHaveLength(3);
    machine.setUp("--undo");
    expect(machine.read(".claude/settings.json")).toBe(JSON.stringify({ hooks }));
  });
});

describe("finding the agents", () => {
  it("goes by their folders and programs, and says so when there is none", () => {
    const machine = new Machine();
    expect(machine.setUp()).toMatchObject({ error: { code: "not-found" } });
    machine.folder("home/.cursor");
    machine.write({ codex: "" }, machine.bin);
    expect(machine.setUp().files.map(({ host }) => host)).toEqual([
      "codex",
      "codex",
      "codex",
      "cursor",
      "cursor",
    ]);
  });

  it("follows the variables that move their folders", () => {
    const machine = new Machine();
    const names = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "VSCODE_PORTABLE", "COPILOT_HOME"];
    const env = Object.fromEntries(names.map((name) => [name, join(machine.top, name)]));
    machine.run(["setup", "claude-code", "codex", "VS Code", "gemini", "--yes"], { env });
    const written = [
      ...[".claude.json", "settings.json", "CLAUDE.md"].map((file) => `CLAUDE_CONFIG_DIR/${file}`),
      ...["config.toml", "AGENTS.md"].map((file) => `CODEX_HOME/${file}`),
      ...["settings.json", "GEMINI.md"].map((file) => `GEMINI_CLI_HOME/.gemini/${file}`),
      "VSCODE_PORTABLE/user-data/User/mcp.json",
      "COPILOT_HOME/instructions/stilltrue.instructions.md",
    ];
    expect(Object.keys(machine.snapshot())).toEqual(expect.arrayContaining(written));
  });
});

describe("for one project", () => {
  it("writes working files at its top, with no path of this machine and no stale line", async () => {
    const machine = new Machine();
    const env = { PATH: process.env.PATH ?? "", STILLTRUE_DB: join(machine.top, "mine.db") };
    spawnSync("git", ["init", "-q"], { cwd: machine.project });
    installGlobally(machine);
    const { files } = machine.json(["setup", ...HOSTS, "--this-project", "--yes"], {
      cwd: machine.folder("shop/src"),
      env,
    });
    expect(files).toHaveLength(15);
    for (const { path } of files) expect(machine.read(path, "/")).not.toMatch(/["' ]\/\w/);
    expect(machine.json(["audit"], { env }).findings).toEqual([]);
    await rememberThrough(machine, "vscode", machine.entry("vscode", machine.project));
    expect(machine.json(["list"]).memories).toMatchObject([{ fact: FACT }]);
  });

  it("does not hide AGENTS.md from Claude Code, and writes where Codex reads", () => {
    const machine = new Machine();
    machine.write({ "AGENTS.md": "Be brief.\n", "AGENTS.override.md": "Be bold.\n" });
    const { notices } = machine.setUp("claude", "codex", "--this-project");
    expect(existsSync(join(machine.project, "CLAUDE.md"))).toBe(false);
    expect(machine.read("AGENTS.override.md", machine.project)).toContain("memory_recall");
    expect(notices).toMatchObject([{ code: "approve-hooks" }, { code: "not-on-path" }]);

    machine.write({ "CLAUDE.md": "Be kind.\n" });
    machine.setUp("claude", "--this-project");
    expect(machine.read("CLAUDE.md", machine.project)).toBe("Be kind.\n");
  });

  it("does not fill an empty override, which would then hide AGENTS.md from Codex", () => {
    const machine = new Machine();
    machine.write({ "AGENTS.md": "Be brief.\n", "AGENTS.override.md": "" });
    expect(machine.setUp("codex", "--this-project").files[2]?.path).toBe(join(machine.project, "AGENTS.md"));
  });

  it("follows no link out of it", () => {
    const machine = new Machine();
    machine.write({ ".profile": "umask 077\n" }, machine.home);
    symlinkSync(join(machine.home, ".profile"), join(machine.project, "GEMINI.md"));
    expect(machine.setUp("gemini", "--this-project").files[2]?.error?.code).toBe("forbidden");
    expect(machine.read(".profile")).toBe("umask 077\n");
  });
});

describe("before anything is written", () => {
  it.each([
    ["claude", 2, "Add --yes"],
    ["claude --dry-run", 0, "Would change 3 files"],
    ["emacs --yes", 2, "claude, codex, cursor, vscode, gemini"],
    ["claude --yes --project shop", 2, "--this-project"],
    ["claude --yes --user ana", 2, "not --user"],
    ["claude --yes --db :memory:", 2, "a store on disk"],
    [`claude --yes --db postgres://ana:${password}@localhost/memory`, 2, "A password"],
    ["claude --yes --this-project --db a.db", 2, "in the home folder and outside the project"],
    ["claude --yes --this-project --root ~/", 2, "home folder is not a project"],
  ])("case %# stops, and says why", (args, status, words) => {
    const machine = new Machine();
    const before = machine.snapshot();
    const run = machine.run(["setup", ...args.split(" ")]);
    expect([run.status, run.stdout + run.stderr]).toEqual([status, expect.stringContaining(words)]);
    expect(machine.snapshot()).toEqual(before);
  });

  it.skipIf(!hasTerminal).each(["y", "n"])(
    "it asks at a terminal, and keeps what changed meanwhile: %s",
    async (key) => {
      const machine = new Machine();
      machine.env.PATH = process.env.PATH ?? "";
      const setup = atTerminal(machine, "setup claude");
      await setup.answer("[y/N]", "");
      machine.write({ ".claude.json": '{ "numStartups": 2 }' }, machine.home);
      await setup.answer("", `${key}\r`);
      expect((await setup.end()).status).toBe(key === "y" ? 0 : 2);
      expect(Object.keys(machine.parsed(".claude.json"))).toEqual([
        "numStartups",
        ...(key === "y" ? ["mcpServers"] : []),
      ]);
    },
  );
});
