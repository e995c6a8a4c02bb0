import { areForOtherFolders, folderOf } from "../../model/folder.js";
import { areOfOneGroup } from "../../model/group.js";
import type { NewRecord, Relation } from "../../model/record.js";
import { KeywordMatches, type Scored } from "../../search/keywords.js";
import { isBlankVector, type Vector } from "../../search/vectors.js";
import type { IndexEntry, MemoryOutline, Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { mapInOrder, ready } from "../../storage/work.js";
import { frameKeysOf } from "../../text/compare/frame-keys.js";
import { mayBeAtOdds, relationOf } from "../../text/compare/relation.js";
import { isChat, type Statement } from "../../text/compare/statement.js";
import { overlapOf, queryTerms } from "../../text/terms.js";
import type { Call } from "../operation.js";

/** A write looks by meaning among this many of its scope's latest memories, so that its cost stays level. `consolidate` finds the rest. */
export const LATEST = 2048;
const MOST_NEAR = 4;

const MOST_TERMS = 24;
/** The rules take long to read a document, so they do only if it begins or ends as the new fact does. */
const LONGEST_READ = 10_000;

/** A live memory that a new one is close to. */
export interface Nearby extends MemoryOutline {
  /** The cosine of the two, to within about 0.02, if it is near by meaning. */
  similarity: number | undefined;
  /** It is among the nearest by meaning, or with no model by keywords. */
  isNear: boolean;
  relation: Relation | undefined;
  /** It is close enough to be worth a judge's time. */
  isLikely: boolean;
}

interface Comparable {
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

/** Cosines under all-MiniLM-L6-v2. Above the first, a memory is likely in any company. */
const VERY_CLOSE = 0.8;
/** Where much is said of one person or service, all is close. So below that it must also lead the others that are near. */
const CLOSE = 0.6;
const NEAR = 0.15;
const LEAD = 0.1;
/** With no cosine: the share of their words that two facts have in common. */
const MUCH_ALIKE = 0.5;
const MOST_LIKELY = 3;
/** A longer text makes many claims, and the judge reads only its opening. */
const LONGEST_JUDGED = 1000;

const isClaim = (fact: string) => fact.length <= LONGEST_JUDGED && !isChat(fact);

/** Marks the few that a fact may well be at odds with. Most facts have none. */
function markLikely(record: NewRecord, nearby: readonly Nearby[]): void {
  if (!isClaim(record.fact) || nearby.some(({ relation }) => relation === "repeats")) return;
  const leads = (similarity: number, place: number) => similarity >= (nearby[place]?.similarity ?? 0) + LEAD;
  const isClose = ({ similarity, fact }: Nearby, at: number) =>
    similarity === undefined
      ? overlapOf(record.fact, fact) >= MUCH_ALIKE
      : similarity >= VERY_CLOSE ||
        (similarity >= CLOSE && leads(similarity, MOST_NEAR - 1)) ||
        (at === 0 && similarity >= NEAR && leads(similarity, 1));
  const isOpen = (other: Nearby) =>
    other.relation !== "denies" && mayBeAtOdds(record, other) && isClaim(other.fact);
  const close = nearby.filter((other, at) => isClose(other, at) && isOpen(other)).slice(0, MOST_LIKELY);
  for (const other of nearby)
    other.isLikely = close.includes(other) || (other.relation === "conflicts" && isOpen(other));
}

/** The live memories of its scope that a fact may bear on, nearest first, and how the rules relate it to each. */
export function* findNearby(
  db: Reader,
  { now, embeddings, judge, localJudge, llm }: Call,
  { record, statement, vector: given, entry }: Comparable,
  latest: number | undefined,
  isWanted: (other: MemoryOutline) => boolean = () => true,
): Work<Nearby[]> {
  if (record.verbatim) return [];
  const vector = given && !isBlankVector(given) ? given : undefined;
  // A stored memory finds itself, and later ones.
  const most = latest === undefined ? 2 * MOST_NEAR : MOST_NEAR;
  const near = vector
    ? (yield* db.nearestWithin(record.scope, vector, most, latest)).filter(
        ({ score }) => score >= Math.min(embeddings.minSimilarity, localJudge ? NEAR : 1),
      )
    : yield* holdingWords(db, record, record.fact);
  const former = yield* holdingWords(db, record, statement.formerly.join(" "));
  const seqs = [...near, ...former].map(({ seq }) => seq);
  const outlines = yield* db.neighbours(
    record.scope,
    entry?.frames ?? frameKeysOf(statement.frame),
    seqs,
    now,
  );
  const placeOf = ({ seq }: MemoryOutline) => (seqs.includes(seq) ? seqs.indexOf(seq) : seqs.length);

  const nearby = outlines
    .filter((other) => other.id !== record.id && isWanted(other))
    .sort((a, b) => placeOf(a) - placeOf(b) || b.seq - a.seq)
    .map((outline) => {
      const score = near[placeOf(outline)]?.score;
      const similarity = vector && score !== undefined ? Math.min(1, score) : undefined;
      const isRead = outline.isAlike || outline.fact.length <= LONGEST_READ;
      const relation = isRead ? relationOf(record, statement, outline, similarity) : undefined;
      const isNear = score !== undefined && (similarity ?? 1) >= embeddings.minSimilarity;
      return Object.assign(outline, { similarity, isNear, relation, isLikely: false });
    });
  if (localJudge || llm) markLikely(record, nearby);
  return (yield* mapInOrder(nearby, (other) =>
    other.relation || other.isLikely || judge ? byPlace(db, record, statement, other) : ready([other]),
  )).flat();
}

/** What was written side by side was meant to hold so, unless one denies the other, or tells of a change at a later date. */
function standsBeside(
  record: NewRecord,
  { change }: Statement,
  { relation }: Nearby,
  stored: NewRecord,
): boolean {
  const isLaterChange =
    change && !record.undated && !stored.undated && record.confirmedAt > stored.confirmedAt;
  return relation === "conflicts" ? !isLaterChange : relation !== "repeats" && relation !== "denies";
}

/** Lines for two folders do not bear on each other. What names no folder may not mean this one, so it retires nothing there. */
function* byPlace(db: Reader, record: NewRecord, statement: Statement, other: Nearby): Work<Nearby[]> {
  const stored = yield* db.get(other.id);
  if (stored && areOfOneGroup(record, stored) && standsBeside(record, statement, other, stored)) return [];
  if (!stored || folderOf(stored) === folderOf(record)) return [other];
  if (areForOtherFolders(record, stored)) return [];
  const isAtOdds = other.relation === "denies" || other.relation === "conflicts";
  return [{ ...other, relation: isAtOdds ? "conflicts" : undefined }];
}
