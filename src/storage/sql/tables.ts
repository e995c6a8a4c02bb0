import type { Work } from "../work.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import type { Sql } from "./sql.js";

/**
 * What both databases keep alike, each with the columns that order its rows. A table follows those that it
 * refers to. The search index is computed from `memory`, and `upkeep` is about one store's own backups.
 */
const ORDER = {
  memory: ["seq"],
  event: ["seq"],
  link: ["queued_id", "other_id"],
  imported: ["scope", "origin", "ref"],
  erasure: ["seq"],
  fingerprint: ["erasure", "digest"],
  token: ["rowid"],
  project: ["rowid"],
  vector: ["memory_seq", "rowid"],
};

export type Table = keyof typeof ORDER;
export const TABLES = Object.keys(ORDER) as Table[];

export type Row = Record<string, unknown>;

/** Each database stores vectors in its own way, and shows them in this one. */
export type VectorRow = { memory_seq: number; scope: string; model: string; packed: Buffer };

const PAGE_SIZE = 500;

export interface RowPage {
  rows: Row[];
  /** Absent on the last page. */
  next?: unknown[] | undefined;
}

/** `from` is the table, or a query that stands for it. */
export function* pageOf(sql: Sql, table: Table, from: string, after?: unknown[]): Work<RowPage> {
  const order = ORDER[table];
  // The first comparison is implied by the second, but an index that lacks the later columns needs it.
  const rest = after ? `WHERE ${order[0]} >= ? AND (${order}) > (${order.map(() => "?")})` : "";
  const found = yield* sql.rows<Row>(
    `SELECT *${order.includes("rowid") ? ", rowid" : ""} FROM ${from} ${rest} ORDER BY ${order} LIMIT ${PAGE_SIZE}`,
    after ? [after[0], ...after] : [],
  );
  const last = found[PAGE_SIZE - 1];
  const times = Object.keys(found[0] ?? {}).filter((column) => /(?:^|_)at$/.test(column));
  const rows = found.map(({ rowid: _place, ...row }) => {
    // PostgreSQL leaves out a fraction's last zeros.
    for (const time of times) row[time] &&= toSqlTime(fromSqlTime(row[time] as string));
    return row;
  });
  return { rows, next: last && order.map((column) => last[column]) };
}

export const columnsOf = (rows: readonly Row[]) => `"${Object.keys(rows[0] ?? {}).join('", "')}"`;
