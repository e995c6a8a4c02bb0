import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { doctor, restoreBackup } from "../../../../src/index.js";
import { DAY } from "../../../../src/util/time.js";
import { Machine } from "../../../cli/schedule/machine.js";
import { release, start } from "../../../storage/sqlite/processes.js";
import { shell } from "../../../storage/sqlite/scratch.js";
import { githubToken } from "../../../text/screen/made-up.js";
import { findingIn, patient, problemsIn } from "./patient.js";

const modeOf = (path: string) => fs.statSync(path).mode & 0o777;
const overwrite = (db: string, from: number, to: number) =>
  fs.writeFileSync(db, fs.readFileSync(db).fill(0xa5, from, to));

describe("a store that will not open", () => {
  test.each<[string, string, RegExp, (db: string) => unknown]>([
    ["an overwritten page", "damaged", /backup restore/, (db) => overwrite(db, 4096, 8192)],
    ["an overwritten schema", "damaged", /backup restore/, (db) => overwrite(db, 100, 4096)],
    ["half a file", "damaged", /backup restore/, (db) => fs.truncateSync(db, 40_000)],
    ["a lost table", "damaged", /backup restore/, (db) => shell(db).db.exec("DROP TABLE event").close()],
    ["an overwritten header", "not-a-store", /backup restore/, (db) => overwrite(db, 0, 100)],
    ["one byte", "not-a-store", /--db/, (db) => fs.truncateSync(db, 1)],
    ["an emptied file", "no-store", /backup restore/, (db) => fs.truncateSync(db, 0)],
    [
      "a later format",
      "newer-store",
      /Upgrade/,
      (db) => shell(db).db.exec("PRAGMA user_version = 99").close(),
    ],
  ])("%s is told as %s, and left as it is", async (_, code, remedy, harm) => {
    const { db, close, fix } = await patient();
    await close();
    harm(db);
    const bytes = fs.readFileSync(db);
    const result = await fix();
    expect([result.healthy, result.counts, problemsIn(result)]).toEqual([false, null, [code]]);
    expect(findingIn(result, code)?.remedy).toMatch(remedy);
    expect(fs.readFileSync(db).equals(bytes)).toBe(true);
    expect(fs.readdirSync(dirname(db))).toEqual(["memory.db"]);
  });

  test("is healthy again once a backup is restored", async () => {
    const { db, store, close, look } = await patient();
    const { path } = await store.backup();
    await close();
    overwrite(db, 4096, 8192);
    expect(problemsIn(await look())).toEqual(["damaged"]);
    await restoreBackup(path, { db });
    expect(await look()).toMatchObject({ healthy: true, counts: { total: 3, live: 1 } });
  });

  test("a wrong path creates nothing", async () => {
    const { db, fix } = await patient();
    const wrong = join(dirname(db), "elsewhere", "memory.db");
    expect(problemsIn(await fix({ db: wrong }))).toEqual(["no-store"]);
    expect(fs.existsSync(dirname(wrong))).toBe(false);
    expect(problemsIn(await fix({ db: dirname(db) }))).toEqual(["not-a-store"]);
    for (const db of [":memory:", "mysql://localhost/memory", ""])
      await expect(doctor({ db })).rejects.toMatchObject({ code: "invalid" });
  });

  test.each([
    ["no-access", 0o000],
    ["read-only", 0o444],
  ])("%s is told", async (code, mode) => {
    const { db } = await patient();
    const visitor = start("doctor-unprivileged", [db]);
    await visitor.ready();
    fs.chmodSync(dirname(db), 0o755);
    for (const file of [db, `${db}-wal`, `${db}-shm`]) fs.chmodSync(file, mode);
    await release(visitor);
    const [printed = ""] = await visitor.ended();
    expect(findingIn(JSON.parse(printed), code)).toMatchObject({ level: "problem", fixable: false });
  });
});

test("files that others can read are made private, and the folder is left alone", async () => {
  const { db, expectMended } = await patient();
  fs.chmodSync(dirname(db), 0o755);
  fs.chmodSync(db, 0o644);
  fs.chmodSync(`${db}-wal`, 0o660);
  await expectMended("permissions");
  expect([dirname(db), db, `${db}-wal`].map(modeOf)).toEqual([0o755, 0o600, 0o600]);
});

test("this store's backups are listed and made private, and no other file among them", async () => {
  const { db, store, look, expectMended } = await patient();
  const folder = join(dirname(db), "copies");
  const { path } = await store.backup(folder);
  const foreign = path.replace(/memory-\w{8}-/, "other-00000000-");
  fs.copyFileSync(path, foreign);
  for (const file of [path, foreign]) fs.chmodSync(file, 0o644);
  await expectMended("permissions");
  expect([path, foreign].map(modeOf)).toEqual([0o600, 0o644]);
  const { paths, lastBackup } = await look();
  expect(lastBackup?.path).toBe(path);
  expect(paths.filter(({ purpose }) => purpose === "backups")).toMatchObject([
    { path: join(dirname(db), "backups"), exists: false },
    { path: folder, exists: true },
  ]);
});

