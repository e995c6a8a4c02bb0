import { cpSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { type ImportFromOptions, importFrom } from "../../../src/files/import/index.js";
import { fromMem0Memory, type Mem0Memory } from "../../../src/files/import/mem0/memory.js";
import { payloadOfPoint } from "../../../src/files/import/mem0/pickle.js";
import { openSource } from "../../../src/files/import/recognise.js";
import type { ImportItem, Store } from "../../../src/index.js";
import { open } from "../../behaviour/harness.js";
import { Sandbox } from "../../support/sandbox.js";
import { githubToken } from "../../text/screen/made-up.js";
import { addPayloads, copied, fixture, runSql } from "./mem0-fixtures.js";

const POINTS = "qdrant/collection/mem0/storage.sqlite";

async function start(name: string) {
  const box = new Sandbox();
  const folder = copied(box, name);
  const store = (await open()).store.with({ scope: "all" });
  const run = (path = "", options: ImportFromOptions = {}) =>
    importFrom(store, join(folder, path), { root: box.project, scope: { project: "shop" }, ...options });
  return { box, folder, store, run };
}

async function seenBy(store: Store, user: string, status: "live" | "all" = "live") {
  const { memories } = await store
    .with({ scope: { user, agent: "coder", project: "shop" } })
    .list({ status });
  return memories.map(({ fact }) => fact).sort();
}

async function find(store: Store, words: string) {
  const memory = (await store.list()).memories.find(({ fact }) => fact.includes(words));
  if (!memory) throw new Error(`No live memory says "${words}".`);
  return memory;
}

async function lineage(store: Store, words: string) {
  const { versions } = await store.history((await find(store, words)).id);
  return versions.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)).map(({ fact }) => fact);
}

async function itemsAt(path: string): Promise<ImportItem[]> {
  const items = [];
  for await (const item of (await openSource(path, { root: "/" })).items()) items.push(item);
  return items;
}

describe("a store on disk", () => {
  it.each([
    ["typescript/vector_store.db", "typescript/getAll.json"],
    [`python/first/${POINTS}`, "python/first/get_all.json"],
  ])("gives from %s the records that get_all gives", async (file, listing) => {
    const items = await itemsAt(copied(new Sandbox(), file, "alone"));
    const json = readFileSync(fixture(listing), "utf8").replace(/\b\d{19}\b/, '"$&"');
    const results: Mem0Memory[] = JSON.parse(json).results;
    const at = { from: expect.any(String), place: expect.any(String) };
    expect(results.length).toBeGreaterThan(5);
    for (const memory of results) expect(items).toContainEqual(fromMem0Memory(memory, at));
  });

  it("is left as it was", async () => {
    const { folder, run } = await start("python/first");
    const files = () =>
      readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => [
        name,
        statSync(join(folder, name)).mtimeMs,
      ]);
    const before = files();
    await run();
    expect(files()).toEqual(before);
  });

  it.each(["", "qdrant", "qdrant/collection/mem0", POINTS])(
    "is found, with its log, from '%s'",
    async (path) => {
      const { run } = await start("python/first");
      expect(await run(path)).toMatchObject({ format: "mem0", read: 9, stored: 6, dead: 3, failed: 0 });
    },
  );

  it("has its collections read, but for those of names and of telemetry", async () => {
    const { folder, run } = await start("python/first");
    for (const name of ["mem0_entities", "mem0migrations", "legal_entities"])
      cpSync(join(folder, "qdrant/collection/mem0"), join(folder, "qdrant/collection", name), {
        recursive: true,
      });
    expect((await run()).files).toEqual(
      ["qdrant/collection/legal_entities/storage.sqlite", POINTS, "history.db"].map((file) =>
        join(folder, file),
      ),
    );
  });

  it("keeps owners, expiries and metadata, and a run's memory lasts", async () => {
    const { store, run } = await start("python/first");
    await run();
    expect(await seenBy(store, "ben")).toEqual(["Ben answers in the support chat", "Ben drinks green tea"]);
    expect(await find(store, "pager")).toMatchObject({ expiresAt: "2099-06-30T23:59:59.999Z" });
    expect(await find(store, "大阪")).toMatchObject({ confirmedAt: "2025-03-01T17:00:00.000Z" });
    expect(await find(store, "Postgres")).toMatchObject({
      tier: "durable",
      scope: { user: "ana", agent: "coder" },
      metadata: { run_id: "run-7" },
    });
  });

  it("reports a bad or secret record by its id, quotes neither, and takes the rest", async () => {
    const { folder, run } = await start("typescript");
    const path = join(folder, "vector_store.db");
    addPayloads(path, [{ data: `The token is ${githubToken}` }, {}, { data: "Heron", linkedMemoryIds: [] }]);
    runSql(path, "INSERT INTO vectors VALUES ('torn', x'', ?)", `{"data": "${githubToken}`);
    const result = await run();
    expect(result).toMatchObject({ read: 26, stored: 12, failed: 3, skipped: 1 });
    expect(result.errors.map(({ place, code }) => `${place} ${code}`)).toEqual([
      "mem0/vector_store.db, id m0 secret",
      "mem0/vector_store.db, id m1 invalid",
      "mem0/vector_store.db, id torn invalid",
    ]);
    expect(JSON.stringify(result)).not.toContain(githubToken);
  });
});

