import { StilltrueError } from "../model/errors.js";
import type { MemoryRecord } from "../model/record.js";
import type { Sql } from "./sql/sql.js";
import { pageOf, type Row, type RowPage, type Table, type VectorRow } from "./sql/tables.js";
import type { Writer } from "./storage.js";
import type { Work } from "./work.js";

export type TermEntry = Pick<MemoryRecord, "seq" | "scope"> & { terms: readonly string[] };

/** What each database does in its own way when rows come by the hundred. */
export interface Bulk {
  sql: Sql;
  writer: Writer;
  /** A query for each `VectorRow` with a `rowid`, unless it can hold no vectors. */
  vectors: string | undefined;
  /** Runs steps in the open transaction, and explains their failure. */
  run<Result>(work: () => Work<Result>): Promise<Result>;
  addRows(table: Exclude<Table, "vector">, rows: Row[]): Work<unknown>;
  addVectors(rows: VectorRow[]): Work<unknown>;
  addTerms(entries: TermEntry[]): Work<unknown>;
  /** Makes a store that was filled ready for ordinary use. */
  settle(): Work<unknown>;
}

export function rowRefusedBy(location: string, cause: unknown): StilltrueError {
  return new StilltrueError(
    "invalid",
    `${location} refused a row, as it may after an edit by hand. Run "stilltrue doctor --fix" on the source.`,
    { cause },
  );
}

/** A store's rows, in one transaction that stays open between calls. */
export class Whole {
  constructor(private readonly bulk: Bulk) {}

  has(table: Table): boolean {
    return table !== "vector" || this.bulk.vectors !== undefined;
  }

  #from(table: Table): string {
    return table === "vector" ? `(${this.bulk.vectors}) vectors` : table;
  }

  async #number(query: string): Promise<number> {
    return (await this.bulk.run(() => this.bulk.sql.values<number>(query)))[0] ?? 0;
  }

  async count(table: Table): Promise<number> {
    return this.has(table) ? this.#number(`SELECT count(*) FROM ${this.#from(table)}`) : 0;
  }

  /** How many memories keyword search knows. */
  countIndexed(): Promise<number> {
    return this.#number("SELECT count(*) FROM term_index");
  }

  async *pages(table: Table): AsyncGenerator<Row[]> {
    if (!this.has(table)) return;
    let page: RowPage | undefined;
    do {
      page = await this.bulk.run(() => pageOf(this.bulk.sql, table, this.#from(table), page?.next));
      if (page.rows.length > 0) yield page.rows;
    } while (page.next);
  }

  read<Result>(work: (db: Writer) => Work<Result>): Promise<Result> {
    return this.bulk.run(() => work(this.bulk.writer));
  }

  /** Takes out what use leaves in a store with no memories: folders that were seen, and stale index entries. */
  async clear(): Promise<void> {
    await this.bulk.run(() => this.bulk.sql.run("DELETE FROM project"));
    await this.bulk.run(() => this.bulk.writer.sweepIndexes());
  }

  async add(table: Table, rows: Row[]): Promise<void> {
    const { bulk } = this;
    await bulk.run(() =>
      table === "vector" ? bulk.addVectors(rows as VectorRow[]) : bulk.addRows(table, rows),
    );
  }

  async index(entries: TermEntry[]): Promise<void> {
    await this.bulk.run(() => this.bulk.addTerms(entries));
  }

  async settle(): Promise<void> {
    await this.bulk.run(() => this.bulk.settle());
  }
}
