import type { ClientBase, PoolClient } from "pg";
import {
  faultsAmong,
  hasLostData,
  type InspectedRow,
  type Inspection,
  type Part,
  type Repairs,
  type SchemaFault,
} from "../inspection.js";
import type { PostgresAddress } from "../location.js";
import { lacks, ORPHANED_RECORDS, type Orphans, sharedInspection } from "../sql/inspection.js";
import { fromRow, type MemoryRow } from "../sql/rows.js";
import { asSql, finish } from "./dialect.js";
import { DriverFailure, fromDriver } from "./failures.js";
import { MIGRATIONS, survey } from "./migrations.js";
import { VECTOR_SCHEMA } from "./schema.js";
import { withSession } from "./session.js";
import { inSnapshot, migrateTemporary, patientSettings } from "./transactions.js";

const LOCK_TIMEOUT = 5000;

/**
 * Of the schema that is first on the search path. All but tables and columns are defined by what makes them anew.
 * A foreign key is added unchecked, since the rows that break it are mended later.
 */
const PARTS = `
WITH here AS (SELECT oid, nspname FROM pg_namespace WHERE nspname = current_schema()),
own AS (SELECT c.* FROM pg_class c, here WHERE relnamespace = here.oid),
part (place, type, name, definition) AS (
  SELECT 0, 'table', relname::text, '' FROM own WHERE relkind = 'r'
  UNION ALL SELECT 0, 'column', relname || '.' || attname, format_type(atttypid, atttypmod)
    FROM own JOIN pg_attribute ON attrelid = own.oid WHERE relkind = 'r' AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT CASE contype WHEN 'f' THEN 2 ELSE 1 END, 'constraint', relname || '.' || conname,
    format('ALTER TABLE %I DROP CONSTRAINT IF EXISTS %I, ADD CONSTRAINT %2$I %s %s', relname, conname,
      replace(pg_get_constraintdef(k.oid), ' NOT VALID', ''), CASE contype WHEN 'f' THEN 'NOT VALID' END)
    FROM own JOIN pg_constraint k ON conrelid = own.oid WHERE contype IN ('p', 'u', 'f', 'c')
  UNION ALL SELECT 3, 'index', relname, format('DROP INDEX IF EXISTS %I; %s', relname, pg_get_indexdef(own.oid))
    FROM own JOIN pg_index ON indexrelid = own.oid
    WHERE indisvalid AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = own.oid AND contype <> 'f')
  UNION ALL SELECT 4, 'function', proname, format(
      'CREATE OR REPLACE FUNCTION %I() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS %L', proname, prosrc)
    FROM pg_proc, here WHERE pronamespace = here.oid
  UNION ALL SELECT 5, 'trigger', relname || '.' || tgname,
    format('DROP TRIGGER IF EXISTS %I ON %I; %s', tgname, relname, pg_get_triggerdef(t.oid))
    FROM own JOIN pg_trigger t ON tgrelid = own.oid WHERE NOT tgisinternal AND tgenabled <> 'D'
  UNION ALL SELECT 6, 'view', relname, format('DROP VIEW IF EXISTS %I; CREATE VIEW %1$I AS %s', relname, pg_get_viewdef(own.oid))
    FROM own WHERE relkind = 'v'
)
SELECT type, name, regexp_replace(definition, '(ON|FUNCTION) "?(pg_temp|' || nspname || ')"?[.]', '\\1 ', 'g') AS definition
FROM part, here ORDER BY place`;

interface Layout {
  schema: string;
  format: number;
  vectorSchema: string | undefined;
}

/**
 * Compares a store with what the migrations make, so that no second description of the schema has to be kept.
 * Gives nothing where no temporary table can be made, as on a replica. Must be called outside a transaction.
 */
export async function schemaFaults(
  client: ClientBase,
  { schema, format, vectorSchema }: Layout,
): Promise<SchemaFault[] | undefined> {
  const run = (text: string) => fromDriver(client.query<Part>(text));
  try {
    await run(`BEGIN; ${patientSettings([`"${schema}"`, vectorSchema], LOCK_TIMEOUT)}`);
    const present = (await run(PARTS)).rows;
    await run(patientSettings(["pg_temp", vectorSchema], LOCK_TIMEOUT));
    await migrateTemporary(client, [
      ...MIGRATIONS.slice(0, format),
      ...(vectorSchema ? [VECTOR_SCHEMA] : []),
    ]);
    const expected = (await run(PARTS)).rows;
    await run("ROLLBACK");
    return faultsAmong(expected, present);
  } catch (error) {
    if (!(error instanceof DriverFailure && /^(?:42501|25006|0A000)$/.test(error.state ?? ""))) throw error;
    await run("ROLLBACK");
    return undefined;
  }
}

/** A store that has lost a column can still be dumped, and would push the good backups out. */
export function isDamaged(address: PostgresAddress): Promise<boolean> {
  return withSession(address, async (client) => {
    const layout = { ...(await survey(client, address)), schema: address.schema };
    return hasLostData((await schemaFaults(client, layout)) ?? []);
  });
}

