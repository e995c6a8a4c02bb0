import { isContent, isValue, readWord, readWords, type Word } from "../compare/words.js";
import { CONTRASTS, isReversal } from "../negation.js";
import { setOf } from "../patterns.js";
import { sentencesOf } from "../sentences.js";
import { rivalToolsOf } from "../tool-names.js";
import { CONDITIONS, DISTANCING, isEnglish, LIMITING_PHRASES, LIMITS, tokensIn } from "./quotes.js";

const senses = (list: string) => new Set([...setOf(list)].map((word) => readWord(word).sense));

/** They frame a fact or keep a chat going, and claim nothing. */
const FRAMING = senses(
  `user person developer i he she they one team project repo repository codebase everyone say said told stated
   confirmed asked remember note keep mind forget update memory yes yeah yep ok okay sure right correct true fine
   good great thanks thank sounds looks ahead continue proceed let lets btw fyi hey well way last week month
   recently yesterday new longer future forward make made done get got set thing need`,
);

/** Whoever uses a thing may be said to prefer it, or to have moved to it. */
const STANCES = senses(
  `use prefer preference like love want choose chose pick go went run switch move migrate adopt decide decision
   stick change`,
);

/** They name the sort of a value, which a speaker leaves out and a fact puts in. */
const SORTS = senses(
  `branch package manager dependency install database server version tool framework library language file folder
   directory port environment command script runner editor name number value setting code style format city`,
);

const STANDING =
  /\b(?:always|never|every|whenever|from now on|going forward|by default|in (?:the )?future)\b/i;
