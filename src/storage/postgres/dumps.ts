import { spawn } from "node:child_process";
import { accessSync, constants, writeFileSync } from "node:fs";
import type Database from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { programPath, showPath } from "../../util/files.js";
import { badBackup, explainUnread } from "../inspection.js";
import type { PostgresAddress } from "../location.js";
import { toSqlTime } from "../sql/rows.js";
import { readThrough } from "../sqlite/backup.js";
import { migrate } from "../sqlite/connect.js";
import { openDatabase } from "../sqlite/driver.js";
import { type Reader, refuseNewerFormat } from "../storage.js";
import type { Work } from "../work.js";
import { MIGRATIONS } from "./migrations.js";
import { type Relay, withRelay } from "./relay.js";
import { withSession } from "./session.js";

type Tool = "pg_dump" | "pg_restore";

const LONGEST_COMPLAINT = 2000;

/** A tool ran, and failed. The message is its first complaint. */
class ToolFailure extends Error {}

function tooOld(tool: Tool, complaints: string): StilltrueError | undefined {
  const [, server, own] = /server version: (\d+).*pg_dump version: (\d+)/.exec(complaints) ?? [];
  const message = server
    ? `pg_dump ${own} is too old for PostgreSQL ${server}. Put the client programs of ${server} or later first on PATH.`
    : /unsupported version .* in file header/.test(complaints) &&
      `${tool} is older than the pg_dump that made this backup. Put newer client programs first on PATH.`;
  return message ? new StilltrueError("missing-tool", message) : undefined;
}

/** What one of PostgreSQL's programs prints, as it comes. To stop reading ends the program. */
async function* outputOf(tool: Tool, args: string[], env?: NodeJS.ProcessEnv): AsyncGenerator<string> {
  // libpq's variables are about the server, which no tool meets. Debian picks the tool's version by PGCLUSTER.
  const inherited = Object.entries(process.env).filter(([name]) => !/^PG(?!CLUSTER)/.test(name));
  const child = spawn(programPath(tool), args, {
    // Its complaints are told apart by their English words.
    env: { ...Object.fromEntries(inherited), LC_ALL: "C", ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ended = new Promise((resolve) => child.on("error", resolve).on("close", resolve));
  let complaints = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    complaints = (complaints + text).slice(0, LONGEST_COMPLAINT);
  });
  try {
    yield* child.stdout.setEncoding("utf8");
    const end = await ended;
    if (end === 0) return;
    if (end instanceof Error) {
      throw new StilltrueError(
        "missing-tool",
        `${tool} is not on PATH, or cannot be run. Backups on PostgreSQL need its client programs, as in the package postgresql-client.`,
        { cause: end },
      );
    }
    const unwarned = complaints.split("\n").find((line) => line && !/warning:/i.test(line));
    const first = /error: (.*)/i.exec(complaints)?.[1] ?? unwarned ?? "it was ended";
    throw tooOld(tool, complaints) ?? new ToolFailure(first.replace(/\.$/, ""));
  } finally {
    if (child.pid !== undefined) child.kill();
  }
}

async function run(...call: Parameters<typeof outputOf>): Promise<string> {
  let output = "";
  for await (const text of outputOf(...call)) output += text;
  return output;
}

/** The major version, if it can be run. */
export async function versionOf(tool: Tool): Promise<number | undefined> {
  const [, major] = /\) (\d+)/.exec(await run(tool, ["--version"]).catch(() => "")) ?? [];
  return major ? Number(major) : undefined;
}

/** One moment of the store's schema, in pg_dump's custom format. Writers carry on. */
export async function dumpStore(address: PostgresAddress, file: string): Promise<void> {
  const { schema, location } = address;
  writeFileSync(file, "", { mode: 0o600 });
  const args = [
    `--schema="${schema}"`,
    `--file=${file}`,
    "--format=custom",
    "--encoding=UTF8",
    "--lock-wait-timeout=30s",
    "--no-privileges",
    "--no-password",
  ];
  // Every user of the machine can read a command line, but only its owner a process's environment.
  const dump = ({ url, password }: Relay) =>
    run("pg_dump", [`--dbname=${url}`, ...args], { PGPASSWORD: password });
  await withSession(address, (client) => withRelay(client, dump)).catch((error: unknown) => {
    if (!(error instanceof ToolFailure)) throw error;
    const code = /No space left|quota exceeded|File too large/.test(error.message) ? "disk-full" : "storage";
    throw new StilltrueError(code, `pg_dump made no copy of ${location}: ${error.message}.`);
  });
}

