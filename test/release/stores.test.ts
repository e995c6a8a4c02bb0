import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, cpSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { importFrom } from "../../src/files/import/index.js";
import { doctor, restoreBackup } from "../../src/index.js";
import type { Store } from "../../src/store.js";
import { DAY } from "../../src/util/time.js";
import { recalled, refused, served, write } from "../behaviour/shorthand.js";
import { wordEmbedder } from "../operations/meaning/embedders.js";
import { guardedDatabase } from "../storage/postgres/guarded.js";
import { testSchema } from "../storage/postgres/places.js";
import { scratchPath, shell } from "../storage/sqlite/scratch.js";
import {
  COPIES,
  contentsOf,
  ERASED,
  IMPORTED,
  openSample,
  readSample,
  releasedFormats,
  SCHEMA,
  STORES,
  WRITTEN_AT,
} from "./sample.js";

const isPostgres = process.env.TEST_DATABASE === "postgres";

const emptyPlace = () => (isPostgres ? testSchema().url : scratchPath());

async function copyOf(format: string): Promise<string> {
  if (!isPostgres) {
    const file = scratchPath();
    copyFileSync(join(STORES, format, "memory.db"), file);
    chmodSync(file, 0o600);
    return file;
  }
  const { superuserUrl } = await guardedDatabase({ hasPgvector: false });
  const dump = join(STORES, format, "postgres.sql");
  execFileSync("psql", ["--quiet", "--set", "ON_ERROR_STOP=1", "--file", dump, superuserUrl]);
  return `${superuserUrl}?schema=${SCHEMA}`;
}

