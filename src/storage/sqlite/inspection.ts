import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type Database from "better-sqlite3";
import {
  faultsAmong,
  type InspectedRow,
  type Inspection,
  type Part,
  type Repairs,
  type SchemaFault,
} from "../inspection.js";
import { lacks, ORPHANED_RECORDS, sharedInspection } from "../sql/inspection.js";
import { fromRow, type MemoryRow } from "../sql/rows.js";
import { closeUntouched, closing, connectSqlite, formatOf, isCurrent } from "./connect.js";
import { openDatabase } from "./driver.js";
import { notAStore } from "./failures.js";
import { BUSY_TIMEOUT, retryWhileBusy, withSign } from "./locks.js";
import { MIGRATIONS } from "./migrations.js";
import { asSql, finish, Statements } from "./statements.js";
import { LENGTHS } from "./term-index.js";

/** Each foreign key but `superseded_by`. `REPLACE` and a changed id get round the triggers that guard them. */
const ORPHANED_ROWS = [
  ...ORPHANED_RECORDS,
  { table: "vector", key: "n", where: lacks("vector_space", "parent.id = space") },
];

/** What `sweepIndexes` takes out. */
const ORPHANED_ENTRIES = [
  {
    table: "term_index",
    where: lacks("memory", `parent.seq = term_index.rowid / ${LENGTHS} AND text_hash IS NOT NULL`),
  },
  { table: "vector", where: lacks("memory", "parent.seq = memory_seq") },
];

/** A dump and a later migration may word a table otherwise, so a table is known by its columns. */
const PARTS = `
SELECT type, name, iif(type = 'table', '', sql) AS definition FROM sqlite_schema WHERE sql IS NOT NULL
UNION ALL
SELECT 'column', owner.name || '.' || field.name, '' FROM sqlite_schema owner, pragma_table_info(owner.name) field
WHERE owner.type = 'table' AND owner.sql NOT LIKE 'CREATE VIRTUAL %'`;

/** Compares a store with what the migrations make, so that no second description of the schema has to be kept. */
export function schemaFaultsIn(db: Database.Database, format: number): SchemaFault[] {
  return closing(openDatabase(":memory:"), (blank) => {
    for (const migration of MIGRATIONS.slice(0, format)) blank.exec(migration);
    return faultsAmong(blank.prepare<[], Part>(PARTS).all(), db.prepare<[], Part>(PARTS).all());
  });
}

const STEP = 2000;

/** Changes nothing itself, but has the triggers put times and scopes in the form that is read back. */
const REGULARISE = `UPDATE OR IGNORE memory SET scope = scope, expires_at = expires_at
  WHERE seq IN (SELECT seq FROM memory WHERE seq > ? ORDER BY seq LIMIT ${STEP}) RETURNING seq`;

/** Opening puts the journal mode right. */
export async function repairSqlite(path: string, lockTimeout: number): Promise<Repairs> {
  const retrying = <Result>(work: () => Result) => retryWhileBusy(path, lockTimeout, work);
  const db = await retrying(() => connectSqlite(path));
  const sql = new Statements(db);

  async function step<Result>(work: () => Result): Promise<Result> {
    const result = await retrying(() => withSign(db, () => db.transaction(work).immediate()));
    await sleep(BUSY_TIMEOUT);
    return result;
  }

  return {
    async rebuild(faults) {
      for (const { type, name, definition } of faults)
        await step(() => db.exec(`DROP ${type} IF EXISTS ${name}; ${definition}`));
      if (!faults.some(({ type }) => type === "trigger")) return;
      for (let seqs = [Number.MIN_SAFE_INTEGER]; seqs.length > 0; )
        seqs = await step(() => sql.values<number>(REGULARISE, [Math.max(...seqs)]));
    },

    async deleteOrphanedRows() {
      for (const { table, key, where } of ORPHANED_ROWS) {
        // Finding them reads the whole table, so it is done once, and outside the lock.
        const orphans = await retrying(() =>
          sql.tuples<unknown[]>(`SELECT ${key} FROM ${table} WHERE ${where}`),
        );
        const remove = `DELETE FROM ${table} WHERE (${key}) = (${key.replace(/\w+/g, "?")}) AND (${where})`;
        for (let start = 0; start < orphans.length; start += STEP)
          await step(() => orphans.slice(start, start + STEP).map((orphan) => sql.run(remove, orphan)));
      }
    },

    close: async () => void db.close(),
  };
}

const PAGE = `
SELECT *,
  EXISTS (SELECT 1 FROM indexed_scope WHERE scope = m.scope) AND EXISTS (
    SELECT 1 FROM term_index WHERE rowid BETWEEN m.seq * ${LENGTHS} AND m.seq * ${LENGTHS} + ${LENGTHS - 1}
  ) AS has_entry,
  (SELECT json_group_array(DISTINCT reason || '') FROM event WHERE memory_seq = m.seq AND reason <> '') AS reasons
FROM memory m WHERE seq > ? ORDER BY seq LIMIT 500`;

function page(sql: Statements, after: number): InspectedRow[] {
  type Row = MemoryRow & { text_hash: number | null; has_entry: number; reasons: string };
  return sql.rows<Row>(PAGE, [after]).map((row) => ({
    record: fromRow(row),
    textHash: row.text_hash,
    hasEntry: row.has_entry === 1,
    reasons: JSON.parse(row.reasons),
  }));
}

/** A connection that is opened read-only would leave its log files behind. */
function connectToLook(path: string): Database.Database | undefined {
  // SQLite takes a file of one byte for an empty one.
  if (statSync(path).size === 1) throw notAStore(path);
  const db = openDatabase(path, { fileMustExist: true, timeout: BUSY_TIMEOUT });
  try {
    db.exec("PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
    if (isCurrent(db) || db.prepare("SELECT 1 FROM sqlite_schema").get()) return db;
  } catch (error) {
    closeUntouched(db);
    throw error;
  }
  closeUntouched(db);
  return undefined;
}

/** Gives nothing for an empty file, and fails as `openSqlite` does for one that is no store of this version. */
export async function inspectSqlite(
  path: string,
  lockTimeout: number,
): Promise<(Inspection & { close(): Promise<void> }) | undefined> {
  const ask = <Answer>(query: () => Answer) => retryWhileBusy(path, lockTimeout, query);
  const db = await ask(() => connectToLook(path));
  if (!db) return undefined;
  const sql = new Statements(db);
  const orphans = { rows: ORPHANED_ROWS, entries: ORPHANED_ENTRIES };

  return {
    ...sharedInspection(asSql(sql), (question) => ask(() => finish(question())), orphans),
    damage: () => ask(() => sql.values<string>("PRAGMA integrity_check(1)").filter((line) => line !== "ok")),
    wrongJournalMode: () =>
      ask(() => sql.values<string>("PRAGMA journal_mode").find((mode) => mode !== "wal")),
    // Looking migrates nothing, so an older store is held to its own format.
    schemaFaults: () => ask(() => schemaFaultsIn(db, formatOf(db))),
    page: (after) => ask(() => page(sql, after)),
    close: () => ask(() => closeUntouched(db)),
  };
}
