import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { sep } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import type { ImportItem, Mirrors, WorkingCopy } from "../../operations/transfer/import-records.js";
import { openDatabase } from "../../storage/sqlite/driver.js";
import { isInside, relativeTo } from "../../util/files.js";

/** A first look at a path, from which its format is told. */
export interface FirstLook {
  /** Absolute, with links followed. */
  path: string;
  kind: "folder" | "sqlite" | "gzip" | "text";
  /** Of text, the first 64 KB, without a byte order mark. */
  head: string;
  /** The head is neither marked nor UTF-8, so its encoding is a guess. */
  isLegacy?: boolean;
  /** Of SQLite, each table's columns, all in lower case. */
  tables: Record<string, string[]>;
}

export interface ReadOptions {
  /**
   * The folder that the sources of memories are relative to. By default the handle's root, or else the current
   * project's.
   */
  root: string;
  /**
   * Whether a date such as 01/02/2026 has the day or the month first. One that neither this nor the file settles is
   * refused.
   */
  dateOrder?: "dmy" | "mdy" | undefined;
  /** The path of mem0's change log, if it is not beside the store. */
  history?: string | undefined;
  /** Also give deleted text that may be another store's, which an audit reports and an import must not take. */
  everyDeleted?: boolean;
}

export interface ImportSource {
  /** What it turned out to be, such as `mem0`. */
  format: string;
  /** The files that are read. */
  files: string[];
  /** In the order of their writing, where the format tells it. A fault of the whole file throws. */
  items(): Iterable<ImportItem> | AsyncIterable<ImportItem>;
  /** Of stilltrue's own export, which holds more than items can, and is imported from its lines. */
  exported?: { name: string; lines(): AsyncIterable<string> };
  /** Whether the items are all that this `from` holds now, so that what has left it is forgotten. */
  mirrors?: Mirrors;
  workingCopy?: WorkingCopy;
  /** As `mirrors`, for a store that streams: each `from` whose every record comes, with its `ref` even if passed over. */
  complete?: string[];
  /** About how many items there are, if that is cheap to know. */
  total?: number;
  /** Read once the items are spent, so a reader may add to it. */
  notices: Notice[];
}

/** Gives nothing for what is not its format, and throws for what is but cannot be read. */
export type FormatReader = (
  look: FirstLook,
  options: ReadOptions,
) => ImportSource | undefined | Promise<ImportSource | undefined>;

/** A fault of the input, of a whole file or of one record. */
export const invalid = (message: string, cause?: unknown) =>
  new StilltrueError("invalid", message, cause ? { cause } : undefined);

export const MEGABYTE = 1024 * 1024;

/** In megabytes: for a file that is read piece by piece, and for one that must be read whole. */
export const MOST_STREAMED = 4096;
export const MOST_WHOLE = 200;

export function refuseOver(megabytes: number, path: string): void {
  if (statSync(path).size <= megabytes * MEGABYTE) return;
  throw invalid(`${path} is over ${megabytes} MB, the limit for its format. Split it.`);
}

/** Relative inside the project, so that it names the same file in every worktree and after a move. */
export function placeOf(path: string, root: string): string {
  return isInside(root, path) ? relativeTo(root, path) : path.replaceAll(sep, "/");
}

const digest = (...parts: unknown[]) => createHash("sha1").update(JSON.stringify(parts)).digest();

/** Reports a record that reuses an id for another fact, which would otherwise pass for an edit on every import. */
export async function* withDistinctIds(
  items: Iterable<ImportItem> | AsyncIterable<ImportItem>,
): AsyncGenerator<ImportItem> {
  // A database with no name spills to a temporary file, so memory does not grow with the records.
  const db = openDatabase("");
  try {
    db.exec(
      "PRAGMA cache_size = -2000; CREATE TABLE seen (id PRIMARY KEY, fact, place) WITHOUT ROWID; BEGIN",
    );
    const add = db.prepare("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)");
    const find = db
      .prepare<[Buffer, Buffer], string>("SELECT place FROM seen WHERE id = ? AND fact != ?")
      .pluck();
    for await (const item of items) {
      if (!("fact" in item) || item.ref === undefined) {
        yield item;
        continue;
      }
      const [id, fact] = [digest(item.owner, item.ref), digest(item.fact)];
      const earlier = add.run(id, fact, item.place).changes === 0 && find.get(id, fact);
      yield earlier
        ? {
            place: item.place,
            error: `Its id is taken by another fact (${earlier}). Give it an id of its own.`,
          }
        : item;
    }
  } finally {
    db.close();
  }
}
