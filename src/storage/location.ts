import { hash } from "node:crypto";
import { statfsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unescape as decode } from "node:querystring";
import { StilltrueError } from "../model/errors.js";
import { userFolders } from "../util/files.js";

/** What `db` names, if it is a URL. This file loads no driver. */
export interface PostgresAddress {
  /** As the driver takes it. */
  connectionString: string;
  password: string | undefined;
  schema: string;
  /** The size of one open store's pool. The sum over all processes must stay under the server's `max_connections`. */
  connections: number;
  /** Without its password or other settings, and so fit to show. */
  location: string;
}

/** The variables that say where a server is and how it is trusted. Whatever starts stilltrue must pass them on. */
export const POSTGRES_VARIABLES = {
  paths: [
    "PGPASSFILE",
    "PGSSLROOTCERT",
    "PGSSLCRL",
    "PGSSLCERT",
    "PGSSLKEY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
  ],
  settings: [
    "PGHOST",
    "PGPORT",
    "PGUSER",
    "PGDATABASE",
    "PGOPTIONS",
    "PGSSLMODE",
    "PGSSLNEGOTIATION",
    "PGSSLMINPROTOCOLVERSION",
    "PGCHANNELBINDING",
  ],
};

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
      "db is not a valid URL. Write postgres://user:password@host:5432/database, with any / ? # in the password percent-encoded.",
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

/** A URL's database, and its schema unless that is the default. It is fit to stand in a file's name. */
export function shortNameOf(url: string): string {
  const { pathname, searchParams } = new URL(locationOf(url));
  const parts = [pathname.slice(1) || "postgres", ...searchParams.getAll("schema")];
  return parts
    .join("-")
    .replace(/[^\w-]/g, "_")
    .slice(0, 48);
}

/** Where this machine keeps what goes with a store: beside its file, or for a URL in the user's data folder. */
export function localFolderOf(db: string): string {
  if (!isDatabaseUrl(db)) return dirname(resolve(db));
  const name = `${shortNameOf(db)}-${hash("sha256", locationOf(db)).slice(0, 8)}`;
  return join(userFolders().data, "postgres", name);
}

interface FileSystem {
  /** `memory` is emptied by a restart. On `network`, locks and shared memory cannot be relied on. */
  kind: "memory" | "network";
  name: string;
}

/** From linux/magic.h. */
const BY_MAGIC = new Map<number, FileSystem>([
  [0x01021994, { kind: "memory", name: "tmpfs" }],
  [0x858458f6, { kind: "memory", name: "ramfs" }],
  [0x6969, { kind: "network", name: "NFS" }],
  [0x517b, { kind: "network", name: "SMB" }],
  [0xff534d42, { kind: "network", name: "CIFS" }],
  [0xfe534d42, { kind: "network", name: "SMB2" }],
  [0x01021997, { kind: "network", name: "9P" }],
  [0x00c36400, { kind: "network", name: "Ceph" }],
  [0x5346414f, { kind: "network", name: "AFS" }],
  [0x6b414653, { kind: "network", name: "AFS" }],
  [0x73757245, { kind: "network", name: "Coda" }],
  [0x7461636f, { kind: "network", name: "OCFS2" }],
]);

/**
 * The file system that a file lies on, if that is unfit for lasting data.
 * Only Linux has fixed numbers for them, so elsewhere nothing is known. Nor is it for a FUSE mount, such as sshfs.
 */
export function unfitFileSystemOf(path: string): FileSystem | undefined {
  if (process.platform !== "linux") return undefined;
  // The number is signed on 32-bit systems.
  return BY_MAGIC.get(Number(BigInt.asUintN(32, statfsSync(path, { bigint: true }).type)));
}

/** Where short-lived files about running conversations lie. */
export function conversationFolder(db: string): string {
  return isDatabaseUrl(db) ? join(localFolderOf(db), "conversations") : `${db}-conversations`;
}