/** Some of a table's rows. Every table has at least one batch, which may be empty. */
interface Batch {
  table: string;
  columns: string[];
  /** In the text format of COPY. */
  lines: string[];
}

const HEADING = /^COPY (\S+)\.(\S+) (?:\((.*)\))? FROM stdin;$/;
const END_OF_TABLE = "\\.";
const BATCH_LENGTH = 1_000_000;
const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

export function rowsOf({ columns, lines }: Batch): Record<string, string | null>[] {
  const toValue = (field: string) =>
    field === "\\N" ? null : field.replace(/\\(.)/g, (_, sign) => ESCAPES[sign] ?? sign);
  return lines.map((line) =>
    Object.fromEntries(line.split("\t").map((field, at) => [columns[at], toValue(field)])),
  );
}

/** Node's own reader of lines would also break at a Unicode line separator, which a fact may hold. */
async function* linesIn(output: AsyncIterable<string>): AsyncGenerator<string[]> {
  let rest = "";
  for await (const text of output) {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    yield lines;
  }
}

/** The rows of these tables of a dump, or of all. It needs no server, and none of the dump's SQL is ever run. */
export async function* batchesIn(path: string, tables: readonly string[] = []): AsyncGenerator<Batch> {
  const args = ["--data-only", "--file=-", ...tables.map((table) => `--table=${table}`), "--", path];
  const schemas = new Set<string | undefined>();
  let batch: Batch | undefined;
  let length = 0;
  try {
    accessSync(path, constants.R_OK);
    for await (const lines of linesIn(outputOf("pg_restore", args))) {
      for (const line of lines) {
        if (!batch) {
          const [, schema, table, columns = ""] = HEADING.exec(line.replaceAll('"', "")) ?? [];
          if (table === undefined) continue;
          if (schemas.add(schema).size > 1) throw badBackup(path, "is a dump of more than one schema");
          batch = { table, columns: columns.split(", "), lines: [] };
          continue;
        }
        if (line !== END_OF_TABLE) batch.lines.push(line);
        length += line.length;
        if (line !== END_OF_TABLE && length < BATCH_LENGTH) continue;
        yield batch;
        batch = line === END_OF_TABLE ? undefined : { ...batch, lines: [] };
        length = 0;
      }
    }
  } catch (error) {
    if (!(error instanceof ToolFailure)) throw explainUnread(error, path);
    throw badBackup(path, "is damaged or cut short, or is not a dump");
  }
}

const FORMATS = "stilltrue_migration";

/** In the order of their making, in which each comes after those that it refers to. */
export function tablesIn(definitions: readonly string[]): string[] {
  return definitions.flatMap((sql) => sql.match(/(?<=^CREATE TABLE )\w+/gm) ?? []);
}

async function examine(path: string, tables?: string[]) {
  const rows = new Map<string, number>();
  let format = 0;
  for await (const { table, lines } of batchesIn(path, tables)) {
    rows.set(table, (rows.get(table) ?? 0) + lines.length);
    if (table === FORMATS) format = Math.max(format, ...lines.map(Number));
  }
  if (!(format > 0)) throw badBackup(path, "is a dump of another program's tables");
  refuseNewerFormat(showPath(path), format, MIGRATIONS.length);
  const lost = (tables ?? tablesIn(MIGRATIONS.slice(0, format))).find((table) => !rows.has(table));
  if (lost) throw badBackup(path, `lacks the table ${lost}`);
  return { format, memories: rows.get("memory") ?? 0 };
}

export const formatOf = async (path: string) => (await examine(path, [FORMATS])).format;

/** The number of memories in a dump, in any status. Refuses one that is foreign or newer. */
export const countDump = async (path: string) => (await examine(path, [FORMATS, "memory"])).memories;

/** The same, after unpacking every table, each of which has a checksum. */
export const checkDump = async (path: string) => (await examine(path)).memories;

const RECORDS = ["erasure", "fingerprint", "upkeep", "token"];
const MEMORIES = ["memory", "event"];

function blankStore(): Database.Database {
  const db = openDatabase(":memory:");
  migrate(db);
  db.exec("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON; PRAGMA temp_store = MEMORY");
  const triggers = db.prepare(
    "SELECT name FROM sqlite_schema WHERE type = 'trigger' OR name = 'one_holder_per_key'",
  );
  for (const name of triggers.pluck().all())
    db.exec(`DROP TRIGGER IF EXISTS ${name}; DROP INDEX IF EXISTS ${name}`);
  return db;
}

/** PostgreSQL leaves the minutes out of a whole offset. */
const instantOf = (time: string) => Date.parse(time.replace(" ", "T").replace(/[+-]\d\d$/, "$&:00"));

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
