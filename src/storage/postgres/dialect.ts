import type { PoolClient, QueryArrayResult, QueryResult } from "pg";
import type { Dialect, Parameters, Sql } from "../sql/sql.js";
import type { Work } from "../work.js";
import { fromDriver } from "./failures.js";

const EVENT_SEQUENCE = "pg_get_serial_sequence('event', 'seq')";

const POSTGRES: Dialect = {
  oneOf: (parameter) => `= ANY (${parameter})`,
  list: (values) => values,
  // It has statistics, and needs no hints.
  unindexed: (column) => column,
  join: "JOIN",
  indexedBy: () => "",
  field: (column, name, type) => `(${column}::json ->> '${name}')::${type}`,
  holds: (column, parameter) => `${column}::jsonb @> to_jsonb(${parameter}::text)`,
  daysFrom: (column, parameter) => `trunc(extract(epoch FROM ${parameter} - ${column}) / 86400)`,
  nextEvent: (parameter) =>
    `(SELECT CASE WHEN ${parameter} > n THEN setval(${EVENT_SEQUENCE}, ${parameter}) ELSE n END FROM nextval(${EVENT_SEQUENCE}) n)`,
};

const PARAMETER = /\?|(?<!:):([a-z]\w*)/gi;

/** PostgreSQL numbers its parameters, and refuses one that the text does not use. */
function numbered(text: string, parameters: Parameters): { text: string; values: unknown[] } {
  const names: string[] = [];
  const placed = text.replace(PARAMETER, (_, name: string = String(names.length)) => {
    if (!names.includes(name)) names.push(name);
    return `$${names.indexOf(name) + 1}`;
  });
  return { text: placed, values: names.map((name) => (parameters as Record<string, unknown>)[name]) };
}

export function asSql(client: PoolClient): Sql {
  function* rows<Row>(text: string, parameters: Parameters = []): Work<Row[]> {
    return ((yield fromDriver(client.query(numbered(text, parameters)))) as QueryResult).rows;
  }
  function* tuples<Row extends unknown[]>(text: string, parameters: Parameters = []): Work<Row[]> {
    const asking = client.query({ ...numbered(text, parameters), rowMode: "array" });
    return ((yield fromDriver(asking)) as QueryArrayResult<Row>).rows;
  }
  function* values<Value>(text: string, parameters?: Parameters): Work<Value[]> {
    return (yield* tuples<[Value]>(text, parameters)).map(([value]) => value);
  }
  function* insert(text: string, parameters: Parameters): Work<number> {
    return (yield* values<number>(`${text} RETURNING seq`, parameters))[0] as number;
  }
  return { dialect: POSTGRES, rows, tuples, values, run: rows, insert };
}

/** A failed query ends the transaction, so the work is not given the chance to catch it. */
export async function finish<Result>(work: Work<Result>): Promise<Result> {
  let step = work.next();
  while (!step.done) step = work.next(await step.value);
  return step.value;
}
