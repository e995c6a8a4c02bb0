import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, lstatSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { BINARY } from "../../support/sandbox.js";
import { githubToken } from "../../text/screen/made-up.js";
import { HOSTS, Machine, SERVER_FILES } from "./machine.js";

const LIVED_IN = {
  ".claude.json": `{\n  "numStartups": 12345678901234567890,\n  "mcpServers": {},\n  "projects": {}\n}`,
  ".claude/settings.json": `{
    "hooks": {
        "SessionStart": [
            { "hooks": [{ "type": "command", "command": "node other/cli/main.js hook" }] }
        ],
        "SessionEnd": [ ]
    }
}
`,
  ".claude/CLAUDE.md": "# Mine\n\nAnswer in Español.",
  ".codex/config.toml": `model = "o9" # fast\n\n[mcp_servers.docs]\ncommand = 'docs'\n`,
  ".codex/AGENTS.md": "",
  ".cursor/mcp.json": `{"mcpServers":{"docs":{"command":"docs"}}}`,
  [SERVER_FILES.vscode[0]]:
    `// Mine\n{\n\t"servers": {\n\t\t"docs": { "command": "docs", }, // keep\n\t\t// "old": {}\n\t},\n}\n`,
  ".gemini/settings.json": "{}\n",
};

const SPELLINGS: Record<string, (text: string) => string> = {
  plain: (text) => text,
  "BOM and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
};

function livedIn(spell = (text: string) => text): Machine {
  const machine = new Machine();
  for (const [path, text] of Object.entries(LIVED_IN)) machine.write({ [path]: spell(text) }, machine.home);
  return machine;
}

function edit(machine: Machine, path: string, from: string | RegExp, to: string): void {
  expect(machine.read(path)).toMatch(from);
  machine.write({ [path]: machine.read(path).replace(from, to) }, machine.home);
}

