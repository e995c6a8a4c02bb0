import {
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { StilltrueError } from "../../../src/index.js";
import { note, write } from "./notes.js";
import { release, start } from "./processes.js";
import { listed, open, recalled, scratchPath, shell } from "./scratch.js";

async function expectFailure(call: Promise<unknown>, code: string, causeAndRemedy: RegExp): Promise<void> {
  await expect(call).rejects.toBeInstanceOf(StilltrueError);
  await expect(call).rejects.toMatchObject({ code, message: expect.stringMatching(causeAndRemedy) });
  await expect(call).rejects.toMatchObject({ message: expect.not.stringContaining("\n") });
}

async function closedStore(): Promise<string> {
  const path = scratchPath();
  const store = await open(path);
  await write(store, "The cache is on");
  await store.close();
  return path;
}

/** The files that a process would leave if it were killed now, with its last commits still in the log. */
function copyAsIfKilled(path: string): string {
  const copy = scratchPath();
  for (const suffix of ["", "-wal"]) copyFileSync(path + suffix, copy + suffix);
  return copy;
}

const bytesOf = (...paths: string[]) => paths.map((path) => readFileSync(path, "base64"));

describe("a file that is no store", () => {
  test.each([
    ["one byte", "\n"],
    ["a line", "Buy milk\n"],
    ["pages of text", "Buy milk\n".repeat(2000)],
  ])("%s is refused and left as it is", async (_, text) => {
    const path = scratchPath();
    writeFileSync(path, text);
    await expectFailure(open(path), "not-a-store", /is not a stilltrue store\. Name a different file/);
    expect(readFileSync(path, "utf8")).toBe(text);
    expect(readdirSync(dirname(path))).toEqual([basename(path)]);
  });

  test.each([
    "CREATE TABLE memory (id)",
    "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)",
    "PRAGMA application_id = 7",
    "PRAGMA user_version = 1",
  ])("another program's database is refused and left as it is: %s", async (sql) => {
    const path = scratchPath();
    shell(path).db.exec(sql).close();
    const before = bytesOf(path);
    await expectFailure(open(path), "not-a-store", /another program's database\. Name a different file/);
    expect(bytesOf(path)).toEqual(before);
    expect(readdirSync(dirname(path))).toEqual([basename(path)]);
  });

  test("another program's log is not copied into its database", async () => {
    const original = scratchPath();
    shell(original).db.exec("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)");
    const path = copyAsIfKilled(original);
    const before = bytesOf(path, `${path}-wal`);
    await expectFailure(open(path), "not-a-store", /another program's database/);
    expect(bytesOf(path, `${path}-wal`)).toEqual(before);
  });

  test("a folder, and a path through a file, are refused", async () => {
    const file = scratchPath();
    writeFileSync(file, "Buy milk");
    for (const path of [dirname(file), join(file, "memory.db"), join(file, "below", "memory.db")]) {
      await expectFailure(
        open(path),
        "not-a-store",
        /cannot be opened as a file\. Name a file, not a folder/,
      );
    }
  });

  test("a line break in the path does not break the message", async () => {
    const path = scratchPath("two\nlines");
    writeFileSync(path, "Buy milk\n".repeat(100));
    await expectFailure(open(path), "not-a-store", /two\\nlines/);
  });
});

describe("a store of a newer format", () => {
  const UPGRADE = /has format 99, and this stilltrue reads up to format \d+\. Upgrade stilltrue/;

  test("is refused and left as it is, whether or not its log was copied in", async () => {
    const path = await closedStore();
    const { db } = shell(path);
    db.pragma("user_version = 99");
    const killed = copyAsIfKilled(path);
    db.close();
    const before = bytesOf(path, killed, `${killed}-wal`);
    await expectFailure(open(path), "newer-store", UPGRADE);
    await expectFailure(open(killed), "newer-store", UPGRADE);
    expect(bytesOf(path, killed, `${killed}-wal`)).toEqual(before);
  });

  test("is left as it is by a process that had it open already", async () => {
    const path = await closedStore();
    const store = await open(path);
    await store.recall("cache");
    shell(path).db.exec("PRAGMA user_version = 99").close();
    const before = bytesOf(path, `${path}-wal`);
    await expectFailure(write(store, "The cache is off"), "newer-store", UPGRADE);
    await expectFailure(store.recall("cache"), "newer-store", UPGRADE);
    await store.close();
    expect(bytesOf(path, `${path}-wal`)).toEqual(before);
  });
});

test.skipIf(process.platform === "win32")(
  "a full disk refuses the whole write, and reads go on",
  async () => {
    const path = scratchPath();
    const filling = start("fill-disk", [path], { fileBlocks: 2000 });
    await release(filling);
    const { error, acknowledged, served } = JSON.parse((await filling.ended()).join(""));
    expect(error).toEqual({
      code: "disk-full",
      message: expect.stringMatching(/^.* is full.* Free some space.*$/),
    });
    expect(served).toEqual([acknowledged.at(-1)]);

    const { column } = shell(path);
    expect(column("SELECT id FROM memory ORDER BY seq")).toEqual(acknowledged);
    expect(column("SELECT id FROM live_memory")).toEqual(served);
    expect(column("PRAGMA integrity_check")).toEqual(["ok"]);
    expect((await (await open(path)).remember(note("There is room again"))).outcome).toBe("stored");
  },
);

describe("a write lock that is held elsewhere", () => {
  test("fails a write with `locked`, and the same handle writes once it is free", async () => {
    const path = await closedStore();
    const store = await open(path, { lockTimeout: 50 });
    const { run } = shell(path);
    run("BEGIN IMMEDIATE");
    await expectFailure(write(store, "The cache is off"), "locked", /holds the write lock.* Try again/);
    await expectFailure(store.rememberMany([note("The cache is off")]), "locked", /nothing was written/);
    run("ROLLBACK");
    expect(await listed(store, { status: "all" })).toEqual(["The cache is on"]);
    await write(store, "The cache is off");
    expect(await listed(store)).toEqual(["The cache is off"]);
  });

  test("by our own work is waited for beyond the timeout, and leaves no sign", async () => {
    const path = await closedStore();
    const store = await open(path, { lockTimeout: 100 });
    const working = start("work-slowly", [path]);
    await release(working);
    await working.reported(1);
    await Promise.all([write(store, "The queue is Redis"), write(store, "We install with pnpm")]);
    await working.ended();
    expect(existsSync(`${path}-busy`)).toBe(false);
  });

  test("is not waited for on the sign of a process that has died", async () => {
    const path = await closedStore();
    const store = await open(path, { lockTimeout: 50 });
    writeFileSync(`${path}-busy`, "");
    utimesSync(`${path}-busy`, 1000, 1000);
    shell(path).run("BEGIN IMMEDIATE");
    await expectFailure(write(store, "The cache is off"), "locked", /holds the write lock/);
  });

  // With an hour to wait, a call that waited at all would never return.
  test("stops no opening, reading or closing", async () => {
    const path = await closedStore();
    shell(path).run("BEGIN IMMEDIATE");
    const store = await open(path, { lockTimeout: 3_600_000 });
    expect(await recalled(store, "cache")).toEqual(["The cache is on"]);
    expect((await store.context("cache")).text).toContain("The cache is on");
    expect((await store.list()).memories).toMatchObject([{ lastUsedAt: null }]);
    await store.close();
  });

  test("delays a write and `lastUsedAt` until it is free, and loses neither", async () => {
    const path = await closedStore();
    const store = await open(path, { lockTimeout: 3_600_000 });
    await write(store, "The queue is Redis");
    const { run } = shell(path);
    run("BEGIN IMMEDIATE");
    const waiting = write(store, "We install with pnpm");
    await store.recall("cache");
    expect(await listed(store)).toHaveLength(2);
    run("COMMIT");
    await waiting;
    expect((await store.list()).memories).toMatchObject([
      { fact: "We install with pnpm" },
      { lastUsedAt: null },
      { lastUsedAt: expect.any(String) },
    ]);
  });
});

describe("a damaged store", () => {
  const PAGE = 4096;
  const damages: Record<string, (path: string) => void> = {
    "cut short": (path) => truncateSync(path, 3 * PAGE),
    "with its schema overwritten": (path) => writeFileSync(path, readFileSync(path).fill(0xff, 100, PAGE)),
    "with its rows overwritten": (path) =>
      writeFileSync(path, readFileSync(path).fill(0xff, 2 * PAGE, 3 * PAGE)),
    "with a table dropped": (path) => shell(path).db.exec("DROP TABLE event").close(),
    "with its search index emptied": (path) =>
      shell(path).db.unsafeMode().exec("UPDATE term_index_data SET block = x'ffffffffff'").close(),
    "with its search settings lost": (path) =>
      shell(path).db.unsafeMode().exec("DELETE FROM term_index_config").close(),
  };

  test.each(Object.entries(damages))("%s says so, and takes no write", async (_, damage) => {
    const path = await closedStore();
    damage(path);
    const before = bytesOf(path);
    const writing = open(path).then((store) => write(store, "The cache is off").finally(() => store.close()));
    await expectFailure(writing, "storage", /is damaged\. Restore a backup/);
    expect(bytesOf(path)).toEqual(before);
  });
});
