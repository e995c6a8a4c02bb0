import type { PoolClient } from "pg";
import { badBackup, hasLostData } from "../inspection.js";
import type { PostgresAddress } from "../location.js";
import type { Writer } from "../storage.js";
import type { Work } from "../work.js";
import { finish } from "./dialect.js";
import { type DumpContents, rewriteArchive, unscrubbable } from "./dump-archive.js";
import { batchesIn, formatOf, rowsOf, tablesIn } from "./dumps.js";
import { DriverFailure, fromDriver } from "./failures.js";
import { schemaFaults } from "./inspection.js";
import { MIGRATIONS, migrate, survey } from "./migrations.js";
import { VECTOR_SCHEMA } from "./schema.js";
import { withSession } from "./session.js";
import { writerOn } from "./storage.js";
import { migrateTemporary, patientSettings, SILENT_AFTER } from "./transactions.js";

/** They are about the running servers' writes, and not part of what is restored. */
const STAYING = ["write_turn", "receipt"];

const ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const toField = (value: string | null) =>
  value?.replace(/[\\\n\r\t]/g, (sign) => ESCAPES[sign] ?? sign) ?? "\\N";

/** What a restore can do before the copy takes the store's place. All of it is one transaction. */
export interface RestoreSite {
  /** `none`: there was no store until now. `damaged`: a table or a column is gone. */
  state: "none" | "sound" | "damaged";
  editCopy<Result>(work: (db: Writer) => Work<Result>): Promise<Result>;
  /** From now on writers wait. Readers go on seeing the store as it is. */
  lock(): Promise<void>;
  /** Awaits work outside the transaction, and meanwhile shows waiting writers that the restore is alive. */
  awaiting<Result>(work: Promise<Result>): Promise<Result>;
}

class Replacement implements RestoreSite {
  readonly #vectors: string[];
  readonly #tables: string[];

  constructor(
    private readonly client: PoolClient,
    private readonly schema: string,
    private readonly vectorSchema: string | undefined,
    private readonly lockTimeout: number,
    readonly state: RestoreSite["state"],
  ) {
    this.#vectors = vectorSchema ? [VECTOR_SCHEMA] : [];
    this.#tables = tablesIn([...MIGRATIONS, ...this.#vectors]).filter((table) => !STAYING.includes(table));
  }

