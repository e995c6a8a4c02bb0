import type { KeyedShape } from "../../erasure/spans.js";
import type { Erasure } from "../../model/erasure.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import type { Statements } from "./statements.js";

/** Steps through the index from one key to the next, since thousands of erasures share one. */
const KEYS = `WITH RECURSIVE known (key) AS (
  SELECT min(key) FROM erasure
  UNION ALL SELECT (SELECT min(key) FROM erasure WHERE key > known.key) FROM known WHERE key IS NOT NULL
) SELECT key FROM known WHERE key IS NOT NULL`;

type Row = Pick<Erasure, "id" | "kind" | "key"> & {
  at: string;
  length: number | null;
  hint: number;
  all: string;
};

export function erasureReader(sql: Statements) {
  return {
    all: (): Erasure[] =>
      sql
        .rows<Row>(
          `SELECT id, at, kind, key, length, hint,
             (SELECT json_group_array(digest) FROM fingerprint WHERE erasure = erasure.seq) AS "all"
           FROM erasure ORDER BY seq`,
        )
        .map(({ at, length, hint, all, ...erasure }) => ({
          ...erasure,
          at: fromSqlTime(at),
          span: length === null ? null : { length, hint },
          fingerprints: JSON.parse(all),
        })),

    keys: () => sql.values<string>(KEYS),

    spans: () =>
      sql.rows<KeyedShape>("SELECT DISTINCT key, length, hint FROM erasure WHERE length IS NOT NULL"),

    kindsOf: (fingerprints: readonly string[]) =>
      sql.values<Erasure["kind"]>(
        `SELECT DISTINCT kind FROM json_each(?) CROSS JOIN fingerprint ON digest = value
         CROSS JOIN erasure ON seq = erasure`,
        [JSON.stringify(fingerprints)],
      ),

    unscrubbed: () => sql.values<string>("SELECT id FROM erasure WHERE scrubbed = 0"),
  };
}

export function addErasure(sql: Statements, { id, at, kind, key, span, fingerprints }: Erasure): void {
  const [seq] = sql.values<number>(
    "INSERT OR IGNORE INTO erasure (id, at, kind, key, length, hint) VALUES (?, ?, ?, ?, ?, ?) RETURNING seq",
    [id, toSqlTime(at), kind, key, span?.length ?? null, span?.hint ?? null],
  );
  if (seq === undefined) return;
  sql.run("INSERT OR IGNORE INTO fingerprint SELECT ?, value FROM json_each(?)", [
    seq,
    JSON.stringify(fingerprints),
  ]);
}

export function markScrubbed(sql: Statements, ids: readonly string[]): void {
  sql.run("UPDATE erasure SET scrubbed = 1 WHERE id IN (SELECT value FROM json_each(?))", [
    JSON.stringify(ids),
  ]);
}
