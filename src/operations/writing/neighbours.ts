import { relationOf } from "../../compare/relation.js";
import type { Statement } from "../../compare/statement.js";
import { isWorthReading } from "../../compare/worth-reading.js";
import type { NewRecord } from "../../model/record.js";
import type { Relation } from "../../model/succession.js";
import { KeywordMatches } from "../../search/bm25.js";
import { frameKeysOf } from "../../search/frame-keys.js";
import { queryTerms } from "../../search/terms.js";
import type { Scored } from "../../search/top.js";
import { isBlank, type Vector } from "../../search/vectors/vector.js";
import type { Brief, IndexEntry, Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import type { Call } from "../operation.js";

/** A write looks by meaning among this many of its scope's latest memories, so that its cost stays level. */
export const LATEST = 2048;
const MOST_NEAR = 4;

const MOST_TERMS = 24;

/** A live memory that a new one is close to. */
export interface Candidate extends Brief {
  /** The cosine of the two, to within about 0.02, if it is near by meaning. */
  similarity: number | undefined;
  /** It is among the nearest by meaning, or with no model by keywords. */
  isNear: boolean;
  relation: Relation | undefined;
}

export interface Comparable {
  record: NewRecord;
  statement: Statement;
  vector?: Vector | undefined;
  entry?: IndexEntry;
}

function* holdingWords(db: Reader, { scope }: NewRecord, words: string): Work<Scored[]> {
  const terms = words ? queryTerms(words.slice(0, 1000)).slice(0, MOST_TERMS) : [];
  if (terms.length === 0) return [];
  const { postings, size } = yield* db.latestPostings(scope, terms);
  return new KeywordMatches(postings, size).best(MOST_NEAR);
}

/** The live memories of its scope that a fact may bear on, nearest first, and how the rules relate it to each. */
export function* candidatesFor(
  db: Reader,
  { now, embeddings }: Call,
  { record, statement, vector: given, entry }: Comparable,
  latest: number | undefined,
): Work<Candidate[]> {
  if (record.verbatim) return [];
  const vector = given && !isBlank(given) ? given : undefined;
  const near = vector
    ? (yield* db.nearestWithin(record.scope, vector, MOST_NEAR, latest)).filter(
        ({ score }) => score >= embeddings.minSimilarity,
      )
    : yield* holdingWords(db, record, record.fact);
  const rivals = statement.change?.successor.flatMap(({ kind }) => [...(kind?.rivals ?? [])]) ?? [];
  const former = yield* holdingWords(db, record, [...statement.formerly, ...rivals].join(" "));
  const seqs = [...near, ...former].map(({ seq }) => seq);
  const briefs = yield* db.neighbours(record.scope, entry?.frames ?? frameKeysOf(statement.frame), seqs, now);
  const placeOf = ({ seq }: Brief) => (seqs.includes(seq) ? seqs.indexOf(seq) : seqs.length);

  return briefs
    .filter(({ id }) => id !== record.id)
    .sort((a, b) => placeOf(a) - placeOf(b) || b.seq - a.seq)
    .map((brief) => {
      const score = near[placeOf(brief)]?.score;
      const similarity = vector && score !== undefined ? Math.min(1, score) : undefined;
      const isCompared =
        brief.isAlike || similarity === undefined || isWorthReading(statement, brief.fact, similarity);
      const relation = isCompared ? relationOf(record, statement, brief, similarity) : undefined;
      return Object.assign(brief, { similarity, isNear: score !== undefined, relation });
    });
}
