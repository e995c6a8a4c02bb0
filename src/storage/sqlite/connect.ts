import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { MIGRATIONS, migrate, readFormat } from "./migrations.js";
import { BUSY_TIMEOUT } from "./retry.js";

/** SQLite gives its log and index files the mode of the main file, so that must be private from the start. */
function createPrivately(path: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so an existing file is never opened here.
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  }
  const file = statSync(path);
  if (file.isFile() && file.size === 0) chmodSync(path, 0o600);
}

/** Opening a store of the current format takes no write lock. */
export function connect(path: string): Database.Database {
  if (path !== ":memory:") createPrivately(path);
  const db = new Database(path, { timeout: BUSY_TIMEOUT });
  try {
    const format = readFormat(db);
    db.pragma("journal_mode = WAL");
    db.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
    if (format < MIGRATIONS.length) migrate(db);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
