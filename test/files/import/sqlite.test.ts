import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { lookAt } from "../../../src/files/import/first-look.js";
import type { ReadOptions } from "../../../src/files/import/source.js";
import { readSqliteTable } from "../../../src/files/import/table/sqlite.js";
import { Sandbox } from "../../support/sandbox.js";
import { FIXTURE_RECORDS, itemsOf, withoutPlaces } from "./csv-support.js";

const FIXTURE = fileURLToPath(new URL("fixtures/sqlite/memory.db", import.meta.url));

function made(sql: string): string {
  const path = join(new Sandbox().project, "notes.db");
  new Database(path).exec(sql).close();
  return path;
}

async function open(path: string, dateOrder?: ReadOptions["dateOrder"]) {
  return readSqliteTable(lookAt(path), { root: dirname(path), dateOrder });
}

const read = async (...args: Parameters<typeof open>) => itemsOf(await open(...args));

describe("a hand-made SQLite table", () => {
  it("is read as the sqlite3 shell wrote it, and left as it was", async () => {
    const before = [readFileSync(FIXTURE), readdirSync(dirname(FIXTURE))];
    const items = await read(FIXTURE);
    expect(withoutPlaces(items)).toStrictEqual(FIXTURE_RECORDS);
    expect(items[1]).toMatchObject({ from: "memory.db", place: "memory.db, id 2" });
    expect([readFileSync(FIXTURE), readdirSync(dirname(FIXTURE))]).toEqual(before);
  });

  it("needs only a column for the fact", async () => {
    expect(await read(made("CREATE TABLE Memories (Text); INSERT INTO memories VALUES ('Tea')"))).toEqual([
      { from: "notes.db", place: "notes.db, row 1", fact: "Tea" },
    ]);
  });

  it("keeps large ids exact, and reads times in each form that SQLite's functions give", async () => {
    const time = "'2026-05-18 14:30:00'";
    const path = made(`
      CREATE TABLE memory (id, fact, created_at, confirmed_at, expires_at, superseded_by, hits, picture);
      INSERT INTO memory VALUES (9007199254740993, 'Tea', unixepoch(${time}), julianday(${time}),
        strftime('%Y-%m-%dT%H:%M:%f', ${time}), 9007199254740995, 3, x'00ff')`);
    const at = new Date("2026-05-18T14:30:00Z");
    expect(withoutPlaces(await read(path))).toStrictEqual([
      {
        ref: "9007199254740993",
        fact: "Tea",
        createdAt: at,
        confirmedAt: at,
        expires: at,
        retired: { replacedBy: "9007199254740995" },
        metadata: { hits: 3 },
      },
    ]);
  });

  it("reports each odd cell by its row, and reads the rest", async () => {
    const path = made(`
      CREATE TABLE memory (id, fact, created_at);
      INSERT INTO memory VALUES (1, x'00ff', NULL), (2, NULL, NULL), (3, 'Tea', 1.5), (x'01', 'Tea', NULL),
        (5, CAST(x'436166e9' AS TEXT), NULL), ('a-6', 'Cake', '')`);
    expect(await read(path)).toEqual([
      { place: "notes.db, id 1", error: "fact contains binary data, where text or a number is expected." },
      { place: "notes.db, id 2", error: "It has no fact." },
      {
        place: "notes.db, id 3",
        error: expect.stringContaining("created_at is a number, but neither a Unix time"),
      },
      { place: "notes.db, row 4", error: expect.stringContaining("id contains binary data") },
      { place: "notes.db, id 5", error: "fact has bytes that are not UTF-8 text." },
      { place: "notes.db, id a-6", from: "notes.db", ref: "a-6", fact: "Cake" },
    ]);
  });

  it("never guesses the order of day and month", async () => {
    const path = made(
      "CREATE TABLE memory (id, fact, date); INSERT INTO memory VALUES (7, 'Tea', '03/04/2026')",
    );
    await expect(read(path)).rejects.toThrow(
      "notes.db, id 7: 03/04/2026 could have the day or the month first",
    );
    expect(await read(path, "dmy")).toMatchObject([{ createdAt: "2026-04-03" }]);
  });

  it("is refused if no column holds the fact, and not taken for another table", async () => {
    await expect(open(made("CREATE TABLE memory (id, words)"))).rejects.toThrow("has no column named fact");
    expect(await open(made("CREATE TABLE orders (id, text)"))).toBeUndefined();
  });
});
