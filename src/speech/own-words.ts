/** A fence or a tag that is never closed runs to the end. */
const FENCED = /(```|~~~)[\s\S]*?(?:\1|$)/g;
const PASTED = /<(pasted[\w-]{0,30}|system-reminder|document|file)\b[^>]{0,500}>[\s\S]*?(?:<\/\1>|$)/gi;
/** Five words or more are somebody's statement. Fewer are a name or a value. */
const QUOTED = /["“«]([^"“”«»]{0,5000})["”»]/g;
const NOT_PROSE = /^(?:\s*>| {4}|\t)/;
/** What comes after such a line is the thing that it speaks of. */
const INTRODUCES =
  /\b(?:says?|said|wrote|writes|reads|output|log|error|page|e-?mail|message|article|readme|here(?:['’]s| is| are)|summari[sz]e|translate|review|look at|pasted?)\b[^:]{0,80}:(?:\s|$)/i;
const LIST_MARK = /^\s*(?:[-*•]|\d{1,3}[.)])\s+/;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs|etc)\.)\s+|(?<=[。！？])|\n/;

export function sentencesOf(text: string): string[] {
  return text
    .split(SENTENCE_END)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** The sentences of a user's turn that the user wrote, without what they pasted or quoted. */
export function ownSentences(turn: string): string[] {
  const prose = turn
    .replace(FENCED, "\n")
    .replace(PASTED, "\n")
    .replace(QUOTED, (whole, inner: string) => (inner.trim().split(/\s+/).length >= 5 ? "\n" : whole));
  const own: string[] = [];
  for (const line of prose.split(/\r?\n/)) {
    if (NOT_PROSE.test(line)) continue;
    for (const sentence of sentencesOf(line.replace(LIST_MARK, ""))) {
      if (INTRODUCES.test(sentence)) return own;
      own.push(sentence);
    }
  }
  return own;
}
