import { spawnSync } from "node:child_process";
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BINARY, Sandbox } from "../../support/sandbox.js";

test("a SQLite binding that is missing, cannot be loaded or is for a newer Node gives one line with the remedy", () => {
  const box = new Sandbox();
  const [source, installed] = [join(BINARY, "../../.."), box.folder("installed")];
  const driver = "node_modules/better-sqlite3";
  symlinkSync(join(source, "node_modules"), join(box.top, "node_modules"));
  for (const part of ["package.json", "dist/cli", `${driver}/package.json`, `${driver}/lib`])
    cpSync(join(source, part), join(installed, part), { recursive: true });
  const db = join(box.top, "memory.db");
  let remedy = '"npm rebuild better-sqlite3';
  function expectRemedy(...args: string[]): void {
    const command = [join(installed, "dist/cli/main.js"), ...args, "--db", db];
    expect(
      spawnSync(process.execPath, command, { env: box.env, cwd: box.project, encoding: "utf8" }),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(`^stilltrue: .*${remedy}.*\\[missing-tool\\]\n$`),
    });
  }

  expectRemedy("doctor");
  expectRemedy("remember", "We install with pnpm");
  expect(existsSync(db)).toBe(false);
  box.remember("We install with pnpm", "--db", db);
  box.write({ [`${driver}/build/Release/better_sqlite3.node`]: "for another machine" }, installed);
  expectRemedy("recall", "pnpm");

  const forNewerNode = { main: "lib/index.js", engines: { node: ">=99" } };
  box.write({ [`${driver}/package.json`]: JSON.stringify(forNewerNode) }, installed);
  remedy = "installed for Node 99 or later";
  expectRemedy("doctor");
  expectRemedy("recall", "pnpm");
});
