import type Database from "better-sqlite3";
import type { Look } from "../../source.js";
import { timeOf } from "./memory.js";
import type { Library } from "./stores.js";

const LAYOUTS = {
  typescript: { table: "memory_history", before: "previous_value", after: "new_value", event: "action" },
  python: { table: "history", before: "old_memory", after: "new_memory", event: "event" },
};

/** The library that wrote a change log with these tables, if it is one. */
export function libraryOfLog(tables: Look["tables"]): Library | undefined {
  return (["typescript", "python"] as const).find((library) => {
    const { table, ...columns } = LAYOUTS[library];
    const needed = ["memory_id", "created_at", "updated_at", ...Object.values(columns)];
    return needed.every((column) => tables[table]?.includes(column));
  });
}

type Time = ReturnType<typeof timeOf>;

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

/** A change log in a private copy, to which it adds an index and a list of the memories that the store has. */
export class ChangeLog {
  private readonly changes: Database.Statement<[string], Change>;
  private readonly tick: Database.Statement<[string]>;
  private readonly rest: Database.Statement<[isDeleted: number], string>;

  constructor(db: Database.Database, library: Library) {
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
      const at = timeOf(event === "ADD" ? created : updated);
      if (before && before !== versions.at(-1)?.text)
        versions.push({ text: before, row, since: versions.length === 0 ? timeOf(created) : undefined });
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
