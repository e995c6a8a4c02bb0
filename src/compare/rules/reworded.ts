import type { Relation } from "../../model/succession.js";
import { type Clause, subjectOf } from "../clause.js";
import { MANY_VALUED, PREPOSITIONS } from "../grammar-words.js";
import { areRivals, holds, isNumber, isValue, type Word } from "../word.js";
import {
  areOfDifferentCases,
  circumstancesOf,
  contrast,
  labelsOf,
  lacking,
  ownSubject,
  purposesOf,
} from "./cases.js";
import type { Pair, Parsed } from "./pair.js";

/** Cosines under all-MiniLM-L6-v2. */
const SAME_TOPIC = 0.6;
const SAME_CLAIM = 0.75;
const SAME_MEANING = 0.93;

const verbOf = ({ words, verbAt }: Clause) => words[verbAt];

function standing({ change, clause }: Parsed): Word[] {
  return change ? [...change.topic, ...change.successor] : clause.content;
}

/** Like sentences with unlike subjects are about two things. Reworded ones may name one thing in two ways. */
function haveOtherSubjects(a: Clause, b: Clause, values: Word[]): boolean {
  const [ownA, ownB] = [lacking(ownSubject(a, b), values), lacking(ownSubject(b, a), values)];
  if (ownA.some(isValue) && ownB.some(isValue)) return true;
  const isParallel = verbOf(a)?.stem === verbOf(b)?.stem;
  if (isParallel && ownA.length + ownB.length > 0 && subjectOf(a).length > 0 && subjectOf(b).length > 0)
    return true;
  return false;
}

/** One fact denies what the other affirms, in other words. */
export function byDenial({ said, known, similarity }: Pair): Relation | undefined {
  const [denial, claim] = said.negated ? [said, known] : [known, said];
  const [denied, claimed] = [denial.clause.content, standing(claim)];
  const [onlyDenied, onlyClaimed] = [lacking(denied, claimed), lacking(claimed, denied)];
  const shared = denied.length - onlyDenied.length;
  if (shared === 0 || areOfDifferentCases(said.clause, known.clause)) return undefined;
  const isParallel = verbOf(said.clause)?.stem === verbOf(known.clause)?.stem;
  if (
    isParallel &&
    verbOf(said.clause)?.text !== "be" &&
    contrast(subjectOf(said.clause), subjectOf(known.clause))
  )
    return undefined;
  if (haveOtherSubjects(said.clause, known.clause, [])) return undefined;
  if (onlyDenied.length === 0)
    return shared > 1 || denied.some(isValue) || onlyClaimed.length === 0 ? "conflicts" : undefined;
  // A denial of one case, or of another value, leaves the claim standing.
  const narrowing = [...purposesOf(denial.clause), ...circumstancesOf(denial.clause)];
  if (onlyDenied.some((word) => isValue(word) || narrowing.includes(word))) return undefined;
  const isNews = said.clause.isNews;
  if (onlyClaimed.length === 0) return isNews || similarity >= SAME_CLAIM ? "conflicts" : undefined;
  // With the verb unchanged, what differs is the thing denied: "eats fish", "does not eat pork".
  if (isParallel && !isNews) return undefined;
  const isMostlyShared = shared >= 2 && shared > onlyDenied.length && !isParallel;
  return isMostlyShared || similarity >= (isNews && !isParallel ? SAME_TOPIC : SAME_CLAIM)
    ? "conflicts"
    : undefined;
}

/** The words of each that give one property different values, and how sure it is that the property is one. */
function clashOf(said: Clause, known: Clause, onlySaid: Word[], onlyKnown: Word[]) {
  const rivals = onlySaid.filter((word) => onlyKnown.some((other) => areRivals(word, other)));
  if (rivals.length > 0) {
    const others = onlyKnown.filter((word) => rivals.some((other) => areRivals(other, word)));
    return { values: [...rivals, ...others], sort: "rivals" } as const;
  }
  const amounts = (words: Word[], clause: Clause) =>
    lacking(words.filter(isNumber), [...labelsOf(clause), ...subjectOf(clause)]);
  const [saidAmounts, knownAmounts] = [amounts(onlySaid, said), amounts(onlyKnown, known)];
  if (saidAmounts.length > 0 && knownAmounts.length > 0)
    return { values: [...saidAmounts, ...knownAmounts], sort: "numbers" } as const;
  const names = (words: Word[]) => words.filter(({ sort, kind }) => sort === "name" && !kind);
  const [saidNames, knownNames] = [names(onlySaid), names(onlyKnown)];
  if (saidNames.length === 0 || knownNames.length === 0) return undefined;
  const areSubjects =
    saidNames.some((word) => subjectOf(said).includes(word)) &&
    knownNames.some((word) => subjectOf(known).includes(word));
  return areSubjects ? undefined : ({ values: [...saidNames, ...knownNames], sort: "names" } as const);
}

