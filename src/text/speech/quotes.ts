import { CONTRASTS, isReversal } from "../negation.js";
import { setOf } from "../patterns.js";
import { sentencesOf } from "../sentences.js";
import { scriptOf, tokensOf, wordsOf } from "../words.js";
import { ownSentences } from "./own-words.js";

/** They say in which case a sentence holds. */
export const CONDITIONS = setOf(
  `if when whenever unless only except while provided staging production prod locally sandbox preview`,
);

/** They say that a sentence holds for a while. */
export const LIMITS = setOf("until till today tonight tomorrow once temporarily");

/** Limits of two words. */
export const LIMITING_PHRASES = /\bfor now\b|\bthis (?:time|week|month|sprint|session|task|one)\b/gi;

/** With one of these, a sentence is somebody else's or a supposition. */
export const DISTANCING = setOf(
  `says saying claims claimed according suggests allegedly supposedly suppose imagine pretend hypothetically maybe
   perhaps might whether`,
);

/** Words of English grammar that no neighbouring language has. */
const OF_ENGLISH = setOf(
  `the we our you your my they their it its this that these is are be been have does did don't doesn't not never
   always with without from and but should must please now uses instead then if when only about because
   i'm i've we're we've it's let's`,
);
const OPENS_IN_ENGLISH = /^\W*(?:I|[Uu]se|[Pp]refer|[Rr]un|[Rr]emember) \p{ASCII}*$/u;
const OTHER_SCRIPT = /(?!\p{sc=Latin})\p{L}{2}/u;

/** The lists above are English. In any other language each word may be a denial or a condition, so none may be cut. */
export function isEnglish(sentence: string): boolean {
  if (OTHER_SCRIPT.test(sentence)) return false;
  const all = wordsOf(sentence.toLowerCase().replaceAll("’", "'"));
  return all.some((word) => OF_ENGLISH.has(word)) || OPENS_IN_ENGLISH.test(sentence);
}

/** A sentence that the user typed, in a form from which a quote can be checked without the text. */
export interface TypedSentence {
  /** A digest of each run of three tokens, or of the whole if it is shorter. */
  runs: string[];
  /** For each token, 1 if a quote may start there without losing a word that changes its sense. */
  starts: string;
  ends: string;
}

export type Digest = (text: string) => string;

const RUN = 3;
/** Nobody types more in one turn, so the rest was pasted. */
const LONGEST_TURN = 20_000;

/** All other punctuation counts, or a quote could put a comma after "never". */
const ORNAMENT = /^["'`*“”‘]$/;
const BREAK = /^[,;:.!?()。，；—–-]$/;
const ASKS = /[?？]\s*$/;
/** It opens a Chinese request to remember, and is no part of what is said. */
const REMEMBER_THIS = /^\s*请?记住[，,：:]?/;
const ASKS_TO_REMEMBER = /\b(?:can|could|would|will) you (?:please )?(?:remember|note|keep in mind)\b/i;

export function tokensIn(sentence: string): string[] {
  const text = sentence.replace(REMEMBER_THIS, "").normalize("NFKC").toLowerCase().replaceAll("’", "'");
  const tokens = tokensOf(text.replace(LIMITING_PHRASES, (phrase) => phrase.replace(" ", "_")))
    .filter((token) => !ORNAMENT.test(token))
    .flatMap((token) => (scriptOf(token) ? [...token] : token));
  const isWord = (token: string) => !BREAK.test(token);
  return tokens.slice(tokens.findIndex(isWord), tokens.findLastIndex(isWord) + 1);
}

const reverses = (token: string) => isReversal(token) || CONTRASTS.has(token);

const qualifies = (token: string) =>
  CONDITIONS.has(token) || LIMITS.has(token) || DISTANCING.has(token) || /^(?:for_now|this_)/.test(token);

/** Going from one end: a reversal binds the rest of its clause, and a qualifier the rest of the sentence. */
function freePlaces(tokens: string[], binds: (token: string) => boolean): string[] {
  let reversed = false;
  let qualified = false;
  return tokens.map((token) => {
    const place = reversed || qualified ? "0" : "1";
    reversed = (reversed && !BREAK.test(token)) || binds(token);
    qualified ||= qualifies(token);
    return place;
  });
}

function runsOf(tokens: string[], digest: Digest): string[] {
  const count = Math.max(1, tokens.length - RUN + 1);
  return Array.from({ length: count }, (_, at) => digest(tokens.slice(at, at + RUN).join(" ")));
}

export function digestTurn(turn: string, digest: Digest): TypedSentence[] {
  const sentences = ownSentences(turn.slice(0, LONGEST_TURN));
  // The cut may have taken the end of the last one.
  if (turn.length > LONGEST_TURN) sentences.pop();
  return sentences
    .filter((sentence) => !ASKS.test(sentence) || ASKS_TO_REMEMBER.test(sentence))
    .flatMap((sentence) => {
      const tokens = tokensIn(sentence);
      if (tokens.length === 0) return [];
      const runs = runsOf(tokens, digest);
      const inside = "0".repeat(tokens.length - 1);
      if (!isEnglish(sentence)) return { runs, starts: `1${inside}`, ends: `${inside}1` };
      // "Use pnpm instead of npm" may lose its end, and "deploy with checks off" may not.
      const ends = freePlaces(tokens.toReversed(), isReversal);
      return { runs, starts: freePlaces(tokens, reverses).join(""), ends: ends.reverse().join("") };
    });
}

/** Whether each sentence of the quote is a fair part of one that was heard. */
export function wasTyped(quote: string, heard: readonly TypedSentence[], digest: Digest): boolean {
  const sentences = sentencesOf(quote)
    .map(tokensIn)
    .filter((tokens) => tokens.length > 0);
  const isPartOfOne = (tokens: string[]) => {
    const wanted = runsOf(tokens, digest);
    return heard.some(({ runs, starts, ends }) =>
      runs.some(
        (_, at) =>
          starts[at] === "1" &&
          ends[at + tokens.length - 1] === "1" &&
          wanted.every((run, offset) => runs[at + offset] === run),
      ),
    );
  };
  return sentences.length > 0 && sentences.every(isPartOfOne);
}

/** Says whether the user typed these words. The store decides whether they support a fact. */
export type Attestor = (quote: string) => boolean | Promise<boolean>;

/**
 * Attests quotes from the user's own messages, but not from what they pasted, quoted or asked. Case and spacing do not
 * matter, and a quote may not cut off a denial or a condition. A sentence that is not in English is attested only whole.
 * Text that was pasted with no quotation marks, fence or introduction looks like the user's own.
 *
 * @example
 * const agent = store.with({ actor: "agent", attest: attestFrom(["We use pnpm now."]) });
 */
export function attestFrom(messages: readonly string[]): Attestor {
  const asIs = (text: string) => text;
  return (quote) =>
    wasTyped(
      quote,
      messages.flatMap((message) => digestTurn(message, asIs)),
      asIs,
    );
}
