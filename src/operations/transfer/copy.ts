import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { locationOf } from "../../storage/location.js";
import { hasStore, openStorage } from "../../storage/open.js";
import {
  type BulkRows,
  type Reader,
  type Row,
  type Storage,
  TABLES,
  type Table,
  type TermEntry,
} from "../../storage/storage.js";
import { counted } from "../../text/display/values.js";
import * as field from "../input/fields.js";
import { parseInput, settingsInput } from "../input/parse.js";
import { lastingDb } from "../locations.js";
import { indexTermsOf } from "../write/draft.js";

export interface CopyProgress {
  /** All rows are copied first, and then read back. */
  stage: "copying" | "verifying";
  /** How many rows of all tables this stage has done, of `total`. */
  done: number;
  total: number;
}

export interface CopyResult {
  /** The source's location, without any password. */
  from: string;
  /** The copy's location, without any password. */
  to: string;
  /** How many there are of each. Each was read back, and found equal, before the copy was committed. */
  copied: Record<
    "memories" | "events" | "links" | "importTies" | "erasures" | "tokens" | "projects" | "vectors",
    number
  >;
  notices: Notice[];
}

/** The number and the digest of a table's rows, which are the same in either database. */
class RowTally {
  count = 0;
  readonly #hash = createHash("sha256");

  add(rows: readonly Row[]): void {
    const columns = Object.keys(rows[0] ?? {}).sort();
    const shown = (value: unknown) => (Buffer.isBuffer(value) ? value.toString("base64") : value);
    for (const row of rows) this.#hash.update(JSON.stringify(columns.map((column) => shown(row[column]))));
    this.count += rows.length;
  }

  get digest(): string {
    return this.#hash.copy().digest("hex");
  }
}

type Counts = Record<Table, number>;
type Tell = (stage: CopyProgress["stage"], rows: number, total: number) => void;

async function countsOf(store: BulkRows): Promise<Counts> {
  const counts: Partial<Counts> = {};
  for (const table of TABLES) counts[table] = await store.count(table);
  return counts as Counts;
}

/** Any command records the project that it is run in, so a project alone does not count. */
async function isEmpty(store: BulkRows): Promise<boolean> {
  for (const table of ["memory", "erasure", "token"] as const) if (await store.count(table)) return false;
  return true;
}

function* markOf(db: Reader) {
  return [yield* db.extent(), yield* db.tokens()];
}

/** A row that was edited by hand stays out of the index, for `doctor` to screen. */
function termEntriesOf(rows: Row[]): TermEntry[] {
  return (
    rows.filter((row) => row.text_hash !== null) as Pick<
      MemoryRecord,
      "seq" | "scope" | "fact" | "subject" | "key"
    >[]
  ).map((row) => ({
    seq: row.seq,
    scope: row.scope,
    terms: indexTermsOf(row),
  }));
}

async function transfer(source: BulkRows, target: BulkRows, tell: Tell) {
  const [mark, counts] = [await source.read(markOf), await countsOf(source)];
  const sent = new Map(TABLES.filter((table) => target.has(table)).map((table) => [table, new RowTally()]));
  const total = [...sent.keys()].reduce((sum, table) => sum + counts[table], 0);
  let indexed = 0;
  for (const [table, tally] of sent) {
    for await (const rows of source.pages(table)) {
      tally.add(rows);
      await target.add(table, rows);
      if (table === "memory") {
        const entries = termEntriesOf(rows);
        await target.index(entries);
        indexed += entries.length;
      }
      tell("copying", rows.length, total);
    }
  }
  return { mark, counts, sent, indexed, total };
}

type Transfer = Awaited<ReturnType<typeof transfer>>;

/** Names the first part of the target that is not as it was in the source. */
async function differenceIn(target: BulkRows, { counts, sent, indexed, total }: Transfer, tell: Tell) {
  for (const [table, { digest }] of sent) {
    const found = new RowTally();
    for await (const rows of target.pages(table)) {
      found.add(rows);
      tell("verifying", rows.length, total);
    }
    if (found.count !== counts[table] || found.digest !== digest) return `the table ${table}`;
  }
  return (await target.countIndexed()) === indexed ? undefined : "the search index";
}

/** One snapshot of `from` goes into `to` in one transaction, so a copy that fails or is killed leaves nothing. */
async function copyAll(
  from: Storage,
  to: Storage,
  onProgress?: (progress: CopyProgress) => void,
): Promise<CopyResult> {
  const done = { copying: 0, verifying: 0 };
  const tell: Tell = (stage, rows, total) => {
    done[stage] += rows;
    onProgress?.({ stage, done: done[stage], total });
  };
  const { mark, counts, sent } = await to.hold("write", async (target) => {
    if (!(await isEmpty(target))) {
      throw new StilltrueError(
        "not-empty",
        `${to.location} has memories, tokens or erasures already. Name a new store, or merge with "stilltrue export" and "stilltrue import".`,
      );
    }
    await target.clear();
    const moved = await from.hold("read", (source) => transfer(source, target, tell));
    await target.settle();
    const difference = await differenceIn(target, moved, tell);
    if (difference === undefined) return moved;
    throw new StilltrueError(
      "storage",
      `The copy differed from the source in ${difference}, so nothing was kept. Run "stilltrue doctor" on both stores.`,
    );
  });

  const notices: Notice[] = [];
  if (!sent.has("vector") && counts.vector > 0) {
    const message = `${counted(counts.vector, "vector")} could not be copied. ${to.whyNoVectors}`;
    notices.push({ code: "vectors-left-out", message });
  }
  if (!isDeepStrictEqual(mark, await from.read(markOf))) {
    const message = `${from.location} was written to during the copy, and the copy lacks those writes. Stop the programs that use it, and copy it again to a new store.`;
    notices.push({ code: "source-changed", message });
  }
  const copied = {
    memories: counts.memory,
    events: counts.event,
    links: counts.link,
    importTies: counts.imported,
    erasures: counts.erasure,
    tokens: counts.token,
    projects: counts.project,
    vectors: sent.get("vector")?.count ?? 0,
  };
  return { from: from.location, to: to.location, copied, notices };
}

export interface CopyOptions {
  /** How long to wait for another process's lock, in milliseconds. 5000 by default. */
  lockTimeout?: number;
  /** Called after each page of rows. */
  onProgress?(progress: CopyProgress): void;
}

const copyInput = settingsInput.pick({ lockTimeout: true }).extend({
  from: lastingDb,
  to: lastingDb,
  onProgress: field.callback<(progress: CopyProgress) => void>().optional(),
});

/**
 * Copies a whole store into an empty one, on either database, and reads the copy back before it is committed.
 *
 * @example
 * const { copied } = await copyStore("memory.db", "postgres://stilltrue@db.example.com/memory");
 */
export async function copyStore(from: string, to: string, options?: CopyOptions): Promise<CopyResult> {
  const { lockTimeout, onProgress } = parseInput(copyInput, { ...options, from, to });
  if (!(await hasStore(from)))
    throw new StilltrueError("not-found", `There is no store at ${locationOf(from)} to copy.`);
  const source = await openStorage(from, lockTimeout);
  try {
    const target = await openStorage(to, lockTimeout);
    return await copyAll(source, target, onProgress).finally(() => target.close());
  } finally {
    await source.close();
  }
}
