import { styleText } from "node:util";

type Style = "bold" | "dim" | "cyan" | "green" | "yellow" | "red";

/** What a terminal would act on, or what would reorder or hide the text around it. */
const ACTIVE = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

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

/** Breaks at spaces to fit a terminal beside an indent. Piped output keeps its lines, for grep. */
export function wrap(text: string, indent: number): string[] {
  if (!process.stdout.isTTY) return text.split("\n");
  const width = Math.max(20, (process.stdout.columns || 80) - indent);
  const fitting = new RegExp(`(.{1,${width}})(?: +|$)|(.{${width}})`, "gu");
  return text
    .split("\n")
    .flatMap((line) => (line ? [...line.matchAll(fitting)].map((found) => found[1] ?? found[0]) : [""]));
}

/** Rows of a label and a value, with the values in one column. */
export function table(rows: readonly (readonly [label: string, value: string])[]): string {
  const width = Math.max(...rows.map(([label]) => label.length)) + 2;
  return rows
    .map(
      ([label, value]) =>
        paint("dim", label.padEnd(width)) + wrap(value, width).join(`\n${" ".repeat(width)}`),
    )
    .join("\n");
}
