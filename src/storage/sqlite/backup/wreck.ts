import { appendFileSync, copyFileSync, existsSync, openSync, readSync, renameSync, statSync } from "node:fs";
import { StilltrueError } from "../../../model/errors.js";
import { hasCode } from "../../../util/errors.js";
import { showPath, sizeOf } from "../../../util/paths.js";
import { explainFailure, isNoFile } from "../failures.js";
import { isCurrent } from "../migrations.js";
import { preparePrivateFile, SMALLEST_DATABASE } from "../private-file.js";
import { flush, publish } from "./copy.js";
import { DAMAGE, look } from "./look.js";

const CHUNK = 1024 * 1024;

/** False if it is missing, or too damaged for SQLite. Refuses a sound database that is not ours to replace. */
export function canBeOpened(path: string): boolean {
  try {
    const file = statSync(path, { throwIfNoEntry: false });
    if (file && !file.isFile()) throw new StilltrueError("not-a-store", isNoFile(showPath(path)));
    // SQLite deletes the log of an empty file.
    if (sizeOf(path) < SMALLEST_DATABASE) return false;
    look(path, isCurrent);
    return true;
  } catch (error) {
    if (hasCode(error, DAMAGE) || hasCode(error, /^SQLITE_ERROR/)) return false;
    throw explainFailure(error, path);
  }
}

/** Keeps a damaged store byte for byte, with its log, while its write lock is held. */
export function copyWreck(path: string, scratch: string, kept: string): void {
  // Never closed, since that would drop all of this process's locks on the store.
  const descriptor = openSync(path, "r");
  const chunk = Buffer.alloc(CHUNK);
  preparePrivateFile(scratch);
  for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
    appendFileSync(scratch, chunk.subarray(0, size));
  publish(scratch, kept);
  if (sizeOf(`${path}-wal`) === 0) return;
  copyFileSync(`${path}-wal`, `${kept}-wal`);
  flush(`${kept}-wal`);
}

/** Puts a copy where no store can be opened. Gives whether there were bytes to move to `kept`. */
export function replaceWreck(copy: string, path: string, kept: string): boolean {
  flush(copy);
  const remains = ["-wal", "-journal", ""].filter((suffix) => sizeOf(path + suffix) > 0);
  for (const suffix of remains) renameSync(path + suffix, kept + suffix);
  publish(copy, path);
  // A log alone would not be listed.
  if (remains.length > 0 && !existsSync(kept)) preparePrivateFile(kept);
  return remains.length > 0;
}
