import { StilltrueError } from "../model/errors.js";

/** What `db` names, if it is a URL. This file loads no driver. */
export interface PostgresAddress {
  /** As the driver and PostgreSQL's own tools take it. */
  connectionString: string;
  schema: string;
  /** The most that one open store holds. */
  connections: number;
  /** Without its password or other settings, and so fit to show. */
  location: string;
}

const DEFAULT_SCHEMA = "stilltrue";
const DEFAULT_CONNECTIONS = 10;

export function isDatabaseUrl(db: string): boolean {
  return /^[a-z][a-z0-9+]+:\/\//i.test(db);
}

export function readDatabaseUrl(db: string): PostgresAddress {
  // No message quotes the URL, which may hold a password.
  if (!/^postgres(?:ql)?:/i.test(db))
    throw new StilltrueError("invalid", "db must be a file's path or a postgres:// URL.");
  if (!URL.canParse(db)) {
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
  // Setting searchParams would write a space as a plus, which libpq does not read.
  url.search = url.search
    .slice(1)
    .split("&")
    .filter((pair) => !/^(?:schema|connections)=/.test(pair))
    .join("&");
  const place = `postgres://${url.username && `${url.username}@`}${url.host}${url.pathname}`;
  return {
    connectionString: url.href,
    schema,
    connections,
    location: schema === DEFAULT_SCHEMA ? place : `${place}?schema=${schema}`,
  };
}

/** `db` as it is fit to show. */
export function locationOf(db: string): string {
  return isDatabaseUrl(db) ? readDatabaseUrl(db).location : db;
}
