import Database from "better-sqlite3";
import { toSqlTime } from "../../sql/rows.js";
import { readThrough } from "../../sqlite/backup/look.js";
import { migrate } from "../../sqlite/migrations.js";
import type { Reader } from "../../storage.js";
import type { Work } from "../../work.js";
import { type Batch, batchesIn, rowsOf } from "./rows.js";

const RECORDS = ["erasure", "fingerprint", "upkeep", "token"];
const MEMORIES = ["memory", "event"];

function blankStore(): Database.Database {
  const db = new Database(":memory:");
  migrate(db);
  db.exec("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA temp_store = MEMORY");
  const triggers = db.prepare(
    "SELECT name FROM sqlite_schema WHERE type = 'trigger' OR name = 'one_holder_per_key'",
  );
  for (const name of triggers.pluck().all())
    db.exec(`DROP TRIGGER IF EXISTS ${name}; DROP INDEX IF EXISTS ${name}`);
  return db;
}

function insert(db: Database.Database, batch: Batch): void {
  const known = db.prepare("SELECT name FROM pragma_table_info(?)").pluck().all(batch.table);
  const columns = batch.columns.filter((column) => known.includes(column));
  const times = columns.map((column) => /(?:^|_)at$/.test(column));
  const statement = db.prepare(
    `INSERT INTO ${batch.table} ("${columns.join('", "')}") VALUES (${columns.map(() => "?")})`,
  );
  for (const row of rowsOf(batch)) {
    const values = columns.map((column) => row[column]);
    statement.run(values.map((value, at) => (value && times[at] ? toSqlTime(instantOf(value)) : value)));
  }
}

/** PostgreSQL leaves the minutes out of a whole offset. */
const instantOf = (time: string) => Date.parse(time.replace(" ", "T").replace(/[+-]\d\d$/, "$&:00"));

/**
 * As `Storage.read`, without the search indexes. The rows go into a SQLite database in memory, which has the same
 * tables. On a server they would reach its log and its replicas, with whatever has been erased since.
 */
export async function readDump<Result>(
  path: string,
  work: (db: Reader) => Work<Result>,
  withMemories: boolean,
): Promise<Result> {
  const db = blankStore();
  try {
    for await (const batch of batchesIn(path, [...RECORDS, ...(withMemories ? MEMORIES : [])]))
      db.transaction(insert)(db, batch);
    return readThrough(db, work);
  } finally {
    db.close();
  }
}
