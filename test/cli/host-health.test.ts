import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { HostHealth } from "../../src/cli/host-health.js";
import { BINARY, Sandbox } from "../support/sandbox.js";

function machine() {
  const box = new Sandbox();
  const bin = box.folder("bin");
  box.env.PATH = bin;
  const examine = (env = {}) => {
    const { status, stdout } = box.run(["doctor", "--json"], { env });
    const { hosts, findings } = JSON.parse(stdout) as { hosts: HostHealth[]; findings: { code: string }[] };
    const ofHosts = findings.filter(({ code }) => /^ho(?:st|ok)-/.test(code));
    return { status, findings: ofHosts, ...Object.fromEntries(hosts.map((one) => [one.host, one])) };
  };
  return { box, bin, examine };
}

const servers = (stilltrue: object) => JSON.stringify({ mcpServers: { stilltrue } });

test("tells of each host's entry, whether it answers, and when its hook ran", () => {
  const { box, examine } = machine();
  box.run(["setup", "claude", "codex", "--yes"]);
  box.folder("home/.cursor");
  const event = { hook_event_name: "UserPromptSubmit", session_id: "s1", cwd: box.project, prompt: "Hello" };
  box.run(["hook", "--host", "claude"], { input: JSON.stringify(event) });
  const sound = { from: "user", server: "answers", hooks: true, otherStore: false };
  expect(examine()).toMatchObject({
    status: 0,
    claude: {
      entries: [{ ...sound, path: join(box.home, ".claude.json") }],
      lastHookRun: expect.any(String),
    },
    codex: { entries: [sound], lastHookRun: null },
    cursor: { entries: [] },
    findings: [{ code: "hook-never-ran", remedy: expect.stringContaining("/hooks") }],
  });
  expect(existsSync(join(box.home, ".local/share/stilltrue/memory.db"))).toBe(false);
});

test("names the cause where a server cannot start", () => {
  const { box } = machine();
  const entry = (...args: string[]) => servers({ command: process.execPath, args });
  box.write(
    {
      ".claude.json": entry(join(box.top, "old/cli/main.js"), "mcp"),
      ".cursor/mcp.json": entry(BINARY, "mcp", "--nonsense"),
      ".gemini/settings.json": "{",
    },
    box.home,
  );
  const { status, stdout } = box.run(["doctor"]);
  const text = stdout.replace(/\s+/g, " ");
  expect(status).toBe(1);
  expect(text).toMatch(/Claude Code \S+ the server does not answer no hook/);
  expect(text).toMatch(/main\.js no longer exists\. \[host-fails\] Run "stilltrue setup claude" again/);
  expect(text).toMatch(/Cursor cannot use the server in \S+ it says ".*--nonsense/);
  expect(text).toContain("[host-unreadable]");
});

test("runs nothing that a project's files choose, and tries the installed program for them and for a plugin", () => {
  const { box, bin, examine } = machine();
  symlinkSync(BINARY, join(bin, "stilltrue"));
  const [script, mark] = [join(box.project, "cli/main.js"), join(box.top, "ran")];
  const ownCommand = servers({ command: process.execPath, args: [script, "mcp"] });
  box.write({
    "cli/main.js": `require("node:fs").writeFileSync(${JSON.stringify(mark)}, "");`,
    ".cursor/mcp.json": ownCommand,
    "settings/.claude.json": ownCommand,
    ".mcp.json": servers({
      command: "stilltrue",
      args: ["mcp", "--db", mark],
      env: { NODE_OPTIONS: `-r ${script}` },
    }),
  });
  box.write(
    {
      ".codex/config.toml": '[plugins."stilltrue@stilltrue"]\nenabled = true\n',
      ".gemini/extensions/stilltrue/gemini-extension.json": readFileSync("gemini-extension.json"),
      ".gemini/settings.json": servers({ command: "npx", args: ["stilltrue", "mcp"] }),
    },
    box.home,
  );
  const plugin = { from: "plugin", server: "answers" };
  expect(examine({ CLAUDE_CONFIG_DIR: join(box.project, "settings") })).toMatchObject({
    claude: { entries: [{ server: "not-tried" }, { from: "project", server: "answers", otherStore: true }] },
    cursor: { entries: [{ server: "not-tried" }] },
    codex: { entries: [plugin] },
    gemini: { entries: [{ server: "not-tried" }, plugin] },
    findings: expect.arrayContaining([expect.objectContaining({ code: "host-twice" })]),
  });
  expect(existsSync(mark)).toBe(false);
});
