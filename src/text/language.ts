import { setOf } from "./patterns.js";
import { isGrammar } from "./relevance.js";
import { sortOf } from "./speech/sorts.js";
import { COMMON_WORDS, indexTerms } from "./terms.js";

const MOST_READ = 400;
/** Code and addresses are in no language. */
const NO_PROSE = /`[^`]*`|\S*[/\\_@=]\S*/g;
/** English grammar words that are everyday words in other languages too. */
const SHARED = setOf(
  "a also am an as at be d do don for had has he her i in is ll m me my no of on re s so t to ve was we will",
);

const proseOf = (text: string) => text.slice(0, MOST_READ).replace(NO_PROSE, " ");
const wordsIn = (prose: string) => prose.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];

/** It has a grammar word that only English has, or two of the shared ones and no sign of another language. */
export function showsEnglish(text: string): boolean {
  const prose = proseOf(text);
  if (isInOtherScript(prose)) return false;
  const small = new Set(wordsIn(prose).filter((word) => COMMON_WORDS.has(word)));
  return [...small].some((word) => !SHARED.has(word)) || (small.size >= 2 && !hasForeignMarks(prose));
}

function isInOtherScript(prose: string): boolean {
  const others = prose.match(/(?!\p{sc=Latin})\p{L}/gu)?.length ?? 0;
  return others * 2 > (prose.match(/\p{sc=Latin}/gu)?.length ?? 0);
}

/** An accent outside a name, or a grammar word of another language. */
export function hasForeignMarks(prose: string): boolean {
  const small = wordsIn(prose).filter((word) => !COMMON_WORDS.has(word));
  return (
    /(?<!\p{L})(?!\p{Lu})[a-z]*[^\P{L}a-zA-Z]/u.test(prose) || indexTerms(small.join(" ")).some(isGrammar)
  );
}

/** How likely the sentence model must find another language, where no English grammar shows. */
const FOREIGN_FROM = { marked: 0.05, long: 0.3, short: 0.5 };

/** Whether a text is plainly not in English. A word or two of the Latin alphabet may be a name, and show nothing. */
export function isForeign(text: string): boolean {
  const prose = proseOf(text).trim();
  if (isInOtherScript(prose)) return true;
  const { length } = wordsIn(prose);
  if (length < 3 || showsEnglish(prose)) return false;
  return (
    sortOf(prose).foreign >= FOREIGN_FROM[hasForeignMarks(prose) ? "marked" : length > 4 ? "long" : "short"]
  );
}
