import {
  closeSync,
  copyFileSync,
  existsSync,
  mkdtempSync,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { openDatabase } from "../../storage/sqlite/driver.js";
import { decodeText, encodingOf } from "../../util/encoding.js";
import { type FirstLook, invalid, MOST_STREAMED, refuseOver } from "./source.js";

/** Even a reader leaves files beside a database that has a log, and needs the right to. So a private copy is read. */
export function* withSqliteCopy<Item>(
  path: string,
  read: (db: Database.Database) => Iterable<Item>,
): Generator<Item> {
  const folder = mkdtempSync(join(tmpdir(), "stilltrue-import-"));
  let db: Database.Database | undefined;
  try {
    for (const ending of ["", "-wal", "-journal"].filter((ending) => existsSync(path + ending)))
      copyFileSync(path + ending, join(folder, `copy${ending}`));
    db = openDatabase(join(folder, "copy"));
    yield* read(db);
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    throw invalid(`${path} cannot be read as SQLite: ${error.message}.`);
  } finally {
    db?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

const HEAD_BYTES = 64 * 1024;

function headOf(path: string): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(HEAD_BYTES);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** A virtual table may need an extension to tell its columns, and no format has one. */
const COLUMNS = `SELECT lower(t.name), json_group_array(lower(c.name)) FROM sqlite_schema t, pragma_table_info(t.name) c
  WHERE t.type = 'table' AND t.rootpage > 0 GROUP BY t.name`;

function tablesOf(path: string): FirstLook["tables"] {
  const rows = withSqliteCopy(path, (db) => db.prepare<[], [string, string]>(COLUMNS).raw().all());
  return Object.fromEntries([...rows].map(([table, columns]) => [table, JSON.parse(columns)]));
}

export function lookAt(given: string): FirstLook {
  const stats = statSync(given, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new StilltrueError("not-found", `${given} is not a file or a folder. Check the path.`);
  const look = { path: realpathSync(given), head: "", tables: {} };
  if (stats.isDirectory()) return { ...look, kind: "folder" };
  refuseOver(MOST_STREAMED, given);
  const bytes = headOf(given);
  if (bytes.toString("latin1", 0, 16) === "SQLite format 3\0")
    return { ...look, kind: "sqlite", tables: tablesOf(look.path) };
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) return { ...look, kind: "gzip" };
  return { ...look, kind: "text", head: decodeText(bytes), isLegacy: !encodingOf(bytes).startsWith("utf") };
}
