import { readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { hasCode } from "../../util/errors.js";
import { preparePrivateFile } from "./connect.js";
import { openDatabase } from "./driver.js";
import { isBusy } from "./failures.js";

const LOCK = "lock";
const ATTEMPTS = 5;

/** A private folder for files that are not finished, which one process holds at a time. */
export interface ScratchFolder {
  file(name: string): string;
  /** Deletes the folder with all that is left in it. */
  release(): void;
}

function clear(folder: string): void {
  for (const name of readdirSync(folder)) if (name !== LOCK) rmSync(join(folder, name), { force: true });
}

/** The system ends a file lock with its process, whereas a process id may be another's by now. */
function lock(path: string): Database.Database {
  preparePrivateFile(path);
  const { ino } = statSync(path);
  const db = openDatabase(path, { timeout: 0, fileMustExist: true });
  try {
    db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    if (statSync(path).ino !== ino) throw new Database.SqliteError("It has a new holder.", "SQLITE_BUSY");
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

function release(folder: string, held: Database.Database): void {
  try {
    clear(folder);
    rmSync(join(folder, LOCK));
    rmdirSync(folder);
  } catch (error) {
    // Once the lock is gone, the folder may be the next holder's.
    if (!hasCode(error, /^(ENOTEMPTY|ENOENT)$/)) throw error;
  } finally {
    held.close();
  }
}

/** Makes the folder, or empties one that a dead process left. Gives nothing while a living one holds it. */
export function claimScratchFolder(folder: string): ScratchFolder | undefined {
  for (let attempt = 1; ; attempt++) {
    try {
      const held = lock(join(folder, LOCK));
      clear(folder);
      return { file: (name) => join(folder, name), release: () => release(folder, held) };
    } catch (error) {
      if (isBusy(error)) return undefined;
      // Its last holder may have deleted it between two of these steps.
      const isGone = error instanceof TypeError || hasCode(error, /^(ENOENT|SQLITE_CANTOPEN|SQLITE_IOERR)/);
      if (!isGone || attempt === ATTEMPTS) throw error;
    }
  }
}
