import { cached } from "../util/caches.js";
import { type Change, readChange } from "./change.js";
import { type Clause, readClause } from "./clause.js";
import {
  CASE_WORDS,
  COPULAS,
  EXCEPTION_WORDS,
  HEDGES,
  NEGATORS,
  REMARK_WORDS,
  SWITCH_STATES,
} from "./polarity-words.js";
import { tokensOf } from "./tokens.js";
import { isContent, readWord, type Word } from "./word.js";
import { wordingOf } from "./wording.js";

/** A fact's main claim, apart from whether it is affirmed or denied. */
export interface Statement {
  /** The claim's words in order, without negation. Empty if it has none. */
  frame: string;
  negated: boolean;
  /** It is hedged, or about the past, so that its negation may be true too. */
  hedged: boolean;
  /** What follows the claim. */
  tail: "none" | "remark" | "exception" | "more";
  /** For an announced change, the words that name the old value or, if it names none, the thing changed. */
  formerly: string[];
  /** The whole text, as a repeat would share it. */
  wording: string;
  /** Absent from small talk, questions and long claims, which are compared by their frames alone. */
  clause: Clause | undefined;
  change: Change | undefined;
}

const LONGEST_CLAUSE = 32;

const BREAKS = /^[,;(.!。，；—–-]$/;
const AFTER_A_STATE = /^(?:in|on|for|by|at|during|across)$/;
/** "Not always" and "not only" deny less than the whole claim. */
const PARTIAL = /^(?:always|only|all|every|just)$/;
/** "A replica is healthy" and "A replica is not healthy" may speak of two replicas. */
const INDEFINITE_OPENING = /^(?:an?|another|one|two|three|\d+|some(?:one|body|thing))\s/i;
const EXCLAIMS_OR_ASKS = /[!?](?:\s|$)/;
const SPEAKER = /^(?!(?:update|correction|changed?|note|decision):)\S{1,40}: /i;
const CHATS = /\b(?:I|you|thanks)\b/i;

function endsClaim(token: string): boolean {
  return BREAKS.test(token) || REMARK_WORDS.has(token) || EXCEPTION_WORDS.has(token);
}

/** A comma ends the claim only before a reason or an exception. Elsewhere it may be part of a list. */
function endOfClaim(tokens: string[]): number {
  const end = tokens.findIndex((token, at) => {
    if (at < 2 || !endsClaim(token)) return false;
    return token === "," || token === "，" ? endsClaim(tokens[at + 1] ?? ".") : true;
  });
  return end === -1 ? tokens.length : end;
}

function kindOfTail(tail: string[]): Statement["tail"] {
  const words = tail.filter((token) => !BREAKS.test(token));
  if (words.length === 0) return "none";
  // What stands before a dash may be a mere label, and an "only" far behind it makes no exception to that.
  const reach = /^[—–-]$/.test(tail[0] ?? "") ? words.slice(0, 1) : words;
  if (reach.some((word) => EXCEPTION_WORDS.has(word) || word === "only")) return "exception";
  const goesOn = /[.;!。；] ./.test(tail.slice(1).join(" "));
  return REMARK_WORDS.has(words[0] ?? "") && !goesOn ? "remark" : "more";
}

/** Takes the negations out of a claim, and writes each switch as if it were on. */
function affirm(claim: Word[]): { words: Word[]; negated: boolean; negatedAt: number } {
  const words: Word[] = [];
  let negated = false;
  let negatedAt = 0;
  let inCase = false;
  let inSubclause = false;
  claim.forEach((word, at) => {
    const { text } = word;
    const next = claim[at + 1]?.text;
    const isState =
      Object.hasOwn(SWITCH_STATES, text) &&
      COPULAS.has(words.at(-1)?.text ?? "") &&
      (next === undefined || AFTER_A_STATE.test(next));
    const state = isState ? SWITCH_STATES[text] : undefined;
    if (NEGATORS.has(text) && !inCase && !PARTIAL.test(next ?? "")) {
      negated = !negated;
      negatedAt = words.length;
    } else if (state && !inCase) {
      words.push({ ...readWord("enabled"), stem: state[0] });
      negated = negated !== state[1];
    } else if (text !== "always") words.push(word);
    inSubclause ||= text !== "for" && CASE_WORDS.has(text);
    // The main verb, after a phrase such as "for the docs", brings the claim back.
    const resumes = text === "be" && !inSubclause;
    inCase = (inCase && !resumes && text !== ",") || CASE_WORDS.has(text);
  });
  return { words, negated, negatedAt };
}

/** News may come after the first claim: "Builds were slow; we switched to Vite". */
function readSequel({
  words,
  fillers,
}: ReturnType<typeof tokensOf>): Pick<Statement, "clause" | "change"> | undefined {
  if (words.length > LONGEST_CLAUSE || words.some(({ text }) => NEGATORS.has(text))) return undefined;
  const clause = readClause(
    words,
    fillers.map(({ text }) => text),
    undefined,
  );
  const change = clause && readChange(clause);
  return change || (clause?.isNews && !clause.isDenial) ? { clause, change } : undefined;
}

function read(fact: string): Statement {
  const tokens = tokensOf(fact);
  const texts = tokens.words.map(({ text }) => text);
  const end = endOfClaim(texts);
  const { words, negated, negatedAt } = affirm(tokens.words.slice(0, end));
  const fillers = tokens.fillers.filter(({ at }) => at <= end).map(({ text }) => text);
  const tail = kindOfTail(texts.slice(end));
  const isSmallTalk =
    EXCLAIMS_OR_ASKS.test(fact) || (SPEAKER.test(fact) && (tail !== "none" || CHATS.test(fact)));
  const isPlain = words.length <= LONGEST_CLAUSE && !isSmallTalk;
  const claim = isPlain ? readClause(words, fillers, negated ? negatedAt : undefined) : undefined;
  const announced = claim && !negated ? readChange(claim) : undefined;
  const { clause, change } = (claim && !announced && tail === "more" && readSequel(tokens)) || {
    clause: claim,
    change: announced,
  };
  const named = change && (change.former.length > 0 ? change.former : change.topic);
  return {
    frame: words.map(({ stem }) => stem).join(" "),
    negated,
    hedged: INDEFINITE_OPENING.test(fact) || words.some(({ text }) => HEDGES.has(text)),
    tail,
    formerly: named?.filter(isContent).map(({ text }) => text) ?? [],
    wording: wordingOf(fact),
    clause,
    change,
  };
}

/** The result is shared between callers, who must not alter it. */
export const readStatement: (fact: string) => Statement = cached(4000, 1000, read);
