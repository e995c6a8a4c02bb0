import { COMMON_WORDS, isCommonInQueries } from "./common-words.js";
import { stemOf, withoutAccents } from "./folding.js";
import { BASE_FORMS } from "./irregular.js";

const SCRIPTS = {
  han: String.raw`\p{sc=Han}`,
  syllables: String.raw`\p{sc=Katakana}ー\p{sc=Hangul}`,
  hiragana: String.raw`\p{sc=Hiragana}`,
  unspaced: String.raw`\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`,
};
const LETTER = String.raw`[[\p{L}\p{N}\p{M}]--[${Object.values(SCRIPTS).join("")}]]`;

// Runs are bounded, since the segmenter and the stemmer slow down on long input.
const RUN = new RegExp(
  [
    String.raw`${LETTER}{1,64}(?:\.${LETTER}{1,64}){0,7}(?:\+\+|#(?!${LETTER}))?`,
    ...Object.entries(SCRIPTS).map(([name, letters]) => `(?<${name}>[${letters}]{1,500})`),
    String.raw`\p{Extended_Pictographic}`,
  ].join("|"),
  "gv",
);
/** What `RUN` finds in ASCII, several times faster. */
const ASCII_RUN = /[a-z\d]{1,64}(?:\.[a-z\d]{1,64}){0,7}(?:\+\+|#(?![a-z\d]))?/gi;
const PART_BOUNDARY =
  /\.|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{2}|^v)(?=\d)|(?<=\p{L}{2})(?:\+\+|#)$/u;
const SYLLABLE_AND_PARTICLE = /^.(?:[은는이가을를에의도로와과]|에서|으로)$/;

interface Term {
  text: string;
  common: boolean;
}

let segmenter: Intl.Segmenter | undefined;

function dictionaryWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return [...segmenter.segment(run)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
}

function pairsOf(run: string): string[] {
  const letters = [...run];
  return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => letters[at] + letter);
}

function asWritten(text: string): Term {
  return { text, common: COMMON_WORDS.has(text) };
}

/** A word, and the parts of a name such as `getUserName`, `package.json` or `ubuntu22.04`. */
function termsOfWord(word: string, capitalsMatter: boolean): Term[] {
  const termOf = (part: string) => {
    const lower = part.toLowerCase();
    const common = isCommonInQueries(lower) && !(capitalsMatter && /^[A-Z]{2,}$/.test(part));
    return { text: stemOf(BASE_FORMS.get(lower) ?? lower), common };
  };
  const parts = /^[A-Z]?[a-z]*$/.test(word) ? [] : word.split(PART_BOUNDARY);
  return parts.length > 1 ? [word, ...parts, ...(/\d+\.\d+/.exec(word) ?? [])].map(termOf) : [termOf(word)];
}

/** Scripts without spaces are cut into overlapping pairs, which need no dictionary to agree on word bounds. */
function termsOf(text: string, side: "index" | "query"): Term[] {
  const capitalsMatter = /\p{Ll}/u.test(text);
  if (!/\P{ASCII}/u.test(text)) {
    const terms: Term[] = [];
    for (const word of text.match(ASCII_RUN) ?? []) terms.push(...termsOfWord(word, capitalsMatter));
    return terms;
  }
  return [...withoutAccents(text).matchAll(RUN)].flatMap(({ 0: run, groups }) => {
    if (groups?.han) {
      const singles = side === "index" ? [...run] : dictionaryWords(run).filter((word) => word.length === 1);
      return [...pairsOf(run), ...singles].map(asWritten);
    }
    // A Korean word of one syllable is written together with its particle.
    if (groups?.syllables) {
      const first = side === "index" || SYLLABLE_AND_PARTICLE.test(run) ? run.slice(0, 1) : [];
      return [...pairsOf(run), ...first].map(asWritten);
    }
    if (groups?.hiragana) return pairsOf(run).map((pair) => ({ text: pair, common: true }));
    if (groups?.unspaced) return dictionaryWords(run).map(asWritten);
    return termsOfWord(run, capitalsMatter);
  });
}

function distinct(terms: Term[]): string[] {
  return [...new Set(terms.map(({ text }) => text))];
}

export function indexTerms(text: string): string[] {
  return distinct(termsOf(text, "index"));
}

/** Without the common words, even if there are no others. */
export function tellingTerms(text: string): string[] {
  return distinct(termsOf(text, "query").filter(({ common }) => !common));
}

export function queryTerms(query: string): string[] {
  const terms = termsOf(query, "query");
  const telling = terms.filter(({ common }) => !common);
  return distinct(telling.length > 0 ? telling : terms);
}