  #run(text: string, values?: unknown[]) {
    return fromDriver(this.client.query(text, values));
  }

  /** Unless `pg_temp` is named, it is searched first. */
  #turnTo(side: "store" | "copy") {
    const schemas =
      side === "copy" ? ["pg_temp", this.vectorSchema] : [`"${this.schema}"`, this.vectorSchema, "pg_temp"];
    return this.#run(patientSettings(schemas, this.lockTimeout));
  }

  async #columnsOf(table: string): Promise<{ name: string; sequence: string | null }[]> {
    const text = `SELECT attname AS name, pg_get_serial_sequence($1::text, attname) AS sequence FROM pg_attribute
      WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped`;
    return (await this.#run(text, [table])).rows;
  }

  /** Never back, so a number that a running server still holds is not given to another row. */
  async #advanceSequences(table: string): Promise<void> {
    for (const { name, sequence } of await this.#columnsOf(table)) {
      if (sequence)
        await this.#run(`SELECT setval($1, greatest(max(${name}), nextval($1))) FROM ${table}`, [sequence]);
    }
  }

  async stage(path: string, format: number): Promise<void> {
    const definitions = [...MIGRATIONS.slice(0, format), ...this.#vectors];
    await this.#run("BEGIN ISOLATION LEVEL READ COMMITTED");
    await this.#turnTo("copy");
    await migrateTemporary(this.client, definitions);
    for (const table of tablesIn(definitions).filter((one) => !STAYING.includes(one))) {
      const known = (await this.#columnsOf(table)).map(({ name }) => name);
      for await (const batch of batchesIn(path, [table])) {
        const columns = batch.columns.filter((name) => known.includes(name)).map((name) => `"${name}"`);
        await this.#run(
          `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::${table}, $1)`,
          [JSON.stringify(rowsOf(batch))],
        );
      }
      await this.#advanceSequences(table);
      // Statistics are logged, so they must not sample a key or a scope that is about to be erased.
      const numbers = known.filter((name) => /seq$/.test(name));
      if (numbers.length > 0) await this.#run(`ANALYZE ${table} (${numbers})`);
    }
    await this.#settle();
    await migrateTemporary(this.client, MIGRATIONS.slice(format));
  }

  /** A table cannot be altered while a check of it is put off. */
  #settle() {
    return this.#run("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED");
  }

  async editCopy<Result>(work: (db: Writer) => Work<Result>): Promise<Result> {
    await this.#turnTo("copy");
    return finish(work(writerOn(this.client, this.vectorSchema !== undefined)));
  }

  async lock(): Promise<void> {
    const text = `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
      WHERE schemaname = $1 AND tablename = ANY ($2) ORDER BY tablename <> 'write_turn'`;
    const { rows } = await this.#run(text, [this.schema, [...this.#tables, ...STAYING]]);
    if (rows.length > 0) await this.#run(`LOCK ${rows.map(({ name }) => name)} IN EXCLUSIVE MODE`);
  }

  async awaiting<Result>(work: Promise<Result>): Promise<Result> {
    const beat = setInterval(() => this.#run("SELECT").catch(() => {}), SILENT_AFTER / 5);
    return work.finally(() => clearInterval(beat));
  }

  async *#linesOf(table: string, columns: string): AsyncGenerator<string> {
    const asText = columns.split(", ").map((name) => `"${name.replaceAll('"', "")}"::text`);
    await this.#run(`DECLARE staged CURSOR FOR SELECT ${asText} FROM pg_temp.${table}`);
    for (;;) {
      const fetch = { text: "FETCH 500 FROM staged", rowMode: "array" as const };
      const { rows } = await fromDriver(this.client.query<(string | null)[]>(fetch));
      if (rows.length === 0) break;
      yield rows.map((row) => `${row.map(toField).join("\t")}\n`).join("");
    }
    await this.#run("CLOSE staged");
  }

  /** The copy's rows, for the dump that they came from. That keeps its own format, and so its own columns. */
  async contents(path: string): Promise<DumpContents> {
    await this.#settle();
    const lasts = new Map<string, number>();
    for (const table of this.#tables) {
      for (const { name, sequence } of await this.#columnsOf(table)) {
        if (!sequence) continue;
        const { rows } = await this.#run(`SELECT max(${name}) AS last FROM ${table}`);
        lasts.set(`${table}_${name}_seq`, rows[0].last);
      }
    }
    return {
      lastOf: (sequence) => lasts.get(sequence),
      rowsOf: (table, columns) => {
        if (this.#tables.includes(table)) return this.#linesOf(table, columns);
        if (table === "embedding") throw unscrubbable(path, "it has vectors, and the server has no pgvector");
        return undefined;
      },
    };
  }

  async #makeAnew(): Promise<void> {
    const tables = [...this.#tables, ...STAYING].map((table) => `"${this.schema}".${table}`);
    await this.#run(`DROP TABLE IF EXISTS ${tables} CASCADE`);
    for (const definition of [...MIGRATIONS, ...this.#vectors])
      await this.#run(definition.replace(/CREATE (?=FUNCTION|VIEW)/g, "$&OR REPLACE "));
  }

  async commit(): Promise<void> {
    await this.#settle();
    const columns = new Map<string, string[]>();
    for (const table of this.#tables) {
      const names = (await this.#columnsOf(`pg_temp.${table}`)).map(({ name }) => `"${name}"`);
      columns.set(table, names);
      // The store's triggers would find a temporary table before their own.
      await this.#run(`ALTER TABLE pg_temp.${table} RENAME TO staged_${table}`);
    }
    await this.#turnTo("store");
    if (this.state === "damaged") await this.#makeAnew();
    // TRUNCATE would show an empty store to a read that is under way.
    for (const table of this.#tables.toReversed()) await this.#run(`DELETE FROM ${table}`);
    for (const [table, names] of columns) {
      await this.#run(`INSERT INTO ${table} (${names}) SELECT ${names} FROM pg_temp.staged_${table}`);
      await this.#advanceSequences(table);
      await this.#run(`ANALYZE ${table}`);
    }
    await this.#settle();
    // A pooler lends this connection to others.
    await this.#run("DISCARD TEMP");
    await this.#run("COMMIT");
  }
}

function refuseRows(error: unknown, path: string): never {
  if (!(error instanceof DriverFailure && error.isRefusedRow)) throw error;
  throw badBackup(path, "has rows that are not valid in a store");
}

/** Writes a dump anew as `copy`, after `edit` has worked on its rows in temporary tables. The store is not touched. */
export async function editDump(
  path: string,
  copy: string,
  address: PostgresAddress,
  lockTimeout: number,
  edit: (db: Writer) => Work<unknown>,
): Promise<void> {
  const format = await formatOf(path);
  await withSession(address, async (client) => {
    const { vectorSchema } = await survey(client, address);
    const staged = new Replacement(client, address.schema, vectorSchema, lockTimeout, "sound");
    await staged.stage(path, format).catch((error: unknown) => {
      if (error instanceof DriverFailure && error.state === "42501")
        throw unscrubbable(path, "the user may not make temporary tables");
      refuseRows(error, path);
    });
    await staged.editCopy(edit);
    await rewriteArchive(path, copy, await staged.contents(path));
    await fromDriver(client.query("ROLLBACK"));
  });
}

/**
 * Loads a dump into temporary tables, lets `prepare` work on them, and gives the store their rows in one
 * transaction. The store's tables stay, and with them whatever has been granted on them or added to them.
 */
export async function replaceWithDump<Result>(
  path: string,
  address: PostgresAddress,
  lockTimeout: number,
  prepare: (site: RestoreSite) => Promise<Result>,
): Promise<Result> {
  const { schema } = address;
  const format = await formatOf(path);
  return withSession(address, async (client) => {
    const wasThere = (await survey(client, address)).format > 0;
    const vectorSchema = await migrate(client, address);
    const faults = await schemaFaults(client, { schema, format: MIGRATIONS.length, vectorSchema });
    const state = !wasThere ? "none" : hasLostData(faults ?? []) ? "damaged" : "sound";
    const replacement = new Replacement(client, schema, vectorSchema, lockTimeout, state);
    await replacement.stage(path, format).catch((error: unknown) => refuseRows(error, path));
    const result = await prepare(replacement);
    await replacement.commit();
    return result;
  });
}