describe("a pickled point", () => {
  it.each(["python", "python-qdrant-1.19"])("keeps every value, as %s wrote it", async (name) => {
    const items = await itemsAt(fixture(`${name}/first`));
    expect(items.find((item) => "fact" in item && item.fact.includes("support"))).toHaveProperty("metadata", {
      chat: -4000000001,
      message: "1152921504606846977",
      score: 0.25,
      tags: ["a", "b"],
      seen: { twice: true, by: null },
      on: "2026-02-03",
      at: "2026-02-03T04:05:06.007000-08:00",
      local: "2026-02-03T04:05:06",
      price: "1.50",
      rooms: ["blue"],
      ticket: "0a1b2c3d-0000-4000-8000-00000000abcd",
      role: "user",
    });
  });

  const text = (value: string) => `\x8c${String.fromCharCode(value.length)}${value}`;
  const point = (payload: string) =>
    Buffer.from(
      `\x80\x04${text("models")}${text("PointStruct")}\x93)\x81}${text("__dict__")}}${text("payload")}${payload}ssb.`,
      "latin1",
    );
  const doublings = Array.from({ length: 60 }, (_, at) => `h${String.fromCharCode(at)}\x86\x94`).join("");

  it("is read only as far as it is plain data", () => {
    expect(payloadOfPoint(point(`}${text("data")}${text("Tea")}s`))).toEqual({ data: "Tea" });
    const faulty = {
      call: `${text("builtins")}${text("len")}\x93${text("Tea")}\x85R`,
      selfContaining: "]\x94h\x00a",
      vast: `]\x94${doublings}`,
      pastItsEnd: "B\xfb\xff\xff\xff",
    };
    for (const payload of Object.values(faulty)) expect(() => payloadOfPoint(point(payload))).toThrow();
  });
});

