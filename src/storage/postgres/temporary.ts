import type { ClientBase } from "pg";
import { fromDriver } from "./failures.js";
import { settingsOf } from "./transactions.js";

/** The settings under which the shared SQL reads a store in these quoted schemas, with no limit on time. */
export function patientSettings(schemas: readonly (string | undefined)[], lockTimeout: number): string {
  return `${settingsOf({ schemas: schemas.filter(Boolean).join(", ") }, lockTimeout)};
    SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`;
}

/** Runs migrations where `pg_temp` is first on the search path. Such tables are in no log, replica or dump. */
export async function migrateTemporary(client: ClientBase, migrations: readonly string[]): Promise<void> {
  // A temporary function is found only by its full name.
  for (const migration of migrations)
    await fromDriver(client.query(migration.replaceAll("EXECUTE FUNCTION ", "$&pg_temp.")));
}
