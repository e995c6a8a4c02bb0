import { stemOf, withoutAccents } from "../search/folding.js";
import {
  CASE_WORDS,
  COPULAS,
  EXCEPTION_WORDS,
  FILLERS,
  HEDGES,
  NEGATORS,
  REMARK_WORDS,
  SWITCH_STATES,
  VERB_FORMS,
} from "./polarity-words.js";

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
}

const TOKEN = /[\p{L}\p{N}\p{M}_$@/~#+-]+(?:[.:,][\p{L}\p{N}_/]+)*|[,;(.!。，；—–]|[=:<>%?]|\p{S}/gu;
const BREAKS = /^[,;(.!。，；—–-]$/;
const AFTER_A_STATE = /^(?:in|on|for|by|at|during|across)$/;

/** "A replica is healthy" and "A replica is not healthy" may speak of two replicas. */
const INDEFINITE_OPENING = /^(?:an?|another|one|two|three|\d+|some(?:one|body|thing))\s/i;
/** In "plan A" the letter is a name, and no filler. */
const LETTER_AS_NAME = /(?<=[\p{L}\p{N}] )[AN]\b/gu;

const SPELT_OUT: [RegExp, string][] = [
  [/\b(?:can['’]?t|cannot)\b/g, "can not"],
  [/\bwon['’]t\b/g, "will not"],
  [/\b(do|does|did|is|are|was|were|has|have|had|should|must|would|could|need)n['’]?t\b/g, "$1 not"],
  [/\bno longer\b/g, "not"],
  // A condition narrows the claim as an exception does, and its "so" gives no reason.
  [/\b(?:so|as) long as\b/g, "unless"],
  [/\bany (?:more|longer)\b/g, ""],
  [/\b(?:is|are|has been|have been) (?:now )?(?:turned|switched) (?=on\b|off\b)/g, "is "],
  // Japanese negates at the end of the verb, and Chinese just before it.
  [/(?:(?<=てい)ない|ません|(?<=し)ない)(?=。|$)/g, " not "],
  [/(?:(?<=てい)る|ます)(?=。|$)/g, ""],
  [/する(?=。|$)/g, "し"],
  [/不再|不(?![同少仅但过断久])|没(?=有)/g, " not "],
  [/\p{sc=Han}/gu, " $& "],
];

function tokensOf(fact: string): string[] {
  const spelt = SPELT_OUT.reduce(
    (text, [short, long]) => text.replace(short, long),
    withoutAccents(fact).replace(LETTER_AS_NAME, "$&_").toLowerCase(),
  );
  return (spelt.match(TOKEN) ?? []).filter((token) => !FILLERS.has(token));
}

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
  if (words.some((word) => EXCEPTION_WORDS.has(word) || word === "only")) return "exception";
  const goesOn = /[.;!。；] ./.test(tail.slice(1).join(" "));
  return REMARK_WORDS.has(words[0] ?? "") && !goesOn ? "remark" : "more";
}

function lookUp<Value>(table: Readonly<Record<string, Value>>, word: string): Value | undefined {
  return Object.hasOwn(table, word) ? table[word] : undefined;
}

export function readStatement(fact: string): Statement {
  const tokens = tokensOf(fact);
  const end = endOfClaim(tokens);
  const claim = tokens.slice(0, end);
  const frame: string[] = [];
  let negated = false;
  let inCase = false;

  claim.forEach((token, at) => {
    const next = claim[at + 1];
    const followsCopula = COPULAS.has(frame.at(-1) ?? "") && (next === undefined || AFTER_A_STATE.test(next));
    const state = followsCopula ? lookUp(SWITCH_STATES, token) : undefined;
    // "Not always" and "not only" deny less than the whole claim.
    const deniesAll = NEGATORS.has(token) && !inCase && !/^(?:always|only|all|every|just)$/.test(next ?? "");
    if (deniesAll) negated = !negated;
    else if (state && !inCase) {
      frame.push(state[0]);
      negated = negated !== state[1];
    } else if (token !== "always") frame.push(lookUp(VERB_FORMS, token) ?? token);
    // The main verb, after a phrase such as "for the docs", brings the claim back.
    const resumes =
      lookUp(VERB_FORMS, token) === "be" && !frame.some((word) => word !== "for" && CASE_WORDS.has(word));
    inCase = (inCase && !resumes && token !== ",") || CASE_WORDS.has(token);
  });

  return {
    frame: frame.map(stemOf).join(" "),
    negated,
    hedged: INDEFINITE_OPENING.test(fact) || claim.some((token) => HEDGES.has(token)),
    tail: kindOfTail(tokens.slice(end)),
    formerly: [],
  };
}