/** What bears on a store, of the server that holds it. */
export interface ServerFacts {
  version: number;
  /** Of the store's tables, with their indexes. */
  bytes: number;
  hasVectors: boolean;
  isReadOnly: boolean;
  /** Tables that this user may not both read and change. */
  closedTables: string[];
  /** Comparing the schema takes the same right as restoring does. */
  hasTemporaryTables: boolean;
  /** Those that are off, of the settings that let a commit outlast a crash. */
  unsafeSettings: string[];
  /** Those by which the server logs the values of statements that succeed. */
  loggingSettings: string[];
}

const FACTS = `
WITH own AS (SELECT c.oid, relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1 AND relkind = 'r')
SELECT current_setting('server_version_num')::integer / 10000 AS version,
  (SELECT sum(pg_total_relation_size(oid)) FROM own) AS bytes,
  current_setting('transaction_read_only') = 'on' AS "isReadOnly",
  ARRAY(SELECT DISTINCT relname FROM own, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) privilege
    WHERE NOT has_table_privilege(oid, privilege) ORDER BY 1) AS "closedTables",
  ARRAY(SELECT name FROM pg_settings
    WHERE name IN ('fsync', 'full_page_writes', 'synchronous_commit') AND setting = 'off') AS "unsafeSettings",
  ARRAY(SELECT name FROM pg_settings WHERE current_setting('log_parameter_max_length') <> '0' AND (
    name = 'log_statement' AND setting IN ('mod', 'all') OR name = 'log_min_duration_statement' AND setting <> '-1'
  )) AS "loggingSettings"`;

const PAGE = `
SELECT *,
  EXISTS (SELECT FROM indexed_scope WHERE scope = m.scope) AND EXISTS (SELECT FROM term_index WHERE seq = m.seq) AS has_entry,
  ARRAY(SELECT DISTINCT reason FROM event WHERE memory_seq = m.seq AND reason <> '') AS reasons
FROM memory m WHERE seq > ? ORDER BY seq LIMIT 500`;

type PageRow = MemoryRow & { text_hash: number | null; has_entry: boolean; reasons: string[] };

function toInspected(row: PageRow): InspectedRow {
  return { record: fromRow(row), textHash: row.text_hash, hasEntry: row.has_entry, reasons: row.reasons };
}

/** Foreign keys guard these, unless they were dropped or switched off for a while. */
function orphanedRows(hasVectors: boolean): Orphans[] {
  return [
    ...ORPHANED_RECORDS,
    { table: "term_index", where: lacks("memory", "parent.seq = term_index.seq") },
    ...(hasVectors ? [{ table: "embedding", where: lacks("memory", "parent.seq = memory_seq") }] : []),
  ];
}

const ORPHANED_ENTRIES = [
  { table: "term_index", where: "seq IN (SELECT seq FROM memory WHERE text_hash IS NULL)" },
];

/** Looks at one moment of a store. Gives nothing if there is none, and fails as opening does for a foreign one. */
export function inspectPostgres<Result>(
  address: PostgresAddress,
  lockTimeout: number,
  examine: (inspection: Inspection, server: ServerFacts) => Promise<Result>,
): Promise<Result | undefined> {
  const { schema } = address;
  return withSession(address, async (client) => {
    const { format, vectorSchema } = await survey(client, address);
    if (format === 0) return undefined;
    const faults = await schemaFaults(client, { schema, format, vectorSchema });
    const hasVectors = vectorSchema !== undefined;
    const [facts] = (await fromDriver(client.query(FACTS, [schema]))).rows;
    const server = { ...facts, hasVectors, hasTemporaryTables: !!faults };
    const sql = asSql(client);
    const orphans = { rows: orphanedRows(hasVectors), entries: ORPHANED_ENTRIES };
    const inspection: Inspection = {
      ...sharedInspection(sql, (question) => finish(question()), orphans),
      // The server checks each page that it reads, so damage shows as the failure of another query. pg_amcheck reads them all.
      damage: async () => [],
      wrongJournalMode: async () => undefined,
      schemaFaults: async () => faults ?? [],
      page: async (after) => (await finish(sql.rows<PageRow>(PAGE, [after]))).map(toInspected),
    };
    return inSnapshot(client, schema, lockTimeout, () => examine(inspection, server));
  });
}

export function repairPostgres(address: PostgresAddress, lockTimeout: number): Repairs {
  const step = (client: PoolClient, text: string) =>
    fromDriver(
      // The turn tells writers that this is worth their wait.
      client.query(`BEGIN; ${patientSettings([`"${address.schema}"`], lockTimeout)};
        LOCK write_turn IN EXCLUSIVE MODE; ${text}; COMMIT`),
    );
  return {
    rebuild: (faults) =>
      withSession(address, async (client) => {
        for (const { definition } of faults) await step(client, definition);
      }),
    deleteOrphanedRows: () =>
      withSession(address, async (client) => {
        const { vectorSchema } = await survey(client, address);
        for (const { table, where } of orphanedRows(vectorSchema !== undefined))
          await step(client, `DELETE FROM ${table} WHERE ${where}`);
      }),
    close: async () => {},
  };
}
