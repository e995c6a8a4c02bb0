import type { Relation } from "../../model/succession.js";
import { type Clause, subjectOf } from "../clause.js";
import {
  ATTRIBUTES,
  CASE_OPENERS,
  MANY_VALUED,
  ONCE_ONLY,
  PREPOSITIONS,
  SETTINGS,
} from "../grammar-words.js";
import { areRivals, isContent, isNumber, isValue, type Word } from "../word.js";
import { stems } from "../word-lists.js";
import { areOfDifferentCases } from "./cases.js";
import { type Pair, saysNothingMore } from "./pair.js";

/** Two claims that are alike but for one stretch of words. */
export interface Swap {
  before: Word[];
  old: Word[];
  next: Word[];
  after: Word[];
}

const LONGEST_VALUE = 8;
const UNITS = stems(
  "ms millisecond second sec minute min hour day week month year kb mb gb tb % percent am pm",
);
const IN_CHARGE = stems("own lead manage head");

export function swapBetween(said: Clause, known: Clause): Swap | undefined {
  const [a, b] = [said.words, known.words];
  const shortest = Math.min(a.length, b.length);
  let start = 0;
  while (start < shortest && a[start]?.sense === b[start]?.sense) start++;
  let end = 0;
  while (start + end < shortest && a.at(-1 - end)?.sense === b.at(-1 - end)?.sense) end++;
  const [next, old] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  const fits = (value: Word[]) => value.length > 0 && value.length <= LONGEST_VALUE;
  if (start + end === 0 || !fits(next) || !fits(old)) return undefined;
  return { before: a.slice(0, start), old, next, after: a.slice(a.length - end) };
}

const hasRivals = ({ old, next }: Swap) => old.some((word) => next.some((other) => areRivals(word, other)));
const isQuantity = (value: Word[]) =>
  value.some(isNumber) && value.every((word) => isNumber(word) || UNITS.has(word.stem));
const isNamed = (value: Word[]) => value.filter(isContent).every(isValue) && value.some(isValue);
const unitsOf = (value: Word[]) =>
  value.map(({ stem, sense, sort }) => (sort === "number" ? sense : stem).replace(/[\d.,:]/g, "")).join();
const isCopula = (word: Word | undefined) => /^(?:be|=|:)$/.test(word?.text ?? "");

/** "Postgres is the main database": the value comes first, and "the" says that there is one. */
function byValueFirst(swap: Swap, { words, verbAt }: Clause): Relation | undefined {
  const { before, old, next, after } = swap;
  if (before.length > 0 || next.length !== verbAt || old.some(isNumber) || next[0]?.article) return undefined;
  const role = words[verbAt + 1];
  const isTheOne =
    isCopula(after[0]) && role?.sort !== "small" ? role?.article === "the" : role?.text === "our";
  const isInCharge = IN_CHARGE.has(after[0]?.stem ?? "") && role?.article === "the";
  const doesTheJob = hasRivals(swap) && after.some(({ sense }) => next[0]?.kind?.jobs.has(sense));
  return isTheOne || isInCharge || doesTheJob ? "conflicts" : undefined;
}

function byQuantity({ said, known }: Pair, { before, old, next, after }: Swap): Relation | undefined {
  const [a = "", b = ""] = [old[0]?.sense, next[0]?.sense];
  // 15.4 is a kind of 15.
  if (a.startsWith(`${b}.`) || b.startsWith(`${a}.`)) return undefined;
  const predicate = before.slice(said.clause.verbAt);
  const isVersion = before.at(-1)?.sort === "name" || before.at(-1)?.text === "version";
  const isOneOfMany = predicate.some(({ stem, sense }) => MANY_VALUED.has(stem) && sense !== "requir");
  if (isVersion && isOneOfMany) return undefined;
  const head = subjectOf(said.clause).filter(
    (_, at, subject) => at === subject.length - 1 || !!subject[at + 1],
  );
  const isAssigned = predicate[0]?.text === "=";
  const isSetting =
    isCopula(predicate[0]) &&
    predicate.slice(1).every(({ text }) => text === "set" || text === "to") &&
    (isAssigned || namesSetting(before.slice(0, said.clause.verbAt), head));
  const isSure = said.clause.isNews || (isSetting && unitsOf(old) === unitsOf(next));
  const isOnlyNumber = ![...before, ...after].some((word) => word.text === "and" || word.text === "or");
  return isSure && isOnlyNumber && isClearCut(said, known) ? "denies" : "conflicts";
}