/** It goes on, after its value, to say where or what for, and the other does not. */
function isNarrower(clause: Clause, other: Clause, own: Word[]): boolean {
  const cases = [
    ...purposesOf(clause),
    ...circumstancesOf(clause).filter(({ text }) => /^(?:stag|dev|local|preview|qa|week)/.test(text)),
  ];
  const last = clause.words.at(-1);
  const endsInPlace =
    PREPOSITIONS.has(clause.words.at(-2)?.text ?? "") && clause.words.slice(clause.verbAt, -2).some(isValue);
  const isParallel = verbOf(clause)?.stem === verbOf(other)?.stem;
  return own.some((word) => cases.includes(word) || (isParallel && endsInPlace && word === last));
}

/** Two affirmed facts in different words: do they give one thing two values, or say the same? */
export function byRewording({ said, known, similarity }: Pair): Relation | undefined {
  const [a, b] = [said.clause, known.clause];
  const [saidWords, knownWords] = [standing(said), standing(known)];
  const [onlySaid, onlyKnown] = [lacking(saidWords, knownWords), lacking(knownWords, saidWords)];
  if (onlySaid.length === 0 || onlyKnown.length === 0) return undefined;
  const clash = clashOf(a, b, onlySaid, onlyKnown);
  if (areOfDifferentCases(a, b) || haveOtherSubjects(a, b, clash?.values ?? [])) return undefined;
  if (!clash) {
    if (similarity >= SAME_MEANING && ![...onlySaid, ...onlyKnown].some(isValue)) return "resembles";
    const isMany = a.words.some(({ stem }) => MANY_VALUED.has(stem));
    return a.isNews && !isMany && similarity >= SAME_TOPIC ? "conflicts" : undefined;
  }
  const { values, sort } = clash;
  const isContext = (word: Word) =>
    !values.includes(word) && !values.some(({ kind }) => kind?.jobs.has(word.sense));
  const [ownSaid, ownKnown] = [onlySaid.filter(isContext), onlyKnown.filter(isContext)];
  if (isNarrower(a, b, ownSaid) || isNarrower(b, a, ownKnown)) return undefined;
  const isMany = ({ words, verbAt }: Clause) =>
    words.slice(verbAt, verbAt + 2).some(({ stem }) => MANY_VALUED.has(stem));
  const isParallel = verbOf(a)?.stem === verbOf(b)?.stem;
  if (isMany(a) && isMany(b) && (isParallel || sort !== "numbers")) return undefined;
  const shared = saidWords.filter((word) => holds(knownWords, word));
  const fewestOwn = Math.min(ownSaid.length, ownKnown.length);
  const mostOwn = Math.max(ownSaid.length, ownKnown.length);
  if (sort === "names") {
    const sharesProperty = shared.some(
      (word) => word.sort === "plain" && !(subjectOf(a).includes(word) && subjectOf(b).includes(word)),
    );
    return sharesProperty && fewestOwn === 0 && mostOwn <= 2 && !isMany(a) && !isMany(b)
      ? "conflicts"
      : undefined;
  }
  // Sentences that run alike and differ in a second place speak of two things: "2 cats", "3 dogs".
  if (isParallel && fewestOwn > 0 && !a.isNews) return undefined;
  const isContained = fewestOwn === 0 && (shared.length > 0 || (sort === "rivals" && mostOwn === 0));
  const isMostlyShared = shared.length >= 2 && shared.length >= fewestOwn;
  return isContained || isMostlyShared || similarity >= SAME_TOPIC ? "conflicts" : undefined;
}
