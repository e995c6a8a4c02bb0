import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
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

/** In these the driver checks the server's certificate and name, and libpq does so only in the last. */
const CHECKED_MODES = ["prefer", "require", "verify-ca", "verify-full"];

/** libpq trusts no authority of its own accord. */
function authoritiesOfNode(): string {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  return [...rootCertificates, ...(extra && existsSync(extra) ? [readFileSync(extra, "utf8")] : [])].join(
    "\n",
  );
}

/** Has libpq trust the server just when the driver does. `scratch` names a file that it may write. */
function forLibpq(
  { connectionString }: PostgresAddress,
  scratch: string,
): { url: string; env: NodeJS.ProcessEnv } {
  const url = new URL(withoutPassword(connectionString));
  const impliesTls = /[?&]ssl(?:=true|=1|rootcert=|cert=)/.test(url.search);
  const mode = url.searchParams.get("sslmode") ?? (impliesTls ? "verify-full" : process.env.PGSSLMODE);
  const isAsLibpq = url.searchParams.get("uselibpqcompat") === "true";
  const isChecked = mode === "verify-full" || (!isAsLibpq && CHECKED_MODES.includes(mode ?? ""));
  dropParameters(url, [...FOR_THE_DRIVER_ONLY, "ssl", "sslmode"]);
  if (!isChecked) return { url: url.href, env: { PGSSLMODE: mode === "no-verify" ? "require" : mode } };
  // The URL's own sslrootcert comes before this.
  writeFileSync(scratch, authoritiesOfNode());
  return { url: url.href, env: { PGSSLMODE: "verify-full", PGSSLROOTCERT: scratch } };
}

/** One moment of the store's schema, in pg_dump's custom format. Writers carry on. `file` lies on a workbench. */
export async function dumpStore(address: PostgresAddress, file: string): Promise<void> {
  const { schema, password, location } = address;
  writeFileSync(file, "", { mode: 0o600 });
  const libpq = forLibpq(address, `${file}.pem`);
  const args = [
    `--dbname=${libpq.url}`,
    `--schema="${schema}"`,
    `--file=${file}`,
    "--format=custom",
    "--encoding=UTF8",
    "--lock-wait-timeout=30s",
    "--no-privileges",
    "--no-password",
  ];
  // Every user of the machine can read a command line, but only its owner a process's environment.
  const env = {
    ...libpq.env,
    PGTZ: "UTC",
    PGCONNECT_TIMEOUT: "10",
    ...(password && { PGPASSWORD: password }),
  };
  await run("pg_dump", args, env).catch((error: unknown) => {
    if (!(error instanceof ToolFailure)) throw error;
    const code = /No space left|quota exceeded|File too large/.test(error.message) ? "disk-full" : "storage";
    throw new StilltrueError(code, `pg_dump made no copy of ${location}: ${error.message}.`);
  });
}
