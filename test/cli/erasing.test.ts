import { expect, it } from "vitest";
import { shell } from "../storage/sqlite/scratch.js";
import { filesHolding } from "../support/bytes.js";
import { Sandbox } from "../support/sandbox.js";
import { atTerminal, hasTerminal } from "../support/terminal.js";
import { githubToken } from "../text/screen/made-up.js";

const facts = (box: Sandbox) =>
  box.json(["list", "--all"]).memories.map(({ fact }: { fact: string }) => fact);

it("erase needs --yes off a terminal, and then leaves no byte in the home folder", () => {
  const box = new Sandbox();
  const id = box.remember("The code word is zq-canary-71");
  expect(box.run(["erase", id])).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
  expect(box.run(["erase", id.slice(0, 4), "--dry-run"]).stdout).toContain("zq-canary-71");
  const { status, stdout } = box.run(["erase", id, "--yes"]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^Erased 1 memory:.*rotate/s)]);
  expect(stdout).not.toContain("canary");
  expect(filesHolding(box.top, "canary")).toEqual([]);
});

it("erase-scope takes only what its flags name", () => {
  const box = new Sandbox();
  box.remember("Logs go to Loki");
  box.remember("Prefers tea", "--user", "u1", "--no-project");
  box.remember("Reviews on Fridays", "--user", "u1", "--project", "blog");
  box.remember("The office opens at nine", "--scope", "shared");
  expect(box.json(["erase-scope", "--yes"]).error.code).toBe("invalid");
  expect(box.json(["erase-scope", "--yes", "--all"]).error.code).toBe("invalid");
  expect(box.json(["erase-scope", "--yes", "--user", "u1", "--actor", "agent"]).error.code).toBe("forbidden");
  const env = { STILLTRUE_USER: "u1", STILLTRUE_PROJECT: "blog" };
  expect(box.json(["erase-scope", "--yes"], { env }).error.code).toBe("invalid");
  const unclear = box.json(["erase-scope", "--yes", "--user", "u1", "--this-project", "--all"]);
  expect(unclear.error.code).toBe("invalid");
  box.run(["erase-scope", "--yes", "--user", "u1"], { env });
  expect(facts(box)).toEqual(["The office opens at nine", "Logs go to Loki"]);
  box.run(["erase-scope", "--yes", "--this-project"]);
  expect(facts(box)).toEqual(["The office opens at nine"]);
});

it("redact reads a leaked token from standard input, and never prints it", () => {
  const box = new Sandbox();
  const env = { STILLTRUE_DB: `${box.home}/memory.db` };
  box.run(["stats"], { env });
  const { db, run } = shell(env.STILLTRUE_DB);
  run(
    "INSERT INTO memory (id, fact, source) VALUES ('leak', ?, 'me')",
    `CI logs in with ${githubToken} today`,
  );
  db.close();

  const input = `${githubToken}\r\n`;
  const shown = [["--dry-run"], ["--yes"]].map(
    (flag) => box.run(["redact", "-", ...flag], { env, input }).stdout,
  );
  expect(shown.join()).not.toContain(githubToken);
  expect(shown[1]).toMatch(/GitHub.*Rotate it/);
  expect(box.json(["get", "leak"], { env }).fact).toBe("CI logs in with [redacted] today");
  expect(filesHolding(box.top, githubToken.slice(5))).toEqual([]);
});

it.skipIf(!hasTerminal)("at a terminal erase shows what goes, asks, and scrubs the backups", async () => {
  const box = new Sandbox();
  const id = box.remember("The code word is zq-canary-71");
  box.run(["backup", "create", box.folder("backups")]);
  const erase = atTerminal(box, `erase ${id}`);
  await erase.answer("Really erase 1 memory for good?", "y\r");
  expect((await erase.end()).status).toBe(0);
  expect(filesHolding(box.top, "canary")).toEqual([]);
});
