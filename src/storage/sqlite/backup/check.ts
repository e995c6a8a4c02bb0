import { accessSync, constants, statSync } from "node:fs";
import Database from "better-sqlite3";
import { hasCode } from "../../../util/errors.js";
import { sizeOf } from "../../../util/paths.js";
import { badBackup, explainUnread } from "../../bad-backup.js";
import { isCurrent, MIGRATIONS, migrate } from "../migrations.js";
import { SMALLEST_DATABASE } from "../private-file.js";
import { DAMAGE, look } from "./look.js";

const COLUMNS = `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
  WHERE t.type = 'table'`;

/** A store that has lost a table passes SQLite's own check. */
function lacksParts(db: Database.Database): boolean {
  const format = Number(db.prepare("SELECT max(format) FROM stilltrue_migration").pluck().get());
  const model = new Database(":memory:");
  try {
    migrate(model, MIGRATIONS.slice(0, format));
    const present = new Set(db.prepare(COLUMNS).pluck().all());
    const wanted = model.prepare(COLUMNS).pluck().all();
    return wanted.some((column) => !present.has(column));
  } finally {
    model.close();
  }
}

function isDamaged(db: Database.Database): boolean {
  // A row that breaks a constraint is for doctor to mend, and no reason to go without a backup.
  db.pragma("ignore_check_constraints = ON");
  return db.pragma("integrity_check(1)", { simple: true }) !== "ok" || lacksParts(db);
}

function explain(error: unknown, path: string): unknown {
  if (hasCode(error, /^not-a-store/)) return badBackup(path, "is another program's database");
  if (hasCode(error, /^SQLITE_NOTADB/)) return badBackup(path, "is not a database");
  if (hasCode(error, DAMAGE) || hasCode(error, /^SQLITE_ERROR/))
    return badBackup(path, "is damaged or cut short");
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
export const countCopy = (path: string): number => examine(path, false);

/** The same, after reading every page and comparing each index with its table. */
export const checkCopy = (path: string): number => examine(path, true);
