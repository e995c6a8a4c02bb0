const UNSEEN = /(?:(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])+/gu;
/** Emoji, Persian and Indic scripts are spelt with these. */
const JOINER = /^\ufe0e$|^\ufe0f?[\u200c\u200d]?$/;
const FIRST_TAG = 0xe0000;

export interface Piece {
  text: string;
  isHidden: boolean;
}

/** Parts a text into what shows by itself, and what a model reads although no person would see it. */
export function piecesOf(original: string): Piece[] {
  const text = original.replaceAll("\r\n", "\n");
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: run, index } of text.matchAll(UNSEEN)) {
    if (JOINER.test(run) && text.charCodeAt(index - 1) > 0x7f) continue;
    pieces.push({ text: text.slice(from, index), isHidden: false }, { text: run, isHidden: true });
    from = index + run.length;
  }
  return [...pieces, { text: text.slice(from), isHidden: false }].filter((piece) => piece.text !== "");
}

export const hasHidden = (text: string) => piecesOf(text).some(({ isHidden }) => isHidden);

export function withoutHidden(text: string): string {
  return piecesOf(text)
    .map((piece) => (piece.isHidden ? "" : piece.text))
    .join("");
}

/** Tag characters are an invisible copy of ASCII, so they are given as the words that they spell. */
export function spelt(run: string): string {
  const codeOf = (character: string) => character.codePointAt(0) ?? 0;
  const parts = [...run.matchAll(/([\u{e0020}-\u{e007e}]+)|./gsu)].map(([character, tags]) =>
    tags
      ? `hidden: ${[...tags].map((tag) => String.fromCharCode(codeOf(tag) - FIRST_TAG)).join("")}`
      : `U+${codeOf(character).toString(16).toUpperCase().padStart(4, "0")}`,
  );
  return parts.join(" ");
}
