import {
  AUXILIARIES,
  CLAUSE_OPENERS,
  GENERIC,
  PAST_FORMS,
  PREPOSITIONS,
  PROSPECTS,
  VERBS,
} from "./grammar-words.js";
import { OFF_WORDS, ON_WORDS } from "./polarity-words.js";
import { isContent, isValue, type Word } from "./word.js";

/** As much of a claim's grammar as its word order shows. */
export interface Clause {
  words: Word[];
  /** The words that say something of their own. */
  content: Word[];
  /** Those of them that come before the main verb. */
  subject: Word[];
  /** Where the main verb is, or -1. */
  verbAt: number;
  time: "present" | "past" | "prospect";
  /** Its main verb is negated, or it says that something is off, but not both. */
  isDenial: boolean;
  /** It says "now", and so admits that things were otherwise. */
  isNews: boolean;
  /** It says "also", and so leaves what was said before standing. */
  isAddition: boolean;
}

const isPastForm = ({ text, sort }: Word) =>
  PAST_FORMS.has(text) || (sort === "plain" && /[^e]ed$/.test(text));

function mayBeVerb(words: Word[], at: number): boolean {
  const [before, word] = [words[at - 1], words[at]];
  if (!before || word?.sort !== "plain" || word.article || word.text.endsWith("ing")) return false;
  return !PREPOSITIONS.has(before.text) && !/^(?:of|s|our|my|their|its)$/.test(before.text);
}

/** In "the branch that is deployed is main" the first belongs to the subject. */
function findAuxiliary(words: Word[]): number {
  const after = (start: number) =>
    words.findIndex(({ text, sort }, at) => at > start && sort === "small" && AUXILIARIES.has(text));
  const first = after(0);
  const isInSubject = words[0]?.article === "the" && /^(?:that|which|who|where)$/.test(words[1]?.text ?? "");
  return isInSubject && first !== -1 && after(first) !== -1 ? after(first) : first;
}

function findVerb(words: Word[]): number {
  const known = words.findIndex(
    (word, at) => mayBeVerb(words, at) && (VERBS.has(word.stem) || isPastForm(word)),
  );
  const auxiliary = findAuxiliary(words);
  // In "test runs are slow" the likely verb is a noun, but not in "tests run when the branch is pushed".
  const isInSubclause =
    known !== -1 && words.slice(known, auxiliary).some(({ text }) => CLAUSE_OPENERS.has(text));
  if (auxiliary !== -1 && !isInSubclause) return auxiliary;
  if (known !== -1) return known;
  const [first] = words;
  if (first && !first.article && VERBS.has(first.stem) && !/(?:s|ing)$/.test(first.text)) return 0;
  const inflected = words.findIndex(
    ({ text }, at) => mayBeVerb(words, at) && (/[^s]s$/.test(text) || words[at - 1]?.text === "we"),
  );
  if (inflected !== -1) return inflected;
  // A plural subject leaves its verb bare: "alerts fire after 5 minutes".
  return words.findIndex((_, at) => mayBeVerb(words, at) && /s$/.test(words[at - 1]?.text ?? ""));
}

function timeOf(words: Word[], verbAt: number): Clause["time"] {
  const isProspect = (word: Word, at: number) =>
    PROSPECTS.has(word.text) &&
    word.sort !== "name" &&
    // "The free plan" is a thing and "wants tea" a liking, where "plans to" and "wants to" look ahead.
    (!/^(?:plan|want)/.test(word.text) || /^(?:to|on)$/.test(words[at + 1]?.text ?? ""));
  if (words.some(isProspect)) return "prospect";
  const [verb, next] = [words[verbAt], words[verbAt + 1]];
  const isPerfect = verb?.text === "have" && next !== undefined && !next.article && isPastForm(next);
  return (verb && isPastForm(verb)) || isPerfect ? "past" : "present";
}

const ADDITIONS = /^(?:too|another|additional(?:ly)?|well)$/;
const isSwitch = ({ text }: Word) => ON_WORDS.has(text) || OFF_WORDS.has(text);
const isTelling = (word: Word) =>
  isContent(word) && !isSwitch(word) && (isValue(word) || !GENERIC.has(word.stem));

/** Gives nothing for a claim whose negation lies in a later phrase: "reminds us not to deploy". */
export function readClause(
  words: Word[],
  fillers: string[],
  negatedAt: number | undefined,
): Clause | undefined {
  const verbAt = findVerb(words);
  const lastPlace = AUXILIARIES.has(words[verbAt]?.text ?? "") ? verbAt + 1 : verbAt;
  if (negatedAt !== undefined && verbAt !== -1 && negatedAt > lastPlace) return undefined;
  const isNews = fillers.includes("now") || fillers.includes("anymore") || words.at(-1)?.text === "instead";
  const time = timeOf(words, verbAt);
  // What was switched, or is so now, holds at present whatever the tense of the verb.
  const lasts = time === "past" && (isNews || words.some(isSwitch));
  const isOff = words.some(({ text }, at) => OFF_WORDS.has(text) && words[at - 1]?.text !== "day");
  return {
    words,
    content: words.filter(isTelling),
    subject: words.slice(0, Math.max(verbAt, 0)).filter(isTelling),
    verbAt,
    time: lasts ? "present" : time,
    isDenial: (negatedAt !== undefined) !== isOff,
    isNews,
    isAddition: fillers.includes("also") || words.some(({ text }) => ADDITIONS.test(text)),
  };
}

export function verbOf({ words, verbAt }: Clause): Word | undefined {
  return words[verbAt];
}
