import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import type Database from "better-sqlite3";
import { hasCode } from "../../util/errors.js";
import { sizeOf } from "../../util/files.js";
import { badBackup, explainUnread, hasLostData } from "../inspection.js";
import { createReader } from "../sql/reader.js";
import type { Reader, Storage } from "../storage.js";
import type { Work } from "../work.js";
import {
  closing,
  formatOf,
  isCurrent,
  loggedFormat,
  migrate,
  preparePrivateFile,
  SMALLEST_DATABASE,
} from "./connect.js";
import { openDatabase } from "./driver.js";
import { explainFailure } from "./failures.js";
import { asIndexes } from "./indexes.js";
import { schemaFaultsIn } from "./inspection.js";
import { MIGRATIONS } from "./migrations.js";
import { asSql, finish, Statements } from "./statements.js";
import { openSqlite } from "./storage.js";
import { TermIndex } from "./term-index.js";
import { VectorIndex } from "./vector-index.js";

const NO_ROOM_FOR_A_LOG = /^SQLITE_(READONLY|CANTOPEN|FULL|IOERR_SHM)/;
export const DAMAGE = /^SQLITE_(CORRUPT|NOTADB|ERROR)/;

/** SQLite reads a database in WAL mode only if it can make a log beside it. Bytes 18 and 19 name the mode. */
const inMemory = (bytes: Buffer) => openDatabase(bytes.fill(1, 18, 20));

function open(path: string): Database.Database {
  // On closing, a connection that may write folds an existing log into the file. One that may not leaves its own behind.
  const db = openDatabase(path, { fileMustExist: true, readonly: existsSync(`${path}-wal`) });
  try {
    db.pragma("schema_version");
    return db;
  } catch (error) {
    db.close();
    if (hasCode(error, NO_ROOM_FOR_A_LOG) && sizeOf(`${path}-wal`) === 0) return inMemory(readFileSync(path));
    throw error;
  }
}

/** Reads a database through a connection of its own, and leaves it and its folder as they were. */
export function look<Result>(path: string, read: (db: Database.Database) => Result): Result {
  return closing(open(path), (db) => read(db.exec("PRAGMA temp_store = MEMORY")));
}

export function readThrough<Result>(db: Database.Database, work: (db: Reader) => Work<Result>): Result {
  const sql = new Statements(db);
  const reader = createReader(asSql(sql), asIndexes(new TermIndex(sql), new VectorIndex(sql)));
  return db.transaction(() => finish(work(reader)))();
}

/** The reader knows only the current format, and looking changes no file. So an older one is migrated in memory. */
function readInAnyFormat<Result>(db: Database.Database, work: (db: Reader) => Work<Result>): Result {
  if (formatOf(db) >= MIGRATIONS.length) return readThrough(db, work);
  return closing(inMemory(db.serialize()), (copy) => {
    copy.exec("PRAGMA temp_store = MEMORY; PRAGMA ignore_check_constraints = ON");
    migrate(copy);
    return readThrough(copy, work);
  });
}

/** As `Storage.read`, for a store or a copy that is not open. */
export function readClosed<Result>(path: string, work: (db: Reader) => Work<Result>): Result {
  try {
    return look(path, (db) => readInAnyFormat(db, work));
  } catch (error) {
    throw explainFailure(error, path);
  }
}

function isDamaged(db: Database.Database): boolean {
  // A row that breaks a constraint is for doctor to mend, and no reason to go without a backup.
  db.pragma("ignore_check_constraints = ON");
  if (db.pragma("integrity_check(1)", { simple: true }) !== "ok") return true;
  // A store that has lost a table passes SQLite's own check.
  return hasLostData(schemaFaultsIn(db, loggedFormat(db)));
}

function explain(error: unknown, path: string): unknown {
  if (hasCode(error, /^not-a-store/)) return badBackup(path, "is another program's database");
  if (hasCode(error, /^SQLITE_NOTADB/)) return badBackup(path, "is not a database");
  if (hasCode(error, DAMAGE)) return badBackup(path, "is damaged or cut short");
  return explainUnread(error, path);
}

function examine(path: string, isThorough: boolean): number {
  try {
    accessSync(path, constants.R_OK);
    const file = statSync(path);
    if (!file.isFile() || file.size < SMALLEST_DATABASE) throw badBackup(path, "is not a database");
    return look(path, (db) => {
      isCurrent(db);
      const pageSize = Number(db.pragma("page_size", { simple: true }));
      // SQLite notices missing pages, but fills up a part of one with zeros.
      if (sizeOf(path) % pageSize !== 0) throw badBackup(path, "is cut short");
      if (isThorough && isDamaged(db)) throw badBackup(path, "is damaged");
      return Number(db.prepare("SELECT count(*) FROM memory").pluck().get());
    });
  } catch (error) {
    throw explain(error, path);
  }
}

/** The number of memories in a copy, in any status. Refuses one that is foreign, newer or cut short. */
export const countSqliteCopy = (path: string): number => examine(path, false);

/** The same, after reading every page and comparing each index with its table. */
export const checkSqliteCopy = (path: string): number => examine(path, true);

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

/** Opens a private copy as a store, which migrates it, and leaves it as one plain file again. */
export async function editCopy<Result>(
  copy: string,
  edit: (storage: Storage) => Promise<Result>,
): Promise<Result> {
  const storage = await openSqlite(copy, 0);
  const result = await edit(storage).finally(() => storage.close());
  closing(openDatabase(copy), (db) => db.pragma("journal_mode = DELETE"));
  return result;
}

/** For a copy that is to go into a store whose log still holds the bytes of these erasures. */
export function markUnscrubbed(copy: string, erasures: readonly string[]): void {
  const sql = "UPDATE erasure SET scrubbed = 0 WHERE id IN (SELECT value FROM json_each(?))";
  closing(openDatabase(copy), (db) => db.prepare(sql).run(JSON.stringify(erasures)));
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
  for (const suffix of ["-wal", "-shm", "-journal"]) rmSync(path + suffix, { force: true });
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
