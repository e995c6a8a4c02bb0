import type { Database, Statement } from "better-sqlite3";
import { heedDeadline } from "../../util/deadline.js";
import type { Dialect, Parameters, Sql } from "../sql/sql.js";
import { ready, type Work } from "../work.js";

/** Runs SQL, preparing each text once. Values are always bound, so the set of texts is small. */
export class Statements {
  readonly #prepared = new Map<string, Statement>();

  constructor(
    private readonly db: Database,
    private readonly beforeEach?: () => void,
  ) {}

  #statement(sql: string): Statement {
    heedDeadline();
    this.beforeEach?.();
    let statement = this.#prepared.get(sql);
    if (!statement) {
      statement = this.db.prepare(sql);
      this.#prepared.set(sql, statement);
    }
    return statement;
  }

  /** Gives the row id of an insert. */
  run(sql: string, parameters: Parameters = []): number {
    return Number(this.#statement(sql).run(parameters).lastInsertRowid);
  }

  rows<Row>(sql: string, parameters: Parameters = []): Row[] {
    return this.#statement(sql).all(parameters) as Row[];
  }

  /** Each row as a list, which costs half as much as an object. */
  tuples<Row extends unknown[]>(sql: string, parameters: Parameters = []): Row[] {
    return this.#statement(sql).raw().all(parameters) as Row[];
  }

  /** The first column of each row. */
  values<Value>(sql: string, parameters: Parameters = []): Value[] {
    return this.#statement(sql).pluck().all(parameters) as Value[];
  }
}

const SQLITE: Dialect = {
  oneOf: (parameter) => `IN (SELECT value FROM json_each(${parameter}))`,
  list: (values) => JSON.stringify(values),
  unindexed: (column) => `+${column}`,
  join: "CROSS JOIN",
  indexedBy: (index) => `INDEXED BY ${index}`,
  field: (column, name) => `${column} ->> '${name}'`,
  holds: (column, parameter) => `${parameter} IN (SELECT value FROM json_each(${column}))`,
  daysFrom: (column, parameter) => `CAST(julianday(${parameter}) - julianday(${column}) AS INTEGER)`,
  nextEvent: (parameter) => `max(coalesce((SELECT max(seq) FROM event), 0) + 1, coalesce(${parameter}, 0))`,
};

export function finish<Result>(work: Work<Result>): Result {
  const step = work.next();
  if (!step.done) throw new Error("A SQLite transaction cannot wait for a promise.");
  return step.value;
}

/** Every step is done by the time that it is returned. */
export function asSql(statements: Statements): Sql {
  return {
    dialect: SQLITE,
    rows: (text, parameters) => ready(statements.rows(text, parameters)),
    tuples: (text, parameters) => ready(statements.tuples(text, parameters)),
    values: (text, parameters) => ready(statements.values(text, parameters)),
    run: (text, parameters) => ready(statements.run(text, parameters)),
    insert: (text, parameters) => ready(statements.run(text, parameters)),
  };
}
