import { statSync } from "node:fs";
import type Database from "better-sqlite3";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import { lookAt, withSqliteCopy } from "../first-look.js";
import { type FirstLook, invalid } from "../source.js";
import { mem0TimeOf } from "./memory.js";
import { logsBeside, logsIn, type Mem0Library, memoriesIn, type StoreFile } from "./stores.js";

const LAYOUTS = {
  typescript: { table: "memory_history", before: "previous_value", after: "new_value", event: "action" },
  python: { table: "history", before: "old_memory", after: "new_memory", event: "event" },
};

/** The library that wrote a change log with these tables, if it is one. */
export function libraryOfLog(tables: FirstLook["tables"]): Mem0Library | undefined {
  return (["typescript", "python"] as const).find((library) => {
    const { table, ...columns } = LAYOUTS[library];
    const needed = ["memory_id", "created_at", "updated_at", ...Object.values(columns)];
    return needed.every((column) => tables[table]?.includes(column));
  });
}

type Time = ReturnType<typeof mem0TimeOf>;

/** One wording that a memory had. */
export interface Version {
  text: string;
  /** The row of the log that first tells of it. */
  row: number;
  since: Time;
  until?: Time;
}

interface Change {
  row: number;
  before: string | null;
  after: string | null;
  event: string;
  created: unknown;
  updated: unknown;
}

/**
 * A change log in a private copy, to which it adds an index and a list of the memories that the store has.
 * The recent chat messages that mem0 keeps in the same file are not read.
 */
export class ChangeLog {
  private readonly changes: Database.Statement<[string], Change>;
  private readonly tick: Database.Statement<[string]>;
  private readonly rest: Database.Statement<[isDeleted: number], string>;

  constructor(db: Database.Database, library: Mem0Library) {
    const { table, before, after, event } = LAYOUTS[library];
    db.exec(`
      BEGIN;
      CREATE INDEX stilltrue_by_memory ON ${table} (memory_id);
      CREATE TABLE stilltrue_stored (id TEXT PRIMARY KEY) WITHOUT ROWID`);
    this.changes = db.prepare(`
      SELECT rowid AS row, CAST(${before} AS TEXT) AS before, CAST(${after} AS TEXT) AS after, ${event} AS event,
        created_at AS created, updated_at AS updated
      FROM ${table} WHERE memory_id = ? ORDER BY rowid`);
    this.tick = db.prepare("INSERT OR IGNORE INTO stilltrue_stored VALUES (?)");
    this.rest = db
      .prepare<[number], string>(`
        SELECT memory_id FROM ${table} WHERE memory_id NOT IN stilltrue_stored
        GROUP BY memory_id HAVING max(${event} = 'DELETE') = ? ORDER BY min(rowid)`)
      .pluck();
  }

  /** Oldest first. An update of the metadata alone makes no version, and one whose own row is gone still does. */
  versionsOf(id: string): Version[] {
    const versions: Version[] = [];
    for (const { row, before, after, event, created, updated } of this.changes.iterate(id)) {
      const at = mem0TimeOf(event === "ADD" ? created : updated);
      if (before && before !== versions.at(-1)?.text)
        versions.push({ text: before, row, since: versions.length === 0 ? mem0TimeOf(created) : undefined });
      const latest = versions.at(-1);
      if (after === latest?.text) continue;
      if (latest) latest.until = at;
      if (after) versions.push({ text: after, row, since: at });
    }
    return versions;
  }

  markStored(id: string): void {
    this.tick.run(id);
  }

  /** The ids that were not marked as stored, either those that it says were deleted or the others. */
  notStored({ deleted }: { deleted: boolean }): IterableIterator<string> {
    return this.rest.iterate(Number(deleted));
  }
}

interface LogFile {
  path: string;
  library: Mem0Library;
}

const USUAL_PLACE = {
  typescript: "memory.db in the folder that your program ran in",
  python: "history.db in ~/.mem0, or in MEM0_DIR",
};

export function logAt(given: string): LogFile | undefined {
  const { path, tables } = lookAt(given);
  const library = libraryOfLog(tables);
  return library && { path, library };
}

/** Only a memory that both know proves that a log is a store's own. */
function kinshipOf({ path, library }: LogFile, stores: StoreFile[]): "own" | "other" | "unknown" {
  const [kinship = "unknown"] = withSqliteCopy(path, (db) => {
    const log = new ChangeLog(db, library);
    let isEmpty = true;
    for (const store of stores) {
      for (const stored of memoriesIn(store)) {
        if (!("memory" in stored)) continue;
        if (log.versionsOf(stored.memory.id).length > 0) return ["own" as const];
        isEmpty = false;
      }
    }
    return isEmpty ? [] : ["other" as const];
  });
  return kinship;
}

export function namedLog(given: string, stores: StoreFile[]): LogFile {
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const logs = (isFolder ? logsIn(given) : [given]).flatMap((path) => logAt(path) ?? []);
  const log = logs.find((log) => kinshipOf(log, stores) !== "other");
  if (log) return log;
  const fault =
    logs.length > 0
      ? "is the change log of another store: it mentions none of these memories"
      : "is not a mem0 change log";
  throw invalid(`${given} ${fault}. ${whereLogLies(stores)}`);
}

function whereLogLies([store]: StoreFile[]): string {
  return `This store's log is usually ${USUAL_PLACE[store?.library ?? "python"]}.`;
}

/** The stores' own log, from beside them or from the folder that was given. It says what it passes over. */
export function nearbyLog(stores: StoreFile[], folder: string, notices: Notice[]): LogFile | undefined {
  const tell = (message: string) => notices.push({ code: "history-not-read", message });
  for (const path of new Set([...logsIn(folder), ...stores.flatMap((store) => logsBeside(store.path))])) {
    try {
      const log = logAt(path);
      if (log && kinshipOf(log, stores) === "own") return log;
      if (log)
        tell(`${path} was not read: it mentions none of these memories, so it may be another store's log.`);
    } catch (error) {
      // The memories matter more than their history.
      if (!(error instanceof StilltrueError)) throw error;
      tell(error.message);
    }
  }
  tell(
    `No change log was read, so earlier versions and deleted memories were left out. ${whereLogLies(stores)} Name it with --history.`,
  );
  return undefined;
}
