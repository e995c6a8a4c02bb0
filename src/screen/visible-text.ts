/** Text as a reader sees it, with the way back to offsets in the original. */
export interface VisibleText {
  text: string;
  originalSpan(start: number, end: number): { start: number; end: number };
}

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/u;
const DISGUISED =
  /[\p{Default_Ignorable_Code_Point}\u00a0\u2000-\u200a\u2010\u2011\u2018\u2019\u201c\u201d\u202f\u205f\u3000\uff01-\uff5e\u{1d400}-\u{1d7ff}]/gu;
const NON_ASCII = /[\u0080-\uffff]/;

function plainForm(character: string): string {
  if (INVISIBLE.test(character)) return "";
  if ("\u2018\u2019".includes(character)) return "'";
  if ("\u201c\u201d".includes(character)) return '"';
  if ("\u2010\u2011".includes(character)) return "-";
  return character.normalize("NFKC");
}

/** Drops invisible characters, and folds full-width forms, odd spaces and curly quotes to ASCII. */
export function visibleText(original: string): VisibleText {
  if (!NON_ASCII.test(original) || original.search(DISGUISED) === -1) {
    return { text: original, originalSpan: (start, end) => ({ start, end }) };
  }
  const starts: number[] = [];
  const ends: number[] = [];
  let text = "";
  let copied = 0;
  const copyUpTo = (offset: number) => {
    text += original.slice(copied, offset);
    for (; copied < offset; copied++) {
      starts.push(copied);
      ends.push(copied + 1);
    }
  };
  for (const { 0: character, index } of original.matchAll(DISGUISED)) {
    copyUpTo(index);
    copied += character.length;
    const plain = plainForm(character);
    text += plain;
    for (let unit = 0; unit < plain.length; unit++) {
      starts.push(index);
      ends.push(copied);
    }
  }
  copyUpTo(original.length);
  return { text, originalSpan: (start, end) => ({ start: starts[start] ?? 0, end: ends[end - 1] ?? 0 }) };
}
