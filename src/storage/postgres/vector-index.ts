import type { Scored } from "../../search/keywords.js";
import { pack, unpack, type Vector } from "../../search/vectors.js";
import type { VectorRow } from "../sql/bulk.js";
import { seenFrom } from "../sql/selection.js";
import type { Indexes, Sql } from "../sql/sql.js";
import { ready, type Work } from "../work.js";

type VectorIndex = Pick<Indexes, "addVector"> & {
  searches: Omit<
    Indexes["searches"],
    "editionOf" | "postings" | "termsBeginning" | "latestPostings" | "sweepIndexes"
  >;
};

/** A packed vector begins with its scale. */
const IS_BLANK = "substr(packed, 1, 4) = decode('00000000', 'hex')";

const toText = (values: Float32Array) => `[${Array.from(values, (value) => value.toPrecision(6))}]`;

/** Vectors have unit length, so the inner product is the cosine. pgvector gives it negated. */
const nearestAmong = (candidates: string) =>
  `SELECT memory_seq AS seq, -(direction <#> :query::vector) AS score FROM (${candidates}) candidates
   ORDER BY 2 DESC, 1 DESC LIMIT :count`;

export function* addVectors(sql: Sql, rows: readonly (VectorRow & Vector)[]): Work<void> {
  yield* sql.run(
    `INSERT INTO embedding (memory_seq, scope, model, direction, packed)
     SELECT * FROM unnest(?::bigint[], ?::text[], ?::text[], ?::vector[], ?::bytea[]) ON CONFLICT DO NOTHING`,
    [
      rows.map((row) => row.memory_seq),
      rows.map((row) => row.scope),
      rows.map((row) => row.model),
      rows.map((row) => toText(row.values)),
      rows.map((row) => row.packed),
    ],
  );
}

/**
 * An exact search of the handle's own scopes, reached through a B-tree. An approximate index over all scopes
 * would find the nearest of everyone's, and leave a small scope with few or none. The price is that each recall reads
 * every vector of those scopes, which suits many users or projects, and not one scope of millions.
 */
export function vectorIndex(sql: Sql): VectorIndex {
  return {
    addVector: ({ seq, scope }, vector) =>
      addVectors(sql, [{ memory_seq: seq, scope, ...vector, packed: pack(vector.values) }]),
    searches: {
      nearest(scope, { model, values }, count) {
        const { condition, scopes } = seenFrom(sql.dialect, scope, "scope");
        const candidates = `SELECT * FROM embedding WHERE ${condition} AND model = :model`;
        return sql.rows<Scored>(nearestAmong(candidates), { scopes, model, count, query: toText(values) });
      },

      nearestWithin(scope, { model, values }, count, latest) {
        const candidates = `SELECT * FROM embedding WHERE scope = :scope AND model = :model
          ${latest === undefined ? "" : "ORDER BY n DESC LIMIT :latest"}`;
        const query = toText(values);
        return sql.rows<Scored>(nearestAmong(candidates), { scope, model, count, latest, query });
      },

      *packedVectors(model, seqs) {
        const text = "SELECT memory_seq, packed FROM embedding WHERE memory_seq = ANY (?) AND model = ?";
        return new Map(yield* sql.tuples<[number, Buffer]>(text, [seqs, model]));
      },

      *vectorOf(seq) {
        const text = "SELECT model, packed FROM embedding WHERE memory_seq = ? ORDER BY n DESC";
        const [row] = yield* sql.rows<{ model: string; packed: Buffer }>(text, [seq]);
        return row && { model: row.model, values: unpack(row.packed) };
      },

      unembedded(scope, model, limit, after = 0) {
        const { condition, scopes } = seenFrom(sql.dialect, scope, "scope");
        // The offset keeps the planner from walking all scopes in their order, in the hope of an early match.
        return sql.rows(
          `SELECT * FROM (SELECT seq, scope, fact FROM memory WHERE ${condition} AND seq > :after AND NOT EXISTS (
             SELECT FROM embedding WHERE memory_seq = seq AND model = :model AND ${condition}
           ) OFFSET 0) lacking ORDER BY seq LIMIT :limit`,
          { scopes, model, limit, after },
        );
      },

      blanklyEmbedded(scope, model, limit, after) {
        const { condition, scopes } = seenFrom(sql.dialect, scope, "scope");
        return sql.rows(
          `SELECT seq, scope, fact FROM memory WHERE seq IN (
             SELECT memory_seq FROM embedding
             WHERE ${condition} AND model = :model AND memory_seq > :after AND ${IS_BLANK}
           ) ORDER BY seq LIMIT :limit`,
          { scopes, model, limit, after },
        );
      },

      dropBlankVector: (seq, model) =>
        sql.run(`DELETE FROM embedding WHERE memory_seq = ? AND model = ? AND ${IS_BLANK}`, [seq, model]),

      *dropOtherVectors(scope, model, limit) {
        const { condition, scopes } = seenFrom(sql.dialect, scope, "scope");
        const dropped = yield* sql.values(
          `DELETE FROM embedding WHERE (memory_seq, model) IN (
             SELECT memory_seq, model FROM embedding WHERE ${condition} AND model <> :model LIMIT :limit
           ) RETURNING n`,
          { scopes, model, limit },
        );
        return dropped.length;
      },
    },
  };
}

/** For a database without pgvector. */
export const NO_VECTORS: VectorIndex = {
  addVector: () => ready(undefined),
  searches: {
    nearest: () => ready([]),
    nearestWithin: () => ready([]),
    packedVectors: () => ready(new Map()),
    vectorOf: () => ready(undefined),
    unembedded: () => ready([]),
    blanklyEmbedded: () => ready([]),
    dropBlankVector: () => ready(undefined),
    dropOtherVectors: () => ready(0),
  },
};
