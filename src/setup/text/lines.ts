export const LINE_BREAK = /\r\n|\n|\r/;

export function lineBreakOf(text: string): string {
  return LINE_BREAK.exec(text)?.[0] ?? "\n";
}

export function lineNumberAt(text: string, offset: number): number {
  return text.slice(0, offset).split(LINE_BREAK).length;
}

export function splice(text: string, start: number, end: number, inserted = ""): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** The length of the line break that ends a text, or 0. */
export function lastBreakLength(text: string): number {
  return /\r\n$|[\r\n]$/.exec(text.slice(-2))?.[0].length ?? 0;
}

/** After a blank line. A text without a last line break stays without one, so that `cutBlock` can tell. */
export function appendBlock(text: string, lines: readonly string[]): string {
  const eol = lineBreakOf(text);
  const block = lines.join(eol);
  if (text === "") return block + eol;
  return lastBreakLength(text) > 0 ? text + eol + block + eol : text + eol + eol + block;
}

/** Takes out whole lines, and the blank line before them. `end` is where the last of them ends, before its break. */
export function cutBlock(text: string, start: number, end: number): string {
  const withoutBreak = (part: string) => part.slice(0, part.length - lastBreakLength(part));
  const before = text.slice(0, start);
  const after = text.slice(end).replace(/^(?:\r\n|\n|\r)/, "");
  const shorter = withoutBreak(before);
  // What somebody wrote directly below would join the paragraph above.
  const dropsBlank = lastBreakLength(shorter) > 0 && !/^[^\r\n]/.test(after);
  const kept = dropsBlank ? shorter : before;
  return end === text.length ? withoutBreak(kept) : kept + after;
}
