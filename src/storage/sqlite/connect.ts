import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type Database from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { showPath } from "../../util/files.js";
import { refuseNewerFormat } from "../storage.js";
import { openDatabase } from "./driver.js";
import { noBinding, notAFile, notAStore } from "./failures.js";
import { BUSY_TIMEOUT, withSign } from "./locks.js";
import { MIGRATIONS } from "./migrations.js";

export const SMALLEST_DATABASE = 512;

/** One level at a time, since a umask can take away even the owner's right to make the next. */
function createFolder(path: string): void {
  if (existsSync(path) || path === dirname(path)) return;
  createFolder(dirname(path));
  if (mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined) chmodSync(path, 0o700);
}

/** SQLite gives its log and index files the mode of the main file, so that must be private from the start. */
export function preparePrivateFile(path: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so an existing file is never opened here.
  if (!existsSync(path)) {
    createFolder(dirname(resolve(path)));
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  }
  const file = statSync(path);
  if (!file.isFile()) throw notAFile(path);
  if (file.size === 0) chmodSync(path, 0o600);
  // SQLite takes a file of one byte for an empty one, and would write over it.
  else if (file.size < SMALLEST_DATABASE) throw notAStore(path);
}

/** "STRU", in the file's header. */
const APPLICATION_ID = 0x53545255;

/** Closes a connection once `use` is done with it. */
export function closing<Result>(db: Database.Database, use: (db: Database.Database) => Result): Result {
  try {
    return use(db);
  } finally {
    db.close();
  }
}

export function loggedFormat(db: Database.Database): number {
  return Number(db.prepare("SELECT max(format) FROM stilltrue_migration").pluck().get());
}

/** A store that was loaded from a `.dump` has no format in its header until it is opened. */
export function formatOf(db: Database.Database): number {
  return Number(db.pragma("user_version", { simple: true })) || loggedFormat(db);
}

/** Only reads, so that a file which is not ours to change stays as it is. */
function readFormat(db: Database.Database, known: number): { format: number; stamped: boolean } {
  const { owner, stamp, objects, hasLog } = db
    .prepare(
      `SELECT application_id AS owner, user_version AS stamp, (SELECT count(*) FROM sqlite_schema) AS objects,
         EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'stilltrue_migration') AS hasLog
       FROM pragma_application_id, pragma_user_version`,
    )
    .get() as { owner: number; stamp: number; objects: number; hasLog: number };
  if (owner === 0 && stamp === 0 && objects === 0) return { format: 0, stamped: false };
  const stamped = owner === APPLICATION_ID && stamp > 0;
  if (!stamped && !hasLog) {
    throw new StilltrueError(
      "not-a-store",
      `${showPath(db.name)} is another program's database. Name a different file.`,
    );
  }
  // `.dump` leaves the header out, so a store that was loaded from one has only its log of migrations.
  const format = stamped ? stamp : loggedFormat(db);
  refuseNewerFormat(showPath(db.name), format, known);
  return { format, stamped };
}

/** Refuses a file that no migration could make current. */
export function isCurrent(db: Database.Database): boolean {
  const { format, stamped } = readFormat(db, MIGRATIONS.length);
  return stamped && format === MIGRATIONS.length;
}

export function migrate(db: Database.Database, migrations = MIGRATIONS): void {
  // With foreign keys on, a migration that rebuilds a table would delete every row that refers to it.
  db.pragma("foreign_keys = OFF");
  try {
    db.transaction(() => {
      // Read again under the write lock: another process may have done the work meanwhile.
      let { format } = readFormat(db, migrations.length);
      db.exec("CREATE TABLE IF NOT EXISTS stilltrue_migration (format INTEGER PRIMARY KEY)");
      for (const migration of migrations.slice(format)) {
        db.exec(migration);
        db.exec(`INSERT INTO stilltrue_migration VALUES (${++format})`);
      }
      db.pragma(`application_id = ${APPLICATION_ID}`);
      db.pragma(`user_version = ${format}`);
    }).immediate();
  } finally {
    db.pragma("foreign_keys = ON");
  }
}

/** The last connection to close copies the log into the file, unless it is read-only. So one of those closes last. */
export function closeUntouched(db: Database.Database): void {
  let reader: Database.Database | undefined;
  try {
    if (statSync(`${db.name}-wal`, { throwIfNoEntry: false })?.size) {
      reader = openDatabase(db.name, { readonly: true });
      reader.pragma("user_version");
    }
  } finally {
    db.close();
    reader?.close();
  }
}

/** The driver loads its native part only with the first connection. */
export function requireBinding(): void {
  try {
    openDatabase(":memory:").close();
  } catch (cause) {
    throw cause instanceof StilltrueError ? cause : noBinding(cause);
  }
}

/** Opening a store of the current format takes no write lock. */
export function connectSqlite(path: string): Database.Database {
  // Or an empty file would be left behind.
  if (!existsSync(path)) requireBinding();
  if (path !== ":memory:") preparePrivateFile(path);
  const db = openDatabase(path, { timeout: BUSY_TIMEOUT });
  try {
    const current = isCurrent(db);
    db.pragma("journal_mode = WAL");
    db.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
    // Statement journals hold memories' text, which must not reach a temporary folder.
    db.pragma("temp_store = MEMORY");
    // A write touches some twenty pages, so the usual thousand would copy the log back every fifty writes.
    db.pragma("wal_autocheckpoint = 4000");
    if (!current) withSign(db, () => migrate(db));
    return db;
  } catch (error) {
    if (error instanceof StilltrueError) closeUntouched(db);
    else db.close();
    throw error;
  }
}
