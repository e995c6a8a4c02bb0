import type { ScopeKey } from "../../model/scope.js";
import type { FrameKeys } from "../../search/frame-keys.js";
import type { Brief } from "../storage.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import type { Statements } from "./statements.js";

const IS_LIVE = "scope = :scope AND state = 'live' AND (expires_at IS NULL OR expires_at > :now)";

/** The nearest on each side in one index, among those that share the stem. Of equal keys the newest come first. */
const beside = (column: string, below: number, above: number) => `
  SELECT * FROM (SELECT seq FROM memory WHERE ${IS_LIVE} AND ${column} BETWEEN :${column}Stem AND :${column}
    ORDER BY ${column} DESC, seq DESC LIMIT ${below})
  UNION ALL SELECT * FROM (SELECT seq FROM memory WHERE ${IS_LIVE} AND ${column} > :${column} AND ${column} < :${column}End
    ORDER BY ${column} LIMIT ${above})`;

const NEIGHBOURS = `SELECT seq, id, fact, key, subject, confirmed_at FROM memory NOT INDEXED WHERE seq IN (
  SELECT value FROM json_each(:seqs)
  UNION ALL SELECT * FROM (SELECT seq FROM memory WHERE ${IS_LIVE} AND opening = :opening ORDER BY seq DESC LIMIT 20)
  UNION ALL ${beside("opening", 3, 3)}
  UNION ALL ${beside("closing", 1, 1)}
) AND ${IS_LIVE}`;

const AFTER_ALL_TEXT = "\u{10ffff}";

export function neighboursOf(
  sql: Statements,
  scope: ScopeKey,
  { opening, closing }: FrameKeys,
  seqs: readonly number[],
  now: number,
): Brief[] {
  const rows = sql.rows<Omit<Brief, "scope" | "confirmedAt"> & { confirmed_at: string }>(NEIGHBOURS, {
    scope,
    now: toSqlTime(now),
    seqs: JSON.stringify(seqs),
    opening: opening.key,
    openingStem: opening.stem,
    openingEnd: opening.stem + AFTER_ALL_TEXT,
    closing: closing.key,
    closingStem: closing.stem,
    closingEnd: closing.stem + AFTER_ALL_TEXT,
  });
  return rows.map(({ seq, id, fact, key, subject, confirmed_at }) => ({
    seq,
    id,
    fact,
    key,
    subject,
    scope,
    confirmedAt: fromSqlTime(confirmed_at),
  }));
}
