import { writeFileSync } from "node:fs";
import { StilltrueError } from "../../../model/errors.js";
import { dropParameters, type PostgresAddress, withoutPassword } from "../../database-url.js";
import { run, ToolFailure } from "./tools.js";

/** libpq refuses a URL with one of these. */
const FOR_THE_DRIVER_ONLY = [
  "uselibpqcompat",
  "statement_timeout",
  "query_timeout",
  "lock_timeout",
  "idle_in_transaction_session_timeout",
];

function forLibpq({ connectionString }: PostgresAddress): string {
  const url = new URL(withoutPassword(connectionString));
  dropParameters(url, FOR_THE_DRIVER_ONLY);
  return url.href.replace("sslmode=no-verify", "sslmode=require");
}

/** One moment of the store's schema, in pg_dump's custom format. Writers carry on. */
export async function dumpStore(address: PostgresAddress, file: string): Promise<void> {
  const { schema, password, location } = address;
  writeFileSync(file, "", { mode: 0o600 });
  const args = [
    `--dbname=${forLibpq(address)}`,
    `--schema="${schema}"`,
    `--file=${file}`,
    "--format=custom",
    "--encoding=UTF8",
    "--lock-wait-timeout=30s",
    "--no-privileges",
    "--no-password",
  ];
  // Every user of the machine can read a command line, but only its owner a process's environment.
  const env = { PGTZ: "UTC", PGCONNECT_TIMEOUT: "10", ...(password && { PGPASSWORD: password }) };
  await run("pg_dump", args, env).catch((error: unknown) => {
    if (!(error instanceof ToolFailure)) throw error;
    const code = /No space left|quota exceeded|File too large/.test(error.message) ? "disk-full" : "storage";
    throw new StilltrueError(code, `pg_dump made no copy of ${location}: ${error.message}.`);
  });
}