describe("setup, again, and undo", () => {
  it.each(Object.keys(SPELLINGS))("leave a home folder as it was: %s", (spelling) => {
    const machine = livedIn(SPELLINGS[spelling]);
    const before = machine.snapshot();
    machine.setUp();
    for (const host of HOSTS) expect(machine.entry(host).command).toBe(process.execPath);
    for (const path of Object.keys(LIVED_IN).filter((path) => before[`home/${path}`]?.includes("\r\n")))
      expect(machine.read(path)).toMatch(/^\ufeff(?:.*\r\n)*.*$/);

    const after = machine.snapshot();
    expect(machine.run(["setup"])).toMatchObject({ status: 0, stdout: expect.stringContaining("already") });
    expect(machine.snapshot()).toEqual(after);
    machine.setUp("--undo");
    expect(machine.snapshot()).toEqual(before);
  });

  it.each([[[]], [["--this-project"]]])(
    "remove the files and folders that were made, one host at a time %j",
    (flags) => {
      const machine = new Machine();
      machine.folder("home/.cursor");
      const before = machine.snapshot();
      machine.setUp(...HOSTS, ...flags);
      machine.setUp("--undo", "claude", "codex", ...flags);
      expect(machine.entry("gemini", flags[0] ? machine.project : machine.home).args).toContain("mcp");
      machine.setUp("--undo", ...flags);
      expect(machine.snapshot()).toEqual(before);
    },
  );

  it("keep what the person wrote in between", () => {
    const machine = livedIn();
    machine.setUp();
    edit(machine, ".gemini/settings.json", /\n {4}\}/, '\n    },\n    "docs": {}');
    edit(machine, ".gemini/GEMINI.md", /$/, "Be brief.\n");
    edit(machine, ".codex/config.toml", /$/, "\n# Mine\n[tui]\n");
    edit(
      machine,
      ".claude/settings.json",
      /("statusMessage": "stilltrue"\s+\})/,
      '$1, { "command": "date" }',
    );
    machine.setUp("--undo");
    expect(machine.read(".gemini/settings.json")).toBe('{\n  "mcpServers": {\n    "docs": {}\n  }\n}\n');
    expect(machine.read(".gemini/GEMINI.md")).toBe("Be brief.\n");
    expect(machine.read(".codex/config.toml")).toBe(`${LIVED_IN[".codex/config.toml"]}\n# Mine\n[tui]\n`);
    expect(machine.parsed(".claude/settings.json").hooks).toEqual({
      SessionStart: [expect.anything(), { hooks: [{ command: "date" }] }],
      SessionEnd: [],
    });
  });

  it("follow the program when it has moved, and keep the person's additions", () => {
    const machine = livedIn();
    const moved = machine.folder("_npx/elsewhere");
    const source = join(BINARY, "../../..");
    for (const name of ["dist", "package.json"])
      cpSync(join(source, name), join(moved, name), { recursive: true });
    symlinkSync(join(source, "node_modules"), join(moved, "node_modules"));
    const script = join(moved, "dist/cli/main.js");
    const first = spawnSync(process.execPath, [script, "setup", "--yes", "--agent-writes", "hold"], {
      env: machine.env,
      encoding: "utf8",
    });
    expect(first.stdout).toContain("a cache that may be cleared");
    edit(machine, ".claude.json", '"hold"]', '"hold", "--user=ana"], "env": { "STILLTRUE_EMBEDDER": "off" }');
    edit(machine, ".codex/config.toml", /60\n$/, '90 # slow\n\n[mcp_servers.stilltrue.env]\nTZ = "UTC"\n');
    const expected = [".claude.json", ".codex/config.toml"].map((path) =>
      machine.read(path).replace(script, BINARY),
    );

    expect(machine.setUp().notices[0]?.code).toBe("server-only");
    expect([machine.read(".claude.json"), machine.read(".codex/config.toml")]).toEqual(expected);
    expect(machine.read(".claude/settings.json").match(/hold --user=ana/g)).toHaveLength(3);
    expect(machine.read(".claude/settings.json")).not.toContain(script);
    machine.setUp("--undo");
    for (const [path, text] of Object.entries(LIVED_IN)) expect(machine.read(path)).toBe(text);
  });

  it("undo in a teammate's clone, which has no record of the setup", () => {
    const machine = new Machine();
    machine.write({ "AGENTS.md": "Be brief.\n" });
    const { files } = machine.setUp(...HOSTS, "--this-project");
    rmSync(machine.home, { recursive: true });
    machine.folder("home");
    const pathsThatAre = (results: typeof files, wanted: string) =>
      results.filter(({ outcome }) => outcome === wanted).map(({ path }) => path);
    const undone = machine.setUp("--undo", "--this-project").files;
    expect(pathsThatAre(undone, "deleted")).toEqual(pathsThatAre(files, "created"));
    expect(machine.read("AGENTS.md", machine.project)).toBe("Be brief.\n");
  });

  it("leave a server that the person registered", () => {
    const machine = new Machine();
    const own =
      '{ "mcpServers": { "stilltrue": { "command": "stilltrue", "args": ["mcp", "--needs-repository", "--db", "/a.db"] } } }';
    machine.write({ ".claude.json": own }, machine.home);
    expect(machine.setUp("claude").notices).toMatchObject([{ code: "own-server" }]);
    expect(machine.read(".claude/settings.json")).toContain(" hook --host claude --db /a.db");
    expect(machine.setUp("claude", "--agent-writes", "hold").files).toMatchObject([{ outcome: "skipped" }]);
    machine.setUp("--undo");
    expect(machine.read(".claude.json")).toBe(own);
  });

  it("keep links and modes, and write once to a file that two hosts share", () => {
    const machine = new Machine();
    machine.write({ "dotfiles/notes.md": "Be brief.\n", "dotfiles/codex.toml": "" }, machine.home);
    const links = {
      ".codex/config.toml": "codex.toml",
      ".codex/AGENTS.md": "notes.md",
      ".claude/CLAUDE.md": "notes.md",
    };
    for (const folder of [".codex", ".claude"]) machine.folder(`home/${folder}`);
    for (const [link, file] of Object.entries(links))
      symlinkSync(`../dotfiles/${file}`, join(machine.home, link));
    chmodSync(join(machine.home, "dotfiles/codex.toml"), 0o664);
    const before = machine.snapshot();

    machine.setUp();
    expect(
      Object.keys(links).filter((link) => !lstatSync(join(machine.home, link)).isSymbolicLink()),
    ).toEqual([]);
    expect(machine.read("dotfiles/notes.md").match(/stilltrue:begin/g)).toHaveLength(1);
    const modes = ["dotfiles/codex.toml", ".claude.json"].map(
      (path) => statSync(join(machine.home, path)).mode & 0o777,
    );
    expect(modes).toEqual([0o664, 0o600]);
    machine.setUp("--undo");
    expect(machine.snapshot()).toEqual(before);
  });
});