/** A restore on PostgreSQL keeps the store as it was in the user's data folder. */
function dataFolder(): string {
  const folder = dirname(scratchPath());
  vi.stubEnv("XDG_DATA_HOME", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

function copyOfBackups(): string {
  const backups = join(dataFolder(), "backups");
  cpSync(join(STORES, COPIES, isPostgres ? "postgres" : "sqlite"), backups, { recursive: true });
  return backups;
}

async function open(db: string, embedder = wordEmbedder()) {
  const store = await openSample(db, () => WRITTEN_AT, embedder);
  onTestFinished(() => store.close());
  return store;
}

const STORED_IN_A_WARNING = /(?<=memory )\w+|\w+(?= overrides)|".*"|(?<=approves: ).*/;

// Later releases may add fields to an answer, so only those of the sample are compared.
describe.each(releasedFormats())("a store of %s", (format) => {
  // Messages may since have been reworded. A warning must still name the same memory, event or stored reason.
  function reword(this: { result?: string }, field: string, value: unknown) {
    // The evidence of a failure must stay, since a dismissal is matched with it.
    if (field === "evidence" && this.result === "unknown") return expect.any(String);
    if (field !== "message") return value;
    return expect.stringContaining(STORED_IN_A_WARNING.exec(String(value))?.[0] ?? "");
  }
  const { tokens, ...contents } = JSON.parse(readSample(format, "contents.json"), reword);
  // Confirming and pinning now move the end that a kind gave. The test below has those.
  for (const memory of contents.memories)
    if (memory.kind === "version") memory.expiresAt = expect.toBeOneOf([null, expect.any(String)]);

  it("opens with every memory, event, review item and token", async () => {
    const db = await copyOf(format);
    const store = await open(db);
    expect(await contentsOf(store)).toMatchObject(contents);
    expect(await store.listTokens()).toMatchObject({ tokens });
    expect((await doctor({ db })).findings.filter(({ level }) => level === "problem")).toEqual([]);
  });

  it("is searched by its stored words and vectors", async () => {
    const embedder = wordEmbedder();
    const store = await open(await copyOf(format), embedder);
    expect(await recalled(store, "queues", { by: "keywords" })).toEqual(["The queue is Kafka"]);
    expect(await recalled(store, "火曜日", { by: "keywords" })).toEqual(["会議は毎週火曜日です"]);
    expect((await recalled(store, "automobile"))[0]).toBe("The car is in the garage");
    // Redacting takes a memory's vector.
    expect(embedder.seen.filter((text) => !text.includes("[redacted]"))).toEqual(["automobile"]);
  });

  it("knows its keys, repeats, imports and erasures", async () => {
    const store = await open(await copyOf(format));
    const { replaced } = await write(store, "The queue is NATS", { key: "queue" });
    expect(replaced).toMatchObject([{ fact: "The queue is Kafka" }]);
    expect(await write(store, "reviews need two approvals.")).toMatchObject({ outcome: "duplicate" });
    const imported = await store.import([IMPORTED, { ...IMPORTED, fact: ERASED, ref: "erased" }]);
    expect(imported).toMatchObject({ stored: 0, errors: [{ code: "erased" }] });
    expect(await served(store)).not.toContain(ERASED);
  });

  it("comes back from its export", async () => {
    const store = await open(emptyPlace());
    await importFrom(store.with({ scope: "all" }), join(STORES, format, "export.jsonl"));
    expect(await contentsOf(store)).toMatchObject(contents);
  });
});

describe("a store that the first release's own build wrote", () => {
  const endOf = async (store: Store, word: string) =>
    (await store.list({ kind: "version" })).memories.find(({ fact }) => fact.includes(word))?.expiresAt;

  it("has the ends that confirming and pinning give, and keeps a stated one", async () => {
    const store = await open(await copyOf("13b2a93"));
    expect(await endOf(store, "Node")).toBe(new Date(WRITTEN_AT + 180 * DAY).toISOString());
    expect(await endOf(store, "1.26")).toBeNull();
    expect(await endOf(store, "Rust")).toBe("2027-01-01T23:59:59.999Z");
  });

  it("is examined before anything has opened it", async () => {
    const { findings } = await doctor({ db: await copyOf("13b2a93") });
    expect(findings.filter(({ level }) => level === "problem")).toEqual([]);
  });

  it.skipIf(isPostgres)("is examined and replaced after `.dump` has left its header out", async () => {
    const db = await copyOf("13b2a93");
    shell(db).db.exec("PRAGMA application_id = 0; PRAGMA user_version = 0");
    const { findings } = await doctor({ db });
    expect(findings.filter(({ level }) => level === "problem")).toEqual([]);
    const { kept } = await restoreBackup(copyOfBackups(), { db });
    expect(kept).toMatch(/\.replaced\.db$/);
  });

  it("has backups that are scrubbed and restored", async () => {
    const db = await copyOf("13b2a93");
    const folder = dataFolder();
    const old = join(folder, "old");
    if (isPostgres) execFileSync("pg_dump", ["-Fc", "-n", SCHEMA, "-f", old, db.replace(/\?.*/, "")]);
    else copyFileSync(db, old);
    const store = await open(db);
    const { path } = await store.backup(folder);
    renameSync(old, path);

    expect((await store.redact("Kafka")).backups).toContainEqual({ path, status: "scrubbed" });
    const text = isPostgres ? execFileSync("pg_restore", ["--file=-", path]) : readFileSync(path);
    expect(text.toString()).not.toMatch(/kafka/i);
    const before = await served(store, { status: "all" });
    await restoreBackup(path, { db });
    expect(await served(store, { status: "all" })).toEqual(before);
    expect(await endOf(store, "Node")).toBe(new Date(WRITTEN_AT + 180 * DAY).toISOString());
  });

  // Before the backup one more memory was archived, and after it the one about the car was erased.
  it("is restored in a new place from that build's backup, without what was erased since", async () => {
    const db = isPostgres
      ? `${(await guardedDatabase({ hasPgvector: false })).superuserUrl}?schema=${SCHEMA}`
      : scratchPath();
    await restoreBackup(copyOfBackups(), { db });
    const released = await contentsOf(await open(await copyOf("13b2a93")));
    const [archived, ...rest] = (await contentsOf(await open(db))).memories;
    expect(archived).toMatchObject({ fact: "Builds are slow on Fridays", status: "archived" });
    expect(rest).toEqual(released.memories.filter(({ fact }) => !fact.includes("garage")));
  });

  it.each(["export.md", "export.csv"])("gives its live facts back from that build's %s", async (name) => {
    const original = (await open(await copyOf("13b2a93"))).with({ scope: "all" });
    const store = await open(emptyPlace());
    expect(await importFrom(store, join(STORES, COPIES, name))).toMatchObject({ errors: [] });
    expect((await served(store.with({ scope: "all" }))).sort()).toEqual((await served(original)).sort());
  });

  it("hides what is held from other users, and takes a redacted name as a whole word", async () => {
    const store = await open(await copyOf("13b2a93"));
    const other = store.with({ scope: { project: "shop", user: "u3" }, actor: "agent" });
    expect(await served(other, { status: "pending" })).toEqual([]);
    expect(await served(store, { status: "pending" })).toContain("Leave is for a hearing");
    const agent = store.with({ actor: "agent" });
    expect((await write(agent, "Analysis runs at night")).outcome).toBe("stored");
    await refused(write(agent, "Ask Ana"), "erased");
  });
});
