import type { Relation } from "../../model/succession.js";
import type { Clause } from "../clause.js";
import { MANY_VALUED, PREPOSITIONS } from "../grammar-words.js";
import { areRivals, isNumber, isValue, type Word } from "../word.js";
import {
  areOfDifferentCases,
  haveOneVerb,
  haveOtherObjects,
  haveOtherSubjects,
  isOutsideProduction,
  labelsOf,
  lacking,
  nameOtherSubjects,
  purposesOf,
  sharedTopic,
} from "./cases.js";
import {
  type Pair,
  SAME_CLAIM,
  SAME_FIELD,
  SAME_MEANING,
  SAME_PROPERTY,
  SAME_TOPIC,
  standing,
} from "./pair.js";

const MANNER = /^(?:in|on|at|to|by|with|via|through|from|as|into)$/;

/** The words by which two facts may give one property different values. */
interface Clash {
  sort: "rivals" | "numbers" | "names";
  values: Word[];
}

function clashOf(a: Clause, b: Clause, onlyA: Word[], onlyB: Word[]): Clash | undefined {
  const rivals = (words: Word[], others: Word[]) =>
    words.filter((word) => others.some((other) => areRivals(word, other)));
  const values = [...rivals(onlyA, onlyB), ...rivals(onlyB, onlyA)];
  if (values.length > 0) return { sort: "rivals", values };

  const amounts = (words: Word[], clause: Clause) =>
    lacking(words.filter(isNumber), [...labelsOf(clause), ...clause.subject]);
  const [amountsA, amountsB] = [amounts(onlyA, a), amounts(onlyB, b)];
  if (amountsA.length > 0 && amountsB.length > 0)
    return { sort: "numbers", values: [...amountsA, ...amountsB] };

  const names = (words: Word[]) => words.filter(({ sort }) => sort === "name");
  const [namesA, namesB] = [names(onlyA), names(onlyB)];
  if (namesA.length === 0 || namesB.length === 0) return undefined;
  const doOtherJobs = namesA.some(({ kind }) => kind) && namesB.some(({ kind }) => kind);
  const isSubject = (words: Word[], clause: Clause) => words.some((word) => clause.subject.includes(word));
  if (doOtherJobs || (isSubject(namesA, a) && isSubject(namesB, b))) return undefined;
  return { sort: "names", values: [...namesA, ...namesB] };
}

/** It says where or what for, in words of its own. Production is what a fact means if it does not say. */
function isNarrower(clause: Clause, other: Clause, own: Word[]): boolean {
  const { words, verbAt } = clause;
  const places = clause.content.filter(isOutsideProduction);
  const cases = haveOneVerb(clause, other) && !clause.isNews ? [...places, ...purposesOf(clause)] : places;
  const endsInPlace = PREPOSITIONS.has(words.at(-2)?.text ?? "") && words.slice(verbAt, -2).some(isValue);
  const last = endsInPlace && haveOneVerb(clause, other) ? words.at(-1) : undefined;
  return own.some((word) => cases.includes(word) || word === last);
}

function isManyValued({ words, verbAt }: Clause): boolean {
  return words.slice(verbAt, verbAt + 2).some(({ stem, article }) => !article && MANY_VALUED.has(stem));
}

/** Whether what is left of two facts, without their clashing values, names one property. */
function nameOneProperty({ said, known, similarity }: Pair, { sort, values }: Clash): boolean {
  const [a, b] = [said.clause, known.clause];
  const isContext = (word: Word) => !values.includes(word);
  const isOwn = (word: Word) => isContext(word) && !values.some(({ kind }) => kind?.jobs.has(word.sense));
  const [wordsA, wordsB] = [standing(said).filter(isContext), standing(known).filter(isContext)];
  const [ownA, ownB] = [lacking(wordsA, wordsB).filter(isOwn), lacking(wordsB, wordsA).filter(isOwn)];
  if (isNarrower(a, b, ownA) || isNarrower(b, a, ownB)) return false;
  const shared = lacking(wordsA, lacking(wordsA, wordsB));
  const fewestOwn = Math.min(ownA.length, ownB.length);
  const mostOwn = Math.max(ownA.length, ownB.length);
  const topic = sharedTopic(a, b);
  if (a.isNews && mostOwn <= 5 && (topic.length > 0 || similarity >= SAME_TOPIC)) return true;
  if (mostOwn > 5) return false;

  if (sort === "names") {
    if (topic.length === 0 || isManyValued(a) || isManyValued(b) || haveOtherObjects(a, b)) return false;
    const isAboutName = shared.some(({ sort }) => sort === "name");
    return fewestOwn === 0 || (!isAboutName && !haveOneVerb(a, b) && similarity >= SAME_FIELD);
  }
  // Sentences that run alike and differ in a second place speak of two things: "2 cats", "3 dogs".
  if (haveOneVerb(a, b) && fewestOwn > 0 && a.words[a.verbAt]?.text !== "be") return false;
  if (fewestOwn === 0 && (shared.length > 0 || (sort === "rivals" && mostOwn <= 1))) return true;
  if (shared.length >= 2 && shared.length >= fewestOwn) return true;
  const areTools = sort === "rivals" && values.every(({ text }) => !text.includes("day"));
  return similarity >= (areTools || (topic.length > 0 && fewestOwn <= 1) ? SAME_FIELD : SAME_TOPIC);
}

/** Both say how or where the same thing is done: "tests live beside the code", "tests live in their own folder". */
function answerOneQuestion(a: Clause, b: Clause): boolean {
  const at = a.words.findIndex((word, index) => word.sense !== b.words[index]?.sense);
  const rests = [a.words.slice(at), b.words.slice(at)];
  if (at <= a.verbAt || a.verbAt < 1 || isManyValued(a) || a.words[at - 1]?.sort === "small") return false;
  const isManner = (rest: Word[]) =>
    rest.slice(0, 2).some(({ text }) => MANNER.test(text)) && !rest.some(isNumber);
  return at <= a.verbAt + 2 && rests.every(isManner);
}

/** Two affirmed facts in different words: do they give one thing two values, or say the same? */
export function byRewording(pair: Pair): Relation | undefined {
  const { said, known, similarity } = pair;
  const [a, b] = [said.clause, known.clause];
  if (nameOtherSubjects(a, b)) return undefined;
  const [onlyA, onlyB] = [lacking(standing(said), standing(known)), lacking(standing(known), standing(said))];
  // One only adds detail to the other.
  if (onlyA.length === 0 || onlyB.length === 0) return undefined;
  const clash = clashOf(a, b, onlyA, onlyB);
  if (!clash && similarity < SAME_PROPERTY) return undefined;
  if (areOfDifferentCases(a, b) || haveOtherSubjects(a, b, clash?.values)) return undefined;
  if (clash) {
    const areMany = isManyValued(a) && isManyValued(b) && (haveOneVerb(a, b) || clash.sort === "names");
    return !areMany && nameOneProperty(pair, clash) ? "conflicts" : undefined;
  }
  if (similarity >= SAME_CLAIM && answerOneQuestion(a, b)) return "conflicts";
  if (a.isNews && !isManyValued(a) && onlyA.length + onlyB.length <= 6) return "conflicts";
  return similarity >= SAME_MEANING && !haveOneVerb(a, b) && ![...onlyA, ...onlyB].some(isValue)
    ? "resembles"
    : undefined;
}