describe("a file that cannot be edited", () => {
  const holding = (content: string | Buffer, mode?: number) => (path: string) =>
    writeFileSync(path, content, { mode });

  it.each([
    [".claude.json", holding(`{\n"key": "${githubToken}"\n"b": 1}`), "Line 3 is not valid JSON"],
    [".claude.json", holding("[]"), "Its content is not an object"],
    [".claude.json", holding('{ "mcpServers": null }'), '"mcpServers" is not an object'],
    [".claude.json", holding('{ "mcpServers": {}, "mcpServers": {} }'), '"mcpServers" is there twice'],
    [".claude.json", holding("[".repeat(100_000)), "nested too deeply"],
    [".claude.json", holding(Buffer.from("{}", "utf16le")), "not saved as UTF-8"],
    [".claude.json", holding("{}", 0o444), "read-only"],
    [".claude.json", (path: string) => symlinkSync("gone", path), "leads nowhere"],
    [
      ".claude/settings.json",
      holding('{ "hooks": { "SessionEnd": {} } }'),
      '"hooks.SessionEnd" is not a list',
    ],
    [".claude/CLAUDE.md", holding("Mine\n<!-- stilltrue:begin -->\nAlso mine\n"), "marker in line 2"],
    [".codex/config.toml", holding(`a = 1\nkey = ${githubToken}\n`), "Line 2 is not valid TOML"],
    [".codex/config.toml", holding("mcp_servers = {}\n"), "[mcp_servers.NAME]"],
  ])("is left alone, and the other hosts go on: %s, case %#", (path, make, words) => {
    const machine = new Machine();
    for (const folder of [".claude", ".codex", ".gemini"]) machine.folder(`home/${folder}`);
    make(join(machine.home, path));
    const before = machine.snapshot()[`home/${path}`];
    const { status, stdout } = machine.run(["setup", "--yes"]);
    expect([status, stdout]).toEqual([1, expect.stringContaining(words)]);
    expect(stdout).not.toContain(githubToken);
    expect(machine.snapshot()[`home/${path}`]).toBe(before);
    expect(machine.entry("gemini").args).toContain("mcp");
  });
});

it("nothing is written that could not be recorded for an undo", () => {
  const machine = new Machine();
  machine.write({ ".local": "", Library: "" }, machine.home);
  const before = machine.snapshot();
  expect(machine.setUp("cursor").files[0]?.error?.message).toContain("setup.json, cannot be written");
  expect(machine.snapshot()).toEqual(before);
});

it("the preview shows the change, and no key or control character from the lines around it", () => {
  const machine = new Machine();
  machine.write(
    {
      ".gemini/settings.json": `{\n  "theme": "dark",\n  "a": 1,\n  "token": "${githubToken}"\n}\n`,
      ".gemini/GEMINI.md": "\x1b[2J\n",
    },
    machine.home,
  );
  const { stdout } = machine.run(["setup", "--dry-run"]);
  expect(stdout).toContain('-   "token": "[secret]"');
  expect(stdout).toContain('+   "mcpServers": {');
  for (const hidden of [githubToken, "\x1b", "theme"]) expect(stdout).not.toContain(hidden);
});