/** The subject's head, before any "of" or "in", is a setting: "the pool size in production", `MAX_SIZE`. */
function namesSetting(subject: Word[], _head: Word[]): boolean {
  const end = subject.findIndex(({ text }) => text === "of" || PREPOSITIONS.has(text));
  const phrase = subject.slice(0, end === -1 ? undefined : end);
  const head = phrase.at(-1);
  if (!head || head.text.endsWith("s")) return false;
  return SETTINGS.has(head.stem) || /(?:^|_)(?:max|min|timeout|limit|port|size|ttl)(?:_|$)/.test(head.text);
}

function isClearCut(...statements: Pair["said"][]): boolean {
  return statements.every(
    (statement) => saysNothingMore(statement) && !statement.hedged && statement.clause.time === "present",
  );
}

function byValue({ said, known }: Pair, swap: Swap): Relation | undefined {
  const { before, old, next, after } = swap;
  const { verbAt, isNews, time } = said.clause;
  const [subject, predicate] = [before.slice(0, verbAt), before.slice(verbAt)];
  // The values may share their first words, as "New York" and "New Delhi" do.
  const lead = predicate.slice(0, predicate.findLastIndex(({ sort }) => sort !== "name") + 1);
  const [last, noun] = [lead.at(-1), lead.at(-2)];
  const isEquation =
    lead.length === 1 && (isCopula(last) || last?.text === "was") && next[0]?.article !== "a";
  const hasOneValue = subject.some(
    ({ stem, text }) => text === "of" || text === "that" || ATTRIBUTES.has(stem) || SETTINGS.has(stem),
  );
  // "The" says that there is just one, in "the owner of the repository is …" as in "holds the rank of …".
  const isUnique = (isEquation && hasOneValue) || (last?.text === "of" && noun?.article === "the");
  const areNames = isNamed(old) && isNamed(next);
  const areRivalValues = hasRivals(swap);
  const narrows = [...old, ...next].some(({ text }) => PREPOSITIONS.has(text) || text === "least");
  if (narrows && !(isUnique && areNames)) return undefined;
  if (!isUnique) {
    if (
      lead.some(({ stem }) => MANY_VALUED.has(stem)) &&
      !(areRivalValues && lead.length > 1 && lead[0]?.text === "have")
    )
      return undefined;
    if (time === "past" && !(areNames && lead.some(({ stem }) => ONCE_ONLY.has(stem)))) return undefined;
    // After a value, a further phrase says where or what for: "uses Redis for locks".
    const followsValue = predicate.slice(1, lead.length).some(isValue);
    if (
      followsValue &&
      PREPOSITIONS.has(last?.text ?? "") &&
      (!areRivalValues || CASE_OPENERS.has(last?.text ?? ""))
    )
      return undefined;
  }
  if (
    !areRivalValues &&
    !isUnique &&
    old.some(({ kind }) => kind) &&
    next.some(({ kind }) => kind) &&
    lead.length === 1
  )
    return undefined;
  const isShort = old.length <= 2 && next.length <= 2 && !old[0]?.article === !next[0]?.article;
  const isPlaced = PREPOSITIONS.has(last?.text ?? "") || last?.text === "of";
  const isFramed = isPlaced || (after.length > 0 && verbAt > 0 && (areNames || !isCopula(last)));
  const isUse = last?.stem === "us";
  const isLikely =
    isUnique ||
    areRivalValues ||
    (areNames && (isFramed || !isUse)) ||
    (isShort && (isNews || (isFramed && last?.text !== "of" && last?.text !== "for")));
  if (!isLikely) return undefined;
  const isWhole = [old, next].every((value) => !value.some(({ text }) => /^(?:and|or|,)$/.test(text)));
  const isSingle =
    isUnique ||
    (areRivalValues && old.length === 1 && next.length === 1) ||
    (areNames && (isEquation || lead[0]?.sense === "live"));
  return isNews && isSingle && isWhole && isClearCut(said, known) ? "denies" : "conflicts";
}

/** How two affirmed facts stand that put different values in one frame. */
export function byOtherValue(pair: Pair, swap: Swap): Relation | undefined {
  const [said, known] = [pair.said.clause, pair.known.clause];
  if (said.verbAt === -1) return undefined;
  if (swap.before.length <= said.verbAt)
    return said.time === "present" ? byValueFirst(swap, said) : undefined;
  const isRole =
    swap.before.at(-1)?.text === "for" &&
    swap.before.length === said.verbAt + 3 &&
    isNamed(swap.old) &&
    isNamed(swap.next) &&
    isCopula(said.words[said.verbAt]);
  if (!isRole && areOfDifferentCases(said, known)) return undefined;
  if (!isQuantity(swap.old) || !isQuantity(swap.next)) return byValue(pair, swap);
  const isOnce = swap.before.some(({ stem }) => ONCE_ONLY.has(stem));
  return said.time === "present" || isOnce ? byQuantity(pair, swap) : undefined;
}
