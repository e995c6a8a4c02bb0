import { closeSync, fsyncSync, openSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { hasCode } from "../../../util/errors.js";
import type { Storage } from "../../storage.js";
import { explainFailure } from "../failures.js";
import { preparePrivateFile } from "../private-file.js";
import { openSqlite } from "../storage.js";
import { look } from "./look.js";

const SIDE_FILES = ["-wal", "-shm", "-journal"];

/** One state of a database, without its free pages. It only reads, so writers carry on. */
export function snapshot(source: string, copy: string): void {
  try {
    preparePrivateFile(copy);
    look(source, (db) => db.prepare("VACUUM INTO ?").run(copy));
  } catch (error) {
    const isOfSource = hasCode(error, /^SQLITE_(CORRUPT|NOTADB|BUSY|IOERR_READ|CANTOPEN)/);
    throw explainFailure(error, isOfSource ? source : dirname(dirname(copy)));
  }
}

function runOn(copy: string, sql: string, ...values: string[]): void {
  const db = new Database(copy);
  try {
    db.prepare(sql).run(values);
  } finally {
    db.close();
  }
}

/** Opens a private copy as a store, which migrates it, and leaves it as one plain file again. */
export async function editCopy<Result>(
  copy: string,
  edit: (storage: Storage) => Promise<Result>,
): Promise<Result> {
  const storage = await openSqlite(copy, 0);
  const result = await edit(storage).finally(() => storage.close());
  runOn(copy, "PRAGMA journal_mode = DELETE");
  return result;
}

/** For a copy that is to go into a store whose log still holds the bytes of these erasures. */
export function markUnscrubbed(copy: string, erasures: readonly string[]): void {
  const sql = "UPDATE erasure SET scrubbed = 0 WHERE id IN (SELECT value FROM json_each(?))";
  runOn(copy, sql, JSON.stringify(erasures));
}

/** Never for an open database's main file, since closing any descriptor of it drops this process's locks. */
export function flush(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Not every file system can flush a folder.
    if (!hasCode(error, /^(EINVAL|EPERM|ENOTSUP)$/)) throw error;
  } finally {
    closeSync(descriptor);
  }
}

function removeSideFiles(path: string): void {
  for (const suffix of SIDE_FILES) rmSync(path + suffix, { force: true });
}

/** Gives a finished file its name. After a crash, that name has all of it or what it had before. */
export function publish(file: string, path: string): void {
  flush(file);
  // SQLite would apply the log of the file that had this name.
  removeSideFiles(path);
  renameSync(file, path);
  flush(dirname(path));
}

export function removeCopy(path: string): void {
  rmSync(path, { force: true });
  removeSideFiles(path);
}
