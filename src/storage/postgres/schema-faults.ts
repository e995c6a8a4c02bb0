import type { ClientBase } from "pg";
import type { PostgresAddress } from "../database-url.js";
import { faultsAmong, hasLostData, type Part, type SchemaFault } from "../inspection.js";
import { DriverFailure, fromDriver } from "./failures.js";
import { MIGRATIONS, survey } from "./migrations.js";
import { VECTOR_SCHEMA } from "./schema.js";
import { withSession } from "./session.js";
import { migrateTemporary, patientSettings } from "./temporary.js";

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

export interface Layout {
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
