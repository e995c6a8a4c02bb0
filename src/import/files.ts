import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import Database from "better-sqlite3";
import { StilltrueError } from "../model/errors.js";
import { isInside, relativeTo } from "../util/paths.js";

const MEGABYTE = 1024 * 1024;

/** In megabytes: for a file that is read piece by piece, and for one that must be read whole. */
export const MOST_STREAMED = 4096;
export const MOST_WHOLE = 200;

export function refuseOver(megabytes: number, path: string): void {
  if (statSync(path).size <= megabytes * MEGABYTE) return;
  throw new StilltrueError("invalid", `${path} is over ${megabytes} MB, the limit for its format. Split it.`);
}

/** Relative inside the project, so that it names the same file in every worktree and after a move. */
export function placeOf(path: string, root: string): string {
  return isInside(root, path) ? relativeTo(root, path) : path.replaceAll(sep, "/");
}

export function readText(path: string): string {
  refuseOver(MOST_WHOLE, path);
  return new TextDecoder().decode(readFileSync(path));
}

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
    db = new Database(join(folder, "copy"));
    yield* read(db);
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    throw new StilltrueError("invalid", `${path} cannot be read as SQLite: ${error.message}.`);
  } finally {
    db?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
