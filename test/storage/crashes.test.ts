import { expect, test } from "vitest";
import { write } from "./notes.js";
import { release, start } from "./processes.js";
import { open, recalled, scratchPath, shell } from "./scratch.js";

test("four processes that race on a new file and are killed lose no acknowledged write", async () => {
  const path = scratchPath("new/folder/memory.db");
  const writers = ["north", "east", "south", "west"].map((name) => start("write-forever", [path, name]));
  await release(...writers);
  const reports = await Promise.all(
    writers.map((writer, at) => writer.reported(40 + 7 * at).then(() => writer.kill())),
  );

  const store = await open(path);
  const { column } = shell(path);
  expect(column("SELECT id FROM memory")).toEqual(expect.arrayContaining(reports.flat()));
  expect(column("PRAGMA integrity_check")).toEqual(["ok"]);
  expect(column("PRAGMA foreign_key_check")).toEqual([]);

  // Each memory has its event and its index entry, or it is not there at all.
  const seqs = column("SELECT seq FROM memory ORDER BY 1");
  expect(column("SELECT memory_seq FROM event WHERE type = 'stored' ORDER BY 1")).toEqual(seqs);
  expect(column("SELECT rowid / 256 FROM term_index ORDER BY 1")).toEqual(seqs);

  expect(column("SELECT id FROM memory WHERE key = 'queue' AND state = 'live'")).toEqual(
    column("SELECT id FROM memory WHERE key = 'queue' ORDER BY seq DESC LIMIT 1"),
  );
  expect(await recalled(store, "queue")).toHaveLength(1);
  expect(await recalled(store, "cache")).toHaveLength(1);
});

test("a kill between retiring a fact and storing its denial leaves the old value live", async () => {
  const path = scratchPath();
  const store = await open(path);
  const dying = start("die-while-replacing", [path, await write(store, "The cache is on")]);
  await release(dying);
  await dying.ended();

  expect(await recalled(store, "cache")).toEqual(["The cache is on"]);
  await write(store, "The cache is off");
  expect(await recalled(store, "cache")).toEqual(["The cache is off"]);
});

test("the database itself admits one holder of a key", async () => {
  const path = scratchPath();
  await write(await open(path), "The queue is Redis", { key: "queue" });
  const second =
    "INSERT INTO memory (id, fact, source, key, scope) SELECT 'b', 'NATS', 'me', key, scope FROM memory";
  expect(() => shell(path).run(second)).toThrow(/UNIQUE/);
});