describe("the change log", () => {
  it("gives earlier wordings their order and times, also where one came back", async () => {
    const { store, run } = await start("typescript");
    expect(await run()).toMatchObject({ read: 22, stored: 12, dead: 9, duplicate: 1, failed: 0 });
    expect(await lineage(store, "Lagos")).toEqual(
      ["Lagos", "New York", "Lagos"].map((town) => `Bob lives in ${town}`),
    );
    expect(await lineage(store, "Widgets")).toHaveLength(1);
    const { memories } = await store.recall("Postgres", { asOf: "2026-12-25T17:23:14.120Z" });
    expect(memories.map(({ fact }) => fact)).toEqual(["The database is Postgres 16"]);
  });

  it("keeps a deleted memory where no user sees it", async () => {
    const { store, run } = await start("typescript");
    await run();
    expect((await store.list({ status: "forgotten" })).memories.map(({ scope }) => scope)).toEqual([
      { user: "mem0:unknown" },
      { user: "mem0:unknown" },
    ]);
    for (const user of ["alice", "bob"])
      expect((await seenBy(store, user, "all")).join()).not.toMatch(/budget|Heron/);
  });

  it("is not taken from another store, whether it lies beside or is named", async () => {
    const { folder, run } = await start("python/first");
    cpSync(fixture("python-qdrant-1.19/first/history.db"), join(folder, "history.db"));
    await expect(run("", { history: join(folder, "history.db") })).rejects.toThrow("log of another store");
    await expect(run("", { history: join(folder, POINTS) })).rejects.toThrow("is not a mem0 change log");
    const result = await run();
    expect(result).toMatchObject({ read: 7, files: [join(folder, POINTS)] });
    expect(result.notices[0]?.message).toContain("history.db was not read");
  });

  it("gives only a store's own part of a log that stores share", async () => {
    const { folder, run } = await start("typescript");
    const added =
      "INSERT INTO memory_history (memory_id, new_value, action) VALUES ('far', 'Far away', 'ADD')";
    runSql(join(folder, "memory.db"), added);
    expect(await run()).toMatchObject({ stored: 12, dead: 7, skipped: 3 });
  });

  it("does not keep the memories out when it is damaged", async () => {
    const { folder, run } = await start("typescript");
    writeFileSync(join(folder, "memory.db"), readFileSync(fixture("typescript/memory.db")).subarray(0, 5000));
    const { stored, notices } = await run();
    expect([stored, notices[0]?.message]).toEqual([12, expect.stringContaining("cannot be read as SQLite")]);
  });

  it.each([
    ["typescript/memory.db", "memory.db", "~/.mem0/vector_store.db"],
    ["python/first/history.db", "history.db", "/tmp/qdrant"],
  ])("%s alone is refused, with the place of the memories", (name, file, place) => {
    const box = new Sandbox();
    copied(box, name, `logs/${file}`);
    for (const path of ["logs", `logs/${file}`]) {
      const { status, stderr } = box.run(["import", path]);
      expect(status).toBe(2);
      expect(stderr).toMatch(new RegExp(`memories themselves are in .*${place}`));
    }
  });

  it("is said to be unread with a source that takes none", async () => {
    const { folder, run } = await start("typescript");
    const { notices } = await run("getAll.json", { history: join(folder, "memory.db") });
    expect(notices).toContainEqual(expect.objectContaining({ code: "history-not-read" }));
  });

  it("can be named on the command line", () => {
    const box = new Sandbox();
    copied(box, "typescript/vector_store.db", "data/vector_store.db");
    copied(box, "typescript/memory.db", "app/log.db");
    expect(box.json(["import", "data"])).toMatchObject({ read: 15, notices: [{ code: "history-not-read" }] });
    expect(box.json(["import", "data", "--history", "app/log.db"])).toMatchObject({
      stored: 0,
      removed: 0,
      read: 22,
    });
    expect(box.json(["list", "--user", "bob"]).memories).toContainEqual(
      expect.objectContaining({ fact: "Bob lives in Lagos" }),
    );
  });
});

describe("importing again", () => {
  it("adds nothing while the store is the same", async () => {
    const { run } = await start("typescript");
    await run();
    expect(await run("vector_store.db")).toMatchObject({ read: 22, duplicate: 22, removed: 0 });
  });

  it.each([
    ["with", ["Vim", "Helix", "Zed"], [15, 16, 17]],
    ["without", ["Vim", "Zed"], [16, 17]],
  ])("follows updates and a deletion %s the log", async (log, editors, versions) => {
    const { box, folder, store, run } = await start("python/first");
    const update = (options?: ImportFromOptions) => {
      if (log === "without") rmSync(join(folder, "history.db"), { force: true });
      return run("", options);
    };
    await update();
    copied(box, "python/later");
    expect(await update({ dryRun: true })).toMatchObject({ removed: 3 });
    expect(await seenBy(store, "ben")).toContain("Ben drinks green tea");
    expect(await update()).toMatchObject({ stored: 3, removed: 3, failed: 0 });
    expect(await seenBy(store, "ben")).toEqual(["Ben answers in the support chat", "Ben cycles to work"]);
    expect(await lineage(store, "edits")).toEqual(editors.map((editor) => `Ana edits in ${editor}`));
    expect(await lineage(store, "Postgres")).toEqual(
      versions.map((major) => `The database is Postgres ${major}`),
    );
    expect(await update()).toMatchObject({ stored: 0, dead: 0, removed: 0 });
  });

  it("does not take a damaged or lost record for a deleted one", async () => {
    const { folder, store, run } = await start("python/first");
    await run();
    const before = await seenBy(store, "ben");
    runSql(
      join(folder, POINTS),
      "UPDATE points SET point = substr(point, 1, 99) WHERE instr(point, 'green tea')",
    );
    runSql(join(folder, POINTS), "DELETE FROM points WHERE instr(point, 'support chat')");
    expect(await run()).toMatchObject({ failed: 1, removed: 0 });
    expect(await seenBy(store, "ben")).toEqual(before);
  });

  it("follows a deletion only within the scope that imports", async () => {
    const { box, folder, store, run } = await start("python/first");
    await run();
    copied(box, "python/later");
    const result = await importFrom(store.with({ scope: { user: "ana" } }), folder, { root: box.project });
    expect(result.retired.map(({ reason }) => reason)).not.toContain("deleted at its source");
    expect(await seenBy(store, "ben")).toContain("Ben drinks green tea");
  });
});
