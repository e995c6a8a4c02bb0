import type { ScopeKey } from "../../model/scope.js";
import { type FrameKeys, mostAlike } from "../../search/frame-keys.js";
import type { Brief } from "../storage.js";
import type { Work } from "../work.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import { AFTER_ALL_TEXT } from "./selection.js";
import type { Dialect, Sql } from "./sql.js";

/** Reads one index alone, on both sides of a key. Takes the scope and a range, twice. */
const beside = (column: string, below: number, above: number) => `
  SELECT * FROM (SELECT seq, ${column} AS key FROM memory WHERE scope = ? AND state = 'live' AND ${column} BETWEEN ? AND ?
    ORDER BY ${column} DESC, seq DESC LIMIT ${below}) before_key
  UNION ALL SELECT * FROM (SELECT seq, ${column} FROM memory WHERE scope = ? AND state = 'live' AND ${column} > ? AND ${column} < ?
    ORDER BY ${column} LIMIT ${above}) after_key`;

const BESIDE = { opening: beside("opening", 2, 2), closing: beside("closing", 1, 1) };

const IS_LIVE = "state = 'live' AND (expires_at IS NULL OR expires_at > ?)";
const SAME_FRAME = `SELECT seq FROM memory WHERE scope = ? AND opening = ? AND ${IS_LIVE} ORDER BY seq DESC LIMIT 20`;
const briefs = ({ oneOf, unindexed }: Dialect) =>
  `SELECT seq, id, fact, key, subject, coalesce(confirmed_at, created_at) FROM memory
   WHERE seq ${oneOf("?")} AND ${unindexed("scope")} = ? AND verbatim = 0 AND ${IS_LIVE}`;

type BriefRow = [
  seq: number,
  id: string,
  fact: string,
  key: string | null,
  subject: string | null,
  confirmedAt: string,
];

export function* neighboursOf(
  sql: Sql,
  scope: ScopeKey,
  frames: FrameKeys,
  others: readonly number[],
  now: number,
): Work<Brief[]> {
  const seqs = new Set<number>();
  for (const side of ["opening", "closing"] as const) {
    const { key, stem } = frames[side];
    const found = yield* sql.tuples<[number, string]>(BESIDE[side], [
      scope,
      stem,
      key,
      scope,
      key,
      stem + AFTER_ALL_TEXT,
    ]);
    for (const seq of mostAlike(key, found)) seqs.add(seq);
    if (side === "closing" || !found.some(([, other]) => other === key)) continue;
    for (const seq of yield* sql.values<number>(SAME_FRAME, [scope, key, toSqlTime(now)])) seqs.add(seq);
  }
  const all = [...new Set([...seqs, ...others])];
  if (all.length === 0) return [];
  const rows = yield* sql.tuples<BriefRow>(briefs(sql.dialect), [
    sql.dialect.list(all),
    scope,
    toSqlTime(now),
  ]);
  return rows.map(([seq, id, fact, key, subject, at]) => ({
    seq,
    id,
    fact,
    key,
    subject,
    scope,
    confirmedAt: fromSqlTime(at),
    isAlike: seqs.has(seq),
  }));
}
