import type { Erasure } from "../../model/erasure.js";
import type { Reader } from "../storage.js";
import type { Work } from "../work.js";
import { fromSqlTime, toSqlTime } from "./rows.js";
import type { Sql } from "./sql.js";

/** Steps through the index from one key to the next, since thousands of erasures share one. */
const KEYS = `WITH RECURSIVE known (key) AS (
  SELECT min(key) FROM erasure
  UNION ALL SELECT (SELECT min(key) FROM erasure WHERE key > known.key) FROM known WHERE key IS NOT NULL
) SELECT key FROM known WHERE key IS NOT NULL`;

type Row = Pick<Erasure, "id" | "kind" | "key"> & {
  seq: number;
  at: string;
  length: number | null;
  hint: number;
};

export function erasureReader(
  sql: Sql,
): Pick<Reader, "erasures" | "erasureKeys" | "redactedSpans" | "erasedAs" | "unscrubbedErasures"> {
  const { oneOf, list, join } = sql.dialect;
  return {
    *erasures() {
      const rows = yield* sql.rows<Row>(
        "SELECT seq, id, at, kind, key, length, hint FROM erasure ORDER BY seq",
      );
      const erasures = new Map<number, Erasure>();
      for (const { seq, at, length, hint, ...erasure } of rows) {
        const span = length === null ? null : { length, hint };
        erasures.set(seq, { ...erasure, at: fromSqlTime(at), span, fingerprints: [] });
      }
      const digests = yield* sql.tuples<[number, string]>(
        "SELECT erasure, digest FROM fingerprint ORDER BY 1, 2",
      );
      for (const [seq, digest] of digests) erasures.get(seq)?.fingerprints.push(digest);
      return [...erasures.values()];
    },

    erasureKeys: () => sql.values(KEYS),

    redactedSpans: () => sql.rows("SELECT DISTINCT key, length, hint FROM erasure WHERE length IS NOT NULL"),

    erasedAs: (fingerprints) =>
      sql.values(
        `SELECT DISTINCT kind FROM fingerprint ${join} erasure ON seq = fingerprint.erasure WHERE digest ${oneOf("?")}`,
        [list(fingerprints)],
      ),

    unscrubbedErasures: () => sql.values("SELECT id FROM erasure WHERE scrubbed = 0"),
  };
}

export function* addErasure(sql: Sql, { id, at, kind, key, span, fingerprints }: Erasure): Work<void> {
  const [seq] = yield* sql.values<number>(
    "INSERT INTO erasure (id, at, kind, key, length, hint) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING seq",
    [id, toSqlTime(at), kind, key, span?.length ?? null, span?.hint ?? null],
  );
  if (seq === undefined) return;
  for (const digest of new Set(fingerprints))
    yield* sql.run("INSERT INTO fingerprint VALUES (?, ?)", [seq, digest]);
}

export function markScrubbed(sql: Sql, ids: readonly string[]): Work<unknown> {
  const { oneOf, list } = sql.dialect;
  return sql.run(`UPDATE erasure SET scrubbed = 1 WHERE id ${oneOf("?")}`, [list(ids)]);
}
