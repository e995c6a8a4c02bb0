import { CUT, INTRODUCES, NOT_PROSE, OPENS_A_DOCUMENT, POINTS_BELOW, withBlocksCut } from "./pasted.js";

const LIST_MARK = /^\s*(?:[-*•]|\d{1,3}[.)])\s+/;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc|approx|Mrs?|Ms|Dr|St)\.)\s+|(?<=[。！？])|\n/;
const ANNOUNCES_OWN_WORDS = /\b(?:remember|in mind|from now on|going forward|my (?:rules|preferences))\b/i;
const LEFT_OPEN = /(?:,|\b(?:the|an?|to|of|and|or|that|with|from|not))$/;
const GOES_ON = /^(?:unless|except|until|but|or|because|when|if|before|after)\b/;
/** A line this long that ends in no punctuation was probably wrapped. */
const WRAPPED_AT = 70;

export interface OwnSentence {
  text: string;
  isListItem: boolean;
}

export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

function continues(previous: string, line: string): boolean {
  if (!/^[a-z]/.test(line) || !/[\w,]/.test(previous.at(-1) ?? "") || NOT_PROSE.test(previous)) return false;
  return previous.length >= WRAPPED_AT || LEFT_OPEN.test(previous) || GOES_ON.test(line);
}

/** Half of a wrapped sentence may say the opposite of the whole, so its lines are joined. */
function linesOf(text: string): string[] {
  const lines: string[] = [];
  let previous = "";
  for (const line of text.split("\n").map((written) => written.trimEnd())) {
    if (continues(previous, line) && !OPENS_A_DOCUMENT.test(line)) lines.push(`${lines.pop()} ${line}`);
    else if (line) lines.push(line);
    previous = line;
  }
  return lines;
}

/** Whether all that follows a sentence is pasted. What is marked as pasted has an end, and so is not. */
function opensAPaste(sentence: string, following: string): boolean {
  if (following.startsWith(CUT) || NOT_PROSE.test(following)) return false;
  if (INTRODUCES.test(sentence) || POINTS_BELOW.test(sentence)) return true;
  return sentence.endsWith(":") && !LIST_MARK.test(following) && !ANNOUNCES_OWN_WORDS.test(sentence);
}

/** As `ownSentences`, telling also which stand in a list. */
export function ownSpeech(turn: string): OwnSentence[] {
  const lines = linesOf(withBlocksCut(turn));
  const own: OwnSentence[] = [];
  for (const [at, line] of lines.entries()) {
    if (NOT_PROSE.test(line)) continue;
    if (OPENS_A_DOCUMENT.test(line)) break;
    const isListItem = LIST_MARK.test(line);
    const sentences = sentencesOf(line.replace(LIST_MARK, ""));
    for (const [place, text] of sentences.entries()) {
      const following = sentences[place + 1] ?? lines[at + 1] ?? "";
      const afterColon = /: (.+)/.exec(text)?.[1];
      if (opensAPaste(text, afterColon ?? following)) return own;
      // Without its quotation a sentence is not what the user said.
      if (!text.includes(CUT)) own.push({ text, isListItem });
    }
  }
  return own;
}

/** The sentences of a user's turn that the user wrote, without what they pasted or quoted. */
export function ownSentences(turn: string): string[] {
  return ownSpeech(turn).map(({ text }) => text);
}