const BREAK = /^(?:[,;:(.!。，；—–-]|and|but|because|so|or)$/;
const ORDERS = /^(?:before|after|than|over|then|into)$/;

interface Term {
  word: Word;
  /** It is denied, switched off or given up. */
  isNegative: boolean;
  role: "telling" | "stance" | "sort";
}

/** A clause, as the terms that it affirms and denies. */
interface Part {
  terms: Term[];
  /** Swapping its terms would change its sense. */
  isOrdered: boolean;
  isCondition: boolean;
}

interface Sentence {
  parts: Part[];
  /** It says that it holds every time. */
  isStanding: boolean;
  /** It says that it holds for a while. */
  isLimited: boolean;
  /** It reports or supposes. */
  isDistant: boolean;
}

const isQualifier = ({ text }: Word) =>
  isReversal(text) || CONTRASTS.has(text) || /^(?:always|every|only|unless|except|whenever)$/.test(text);

function termsOf(words: Word[]): Term[] {
  const isReversed = words.filter(({ text }) => isReversal(text)).length % 2 === 1;
  const isMove = words.some(({ sense }) => STANCES.has(sense)) && words.some(({ text }) => text === "to");
  let isFormer = false;
  return words.flatMap((word) => {
    const { text, sense } = word;
    if (CONTRASTS.has(text) || (isMove && text === "from")) isFormer = true;
    else if (text === "over" && words.some((other) => STANCES.has(other.sense))) isFormer = true;
    else if (isFormer && /^(?:to|with|by)$/.test(text)) isFormer = false;
    if (!isContent(word) || isQualifier(word) || FRAMING.has(sense)) return [];
    const role = word.isProper
      ? "telling"
      : STANCES.has(sense)
        ? "stance"
        : SORTS.has(sense)
          ? "sort"
          : "telling";
    return [{ word, role, isNegative: isReversed !== isFormer }];
  });
}

function readSentence(text: string): Sentence {
  const { words } = readWords(text.replace(LIMITING_PHRASES, ""));
  const clauses: Word[][] = [[]];
  for (const word of words) {
    if (BREAK.test(word.text)) clauses.push([]);
    else clauses.at(-1)?.push(word);
  }
  const has = (list: ReadonlySet<string>, among = words) => among.some((word) => list.has(word.text));
  return {
    parts: clauses.map((clause) => ({
      terms: termsOf(clause),
      isOrdered: clause.some((word) => ORDERS.test(word.text)),
      isCondition: has(CONDITIONS, clause),
    })),
    isStanding: STANDING.test(text),
    isLimited: has(LIMITS) || text.search(LIMITING_PHRASES) !== -1,
    isDistant: has(DISTANCING),
  };
}

function readSentences(text: string): Sentence[] {
  return sentencesOf(text).map(readSentence);
}

function termsIn(sentences: readonly Sentence[]): Term[] {
  return sentences.flatMap(({ parts }) => parts.flatMap(({ terms }) => terms));
}

/** A person says a fact in a few sentences. Past this, the work would grow with the square. */
const LONGEST_FACT = 2000;

export interface QuotedFact {
  fact: string;
  /** The memory will end, so its fact need not repeat "until Friday". */
  ends: boolean;
  /** What it would replace. A person's own memory lends its words: "The API port is 8080" after "port 8080". */
  replaces: readonly { fact: string; vouched: boolean }[];
}

const isTelling = ({ role }: Term) => role === "telling";
const sameSense = (a: Term, b: Term) => a.word.sense === b.word.sense;
const agree = (a: Term, b: Term) => sameSense(a, b) && a.isNegative === b.isNegative;

/** "Yes, go ahead" and "run the tests" could stand behind any fact. */
function isCommonPhrase(said: Term[]): boolean {
  const telling = said.filter(isTelling);
  const others = said.filter(({ role }) => role !== "stance");
  return telling.length === 0 || (others.length < 2 && !telling.some(({ word }) => isValue(word)));
}

function isAbout(said: Term[], fact: string): boolean {
  const terms = termsIn(readSentences(fact.slice(0, LONGEST_FACT))).filter(({ role }) => role !== "stance");
  return terms.some((term) =>
    said.some((other) => sameSense(term, other) || rivalToolsOf(term.word.text).includes(other.word.sense)),
  );
}

function areInOrder(terms: Term[], among: Term[], maySkip: boolean): boolean {
  const places = terms.map((term) => among.findIndex((other) => agree(term, other)));
  return places.every((place, at) => {
    const step = place - (places[at - 1] ?? place - 1);
    return place !== -1 && (maySkip ? step >= 0 : step === 0 || step === 1);
  });
}

/** Terms of two clauses may be joined only as they stood, or "tabs in Go, spaces in C" would give "tabs in C". */
function holdsTerms({ parts }: Sentence, terms: Term[]): boolean {
  const inOne = ({ terms: among, isOrdered }: Part) =>
    isOrdered
      ? areInOrder(terms, among, true)
      : terms.every((term) => among.some((other) => agree(term, other)));
  return parts.some(inOne) || areInOrder(terms, parts.flatMap((part) => part.terms).filter(isTelling), false);
}

/** A fact may say less than its sentence, but not hold in more cases or for longer. */
function keepsBounds(said: Sentence, claimed: Sentence, all: Term[], ends: boolean): boolean {
  const conditions = said.parts.flatMap(({ terms, isCondition }) =>
    isCondition ? terms.filter(isTelling) : [],
  );
  return (
    !said.isDistant &&
    (!said.isLimited || ends) &&
    (!claimed.isStanding || !said.isLimited) &&
    conditions.every((condition) => all.some((term) => sameSense(term, condition)))
  );
}

function cutsOtherLanguage(quote: string, fact: string): boolean {
  const spelt = (text: string) => ` ${tokensIn(text).join(" ")} `;
  const whole = spelt(fact);
  return sentencesOf(quote).some((sentence) => !isEnglish(sentence) && !whole.includes(spelt(sentence)));
}

/** Why a quote does not make a fact the speaker's own, if it does not. It compares words, so a free paraphrase or a translation fails. */
export function whyUnsupported(quote: string, { fact, ends, replaces }: QuotedFact): string | undefined {
  if (fact.length > LONGEST_FACT) return "the fact is too long for a quote to cover";
  const sentences = readSentences(quote);
  const said = termsIn(sentences);
  if (isCommonPhrase(said)) return "it is a common phrase, which could be quoted for any fact";
  if (!replaces.every((old) => isAbout(said, old.fact)))
    return "it is not about the memory that would be replaced";

  if (cutsOtherLanguage(quote, fact))
    return "it does not read as English, so the fact must have it word for word";

  const lenders = replaces.flatMap((old) =>
    old.vouched ? readSentences(old.fact.slice(0, LONGEST_FACT)) : [],
  );
  const lent = termsIn(lenders);
  const isInQuote = (term: Term) => said.some((other) => sameSense(term, other));
  const needsNoQuote = (term: Term) =>
    !isInQuote(term) && lent.some((old) => (term.isNegative ? sameSense(term, old) : agree(term, old)));

  const claims = readSentences(fact);
  const all = termsIn(claims);
  const isSupported = (claimed: Sentence, { terms, isOrdered }: Part) => {
    // Vague words are free only as the setting of a telling one.
    const counts = (term: Term) =>
      isTelling(term) || !terms.some(isTelling) || (isOrdered && isInQuote(term));
    const needed = terms.filter((term) => counts(term) && !needsNoQuote(term));
    if (needed.length === 0) return true;
    return sentences.some(
      (sentence) => holdsTerms(sentence, needed) && keepsBounds(sentence, claimed, all, ends),
    );
  };
  const generalises =
    claims.some(({ isStanding }) => isStanding) &&
    ![...sentences, ...lenders].some(({ isStanding }) => isStanding);
  const addsStance =
    all.some(({ role }) => role === "stance") &&
    all.filter(isTelling).length < 2 &&
    !said.some(({ role }) => role === "stance");
  const holds =
    all.some((term) => isTelling(term) && isInQuote(term)) &&
    !generalises &&
    !addsStance &&
    claims.every((claimed) => claimed.parts.every((part) => isSupported(claimed, part)));
  return holds ? undefined : "the fact says more than the quote, or something else";
}
