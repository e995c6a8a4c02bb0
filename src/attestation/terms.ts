import { tokensOf } from "../compare/tokens.js";
import { isContent, readWord, type Word } from "../compare/word.js";
import { sentencesOf } from "../speech/own-words.js";
import { CONDITIONS, CONTRASTS, DISTANCING, LIMITING_PHRASES, LIMITS, REVERSALS } from "./qualifiers.js";

const senses = (list: string) => new Set(list.split(/\s+/).map((word) => readWord(word).sense));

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

export interface Term {
  word: Word;
  /** It is denied, switched off or given up. */
  isNegative: boolean;
  role: "telling" | "stance" | "sort";
}

/** A clause, as the terms that it affirms and denies. */
export interface Part {
  terms: Term[];
  /** Swapping its terms would change its sense. */
  isOrdered: boolean;
  isCondition: boolean;
}

export interface Sentence {
  parts: Part[];
  /** It says that it holds every time. */
  isStanding: boolean;
  /** It says that it holds for a while. */
  isLimited: boolean;
  /** It reports or supposes. */
  isDistant: boolean;
}

const isQualifier = ({ text }: Word) =>
  REVERSALS.has(text) || CONTRASTS.has(text) || /^(?:always|every|only|unless|except|whenever)$/.test(text);

function termsOf(words: Word[]): Term[] {
  const isReversed = words.filter(({ text }) => REVERSALS.has(text)).length % 2 === 1;
  const isMove = words.some(({ sense }) => STANCES.has(sense)) && words.some(({ text }) => text === "to");
  let isFormer = false;
  return words.flatMap((word) => {
    const { text, sense } = word;
    if (CONTRASTS.has(text) || (isMove && text === "from")) isFormer = true;
    else if (text === "over" && words.some((other) => STANCES.has(other.sense))) isFormer = true;
    else if (isFormer && /^(?:to|with|by)$/.test(text)) isFormer = false;
    if (!isContent(word) || isQualifier(word) || FRAMING.has(sense)) return [];
    const role = word.kind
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
  const { words } = tokensOf(text.replace(LIMITING_PHRASES, ""));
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

export function readSentences(text: string): Sentence[] {
  return sentencesOf(text).map(readSentence);
}

export function termsIn(sentences: readonly Sentence[]): Term[] {
  return sentences.flatMap(({ parts }) => parts.flatMap(({ terms }) => terms));
}
