import { relationOf } from "../../compare/relation.js";
import type { Statement } from "../../compare/statement.js";
import type { NewRecord } from "../../model/record.js";
import type { Relation } from "../../model/succession.js";
import { KeywordMatches } from "../../search/bm25.js";
import { frameKeysOf } from "../../search/frame-keys.js";
import { queryTerms } from "../../search/terms.js";
import { cosine, type Vector } from "../../search/vectors/vector.js";
import type { Brief, Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import type { Call } from "../operation.js";

/** A write looks by meaning among this many of its scope's latest memories, so that its cost stays level. */
export const LATEST = 2048;
const MOST_NEAR = 5;
const MOST_TERMS = 24;
const ESTIMATE_ERROR = 0.05;

/** A live memory that a new one is close to. */
export interface Candidate extends Brief {
  /** The cosine of the two, if both have a vector. */
  similarity: number | undefined;
  /** It is among the nearest by meaning, or with no model by keywords. */
  isNear: boolean;
  relation: Relation | undefined;
}

export interface Comparable {
  record: NewRecord;
  statement: Statement;
  vector?: Vector | undefined;
}

function* holdingWords(db: Reader, { scope }: NewRecord, words: string): Work<number[]> {
  const terms = queryTerms(words.slice(0, 1000)).slice(0, MOST_TERMS);
  if (terms.length === 0) return [];
  const { postings, size } = yield* db.latestPostings(scope, terms);
  return new KeywordMatches(postings, size).best(MOST_NEAR).map(({ seq }) => seq);
}

/** The live memories of its scope that a fact may bear on, nearest first, and how the rules relate it to each. */
export function* candidatesFor(
  db: Reader,
  { now, embeddings }: Call,
  { record, statement, vector }: Comparable,
  latest: number | undefined,
): Work<Candidate[]> {
  const { minSimilarity } = embeddings;
  const near = vector
    ? (yield* db.nearestWithin(record.scope, vector, MOST_NEAR, latest))
        .filter(({ score }) => score >= minSimilarity - ESTIMATE_ERROR)
        .map(({ seq }) => seq)
    : yield* holdingWords(db, record, record.fact);
  const former =
    statement.formerly.length > 0 ? yield* holdingWords(db, record, statement.formerly.join(" ")) : [];
  const briefs = yield* db.neighbours(record.scope, frameKeysOf(statement.frame), [...near, ...former], now);
  const others = briefs.filter(({ id }) => id !== record.id);
  const vectors =
    vector && others.length > 0
      ? yield* db.packedVectors(
          vector.model,
          others.map(({ seq }) => seq),
        )
      : undefined;
  const placeOf = ({ seq }: Brief) => (near.includes(seq) ? near.indexOf(seq) : near.length);

  return others
    .map((brief) => {
      const packed = vectors?.get(brief.seq);
      const similarity = vector && packed && cosine(vector.values, packed);
      const isNear = similarity === undefined ? near.includes(brief.seq) : similarity >= minSimilarity;
      return Object.assign(brief, {
        similarity,
        isNear,
        relation: relationOf(record, statement, brief, similarity),
      });
    })
    .sort((a, b) => (b.similarity ?? 0) - (a.similarity ?? 0) || placeOf(a) - placeOf(b) || b.seq - a.seq);
}
