import { MONTH, WEEKDAY } from "../names.js";

const CODE = /```[\s\S]*?(?:```|$)|`[^`]*`/g;
const QUOTATION = /"[^"]*"|“[^”]*”|«[^»]*»|(?<![\p{L}\d])['‘](?:[^'’]|['’](?=\p{L}))*['’](?!\p{L})/gu;
// A word with a letter and the marks of a URL, path, address, flag or identifier.
const IDENTIFIER = /(?<!\S)(?=\S*[a-z])(?=--|\S*(?:[/\\_@=]|\w\.[a-z]{2}))\S*[^\s.,;!?]/gi;

const ABBREVIATION = String.raw`[ap]\.m(?=\. .)|\b(?:${MONTH}(?=\. \d)|${WEEKDAY}(?=\.,? \d)|e\.g|i\.e|vs|dr|mrs?|ms|st)`;
const BOUNDARY = new RegExp(
  String.raw`(?<!${ABBREVIATION})[.!;]+(?:\s+|$)|(?<=\?)\s+|\n+|, (?:and|but|although|though|whereas) `,
  "i",
);

const LEANS =
  /\b(?:instead|meanwhile|meantime|(?:until|till) then|during (?:that|this) time)\b|^(?:please )?(?:ask|contact|ping|reach|thanks|sorry)\b/i;

/** The sentences and independent clauses of a fact, with what is quoted or code blanked out. */
export function statementsOf(fact: string): string[] {
  return [CODE, QUOTATION, IDENTIFIER]
    .reduce((text, pattern) => text.replace(pattern, "…"), fact)
    .replaceAll("’", "'")
    .split(BOUNDARY)
    .map((statement) => statement.replace(/\s+/g, " ").trim())
    .filter((statement) => /[\p{L}…]/u.test(statement));
}

/** True of advice that only makes sense while the statement beside it holds: "Use staging instead". */
export function leansOnAnother(statement: string): boolean {
  return LEANS.test(statement);
}
