import { unescape as decode } from "node:querystring";
import { StilltrueError } from "../model/errors.js";

/** What `db` names, if it is a URL. This file loads no driver. */
export interface PostgresAddress {
  /** As the driver takes it. */
  connectionString: string;
  password: string | undefined;
  schema: string;
  /** The most that one open store holds. */
  connections: number;
  /** Without its password or other settings, and so fit to show. */
  location: string;
}

const DEFAULT_SCHEMA = "stilltrue";
const DEFAULT_CONNECTIONS = 10;

/** Also a mistyped one, or its password would become a folder's name. */
export function isDatabaseUrl(db: string): boolean {
  return /^postgres(?:ql)?:|\w\w:\/\//i.test(db);
}

/** Setting searchParams would write a space as a plus, which libpq does not read. */
export function dropParameters(url: URL, names: readonly string[]): void {
  url.search = url.search
    .slice(1)
    .split("&")
    .filter((pair) => !names.includes(decode(pair.replace(/=.*/, ""))))
    .join("&");
}

/** An unencoded / ? or # ends the host early, and the rest of the password is then read as something else. */
function isWellFormed(db: string): boolean {
  if (!URL.canParse(db)) return false;
  const { pathname, search, hash } = new URL(db);
  return !`${pathname}${search.replace(/\b(?:user|password)=[^&]*/g, "")}${hash}`.includes("@");
}

export function readDatabaseUrl(db: string): PostgresAddress {
  // No message quotes the URL, which may hold a password.
  if (!/^postgres(?:ql)?:\/\//i.test(db))
    throw new StilltrueError("invalid", "db must be a file's path or a postgres:// URL.");
  if (!isWellFormed(db)) {
    throw new StilltrueError(
      "invalid",
      "db is no valid URL. Write postgres://user:password@host:5432/database, with any / ? # in the password percent-encoded.",
    );
  }
  const url = new URL(db);
  const schema = url.searchParams.get("schema") ?? DEFAULT_SCHEMA;
  if (!/^[a-z_][a-z0-9_]{0,62}$/.test(schema))
    throw new StilltrueError(
      "invalid",
      "The schema in db may have only lower-case letters, digits and underscores.",
    );
  const connections = Number(url.searchParams.get("connections") ?? DEFAULT_CONNECTIONS);
  if (!Number.isInteger(connections) || connections < 1)
    throw new StilltrueError("invalid", "connections in db must be a whole number above 0.");
  dropParameters(url, ["schema", "connections"]);
  const place = `postgres://${url.username && `${url.username}@`}${url.host}${url.pathname}`;
  return {
    connectionString: url.href,
    password: url.searchParams.get("password") || decode(url.password) || undefined,
    schema,
    connections,
    location: schema === DEFAULT_SCHEMA ? place : `${place}?schema=${schema}`,
  };
}

/** `db` with all its other settings, as it may stand in a command line or in a file that others read. */
export function withoutPassword(db: string): string {
  if (!isDatabaseUrl(db)) return db;
  readDatabaseUrl(db);
  const url = new URL(db);
  url.password = "";
  dropParameters(url, ["password", "sslpassword"]);
  return url.href;
}

/** `db` as it is fit to show. */
export function locationOf(db: string): string {
  return isDatabaseUrl(db) ? readDatabaseUrl(db).location : db;
}