test("the hook's folder and setup's record are among the paths", async () => {
  const { db, look } = await patient();
  expect((await look()).paths).toEqual(
    expect.arrayContaining([
      { purpose: "conversations", path: `${db}-conversations`, exists: false },
      { purpose: "setup-record", path: expect.stringMatching(/setup\.json$/), exists: false },
    ]),
  );
});

test("the journal mode is put right only with fix", async () => {
  const { db, close, look, fix } = await patient();
  await close();
  shell(db).db.exec("PRAGMA journal_mode = DELETE").close();
  const bytes = fs.readFileSync(db);
  expect(problemsIn(await look())).toEqual(["journal-mode"]);
  expect(fs.readFileSync(db).equals(bytes)).toBe(true);
  expect(problemsIn(await fix())).toEqual([]);
  expect(shell(db).column("PRAGMA journal_mode")).toEqual(["wal"]);
});

test.runIf(fs.existsSync("/dev/shm"))("a store on tmpfs is a problem, also behind a link", async () => {
  const { db, close, look } = await patient();
  await close();
  const folder = fs.mkdtempSync("/dev/shm/stilltrue-");
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.copyFileSync(db, join(folder, "memory.db"));
  fs.rmSync(db);
  fs.symlinkSync(join(folder, "memory.db"), db);
  const result = await look();
  expect(problemsIn(result)).toEqual(["tmpfs"]);
  expect(findingIn(result, "tmpfs")?.remedy).toContain("local disk");
});

test("the age of backup and upkeep, and many dead rows, are advice; a failed upkeep is a problem", async () => {
  const { db, hand, look } = await patient();
  const codes = async () =>
    (await look()).findings.map(({ code }) => code).filter((code) => !/te?mp/.test(code));
  const noted = (name: string, days: number, rest: object) =>
    hand.run(
      "REPLACE INTO upkeep VALUES (?, ?)",
      name,
      JSON.stringify({ at: Date.now() - days * DAY, ...rest }),
    );
  expect(await codes()).toEqual(["no-backup", "no-upkeep"]);
  noted("lastBackup", 6, { path: db });
  noted("lastUpkeep", 6, { failed: [] });
  expect(await codes()).toEqual([]);
  noted("lastBackup", 9, { path: db });
  noted("lastUpkeep", 8, { failed: [] });
  expect(await codes()).toEqual(["old-backup", "old-upkeep"]);
  expect((await look()).healthy).toBe(true);

  noted("lastBackup", 0, { path: `${db}.moved` });
  noted("lastUpkeep", 0, { failed: ["backup"] });
  hand.run(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 98)
    INSERT INTO memory (id, fact, source, expires_at) SELECT i, 'Shelf ' || i, 'me', '2020-01-01' FROM n`);
  expect(await codes()).toEqual(["unindexed", "upkeep-failed", "mostly-dead", "backup-gone"]);
  expect((await look()).counts).toEqual({ total: 101, live: 1, pending: 0, dead: 100 });
});

describe("the command", () => {
  test("gives a new user the paths, and makes no file", () => {
    const box = new Machine();
    const { status, stdout } = box.run(["doctor", "--fix"]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^store +\S+memory\.db \(absent\)\n[\s\S]+\nNo problems\.\n$/);
    expect(fs.readdirSync(box.home)).toEqual([]);
  });

  test("knows of a scheduled job, and of the upkeep once it has run", () => {
    const box = new Machine("crontab");
    box.remember("We install with pnpm");
    const { log } = box.json(["schedule", "install", "--scheduler", "cron"]);
    expect(box.run(["maintain"]).status).toBe(0);
    const result = box.json(["doctor"]);
    expect(result.paths.slice(-2)).toEqual([
      { purpose: "schedule", path: "crontab", exists: true },
      { purpose: "schedule-log", path: log, exists: false },
    ]);
    expect(result).toMatchObject({ healthy: true, lastUpkeep: { failed: [] } });
    expect([findingIn(result, "no-backup"), findingIn(result, "no-upkeep")]).toEqual([undefined, undefined]);
  });

  test("exits 1 until its remedies are followed", () => {
    const box = new Machine();
    box.remember("We install with pnpm");
    const { paths, healthy } = box.json(["doctor"]);
    expect(healthy).toBe(true);
    const db = paths[0].path;
    fs.chmodSync(dirname(db), 0o755);
    shell(db).run("INSERT INTO memory (id, fact, source) VALUES ('leak', ?, 'me')", `Use ${githubToken}`);

    const [found, mended] = [box.run(["doctor"]), box.run(["doctor", "--fix"])];
    expect([found.status, mended.status]).toEqual([1, 1]);
    expect(found.stdout).toContain("3 problems, of which --fix can fix 2.");
    expect(mended.stdout).toContain("Fixed 2. 1 problem left.");
    expect(found.stdout + mended.stdout).not.toContain(githubToken.slice(4, 20));
    expect(modeOf(dirname(db))).toBe(0o700);
    expect(box.run(["erase", "leak", "--all", "--scrub-backups", "--yes"]).status).toBe(0);
    expect(box.run(["doctor"]).status).toBe(0);
  });
});
