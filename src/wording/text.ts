/** What a terminal would act on, or what would reorder or hide the text around it. */
const ACTIVE = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Stored text as it is safe to print: control characters are spelt out. */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(ACTIVE, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
}

export function oneLine(text: string): string {
  return inert(text).replace(/\s+/g, " ");
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export const memories = (count: number) => counted(count, "memory", "memories");
