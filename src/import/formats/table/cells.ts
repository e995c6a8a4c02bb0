/** Why one cell spoils its row. The message follows the column's name, and never quotes the cell. */
export class CellFault extends Error {}

/** How databases, spreadsheets, data frames and people write that there is no value. */
const NOTHING = /^(?:null|nil|none|undefined|#?n\/a|na|nan|nat|\\n|[-–—])?$/i;
const YES = /^(?:true|t|yes|y|x|-?1(?:\.0)?)$/i;
const NO = /^(?:false|f|no|n|0(?:\.0)?)$/i;
/** With a large exponent, as in 1.78E+09, a spreadsheet has rounded a time by weeks. */
const DECIMAL = /^(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e-\d+|e\+?0+)?$/i;

export function isBlank(cell: unknown): boolean {
  return cell === null || cell === undefined || (typeof cell === "string" && cell.trim() === "");
}

export function isNothing(cell: unknown): boolean {
  return isBlank(cell) || (typeof cell === "string" && NOTHING.test(cell.trim()));
}

export function textOf(cell: unknown): string {
  if (typeof cell === "string") return cell.trim();
  if (typeof cell !== "object") return String(cell);
  const found = cell instanceof Uint8Array ? "binary data" : Array.isArray(cell) ? "a list" : "an object";
  throw new CellFault(`holds ${found}, where text or a number is expected`);
}

/** A data frame writes 3.0 in a column that has gaps, a spreadsheet may write 3E+00, and an input method ３. */
export function idOf(cell: unknown): string {
  const text = textOf(cell).replace(/^[０-９]+$/, (digits) => digits.normalize("NFKC"));
  const number = /^\d(?:[.,]\d+)?E\+\d\d$/i.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  return Number.isSafeInteger(number) ? String(number) : text.replace(/^(\d+)[.,]0$/, "$1");
}

export function decimalOf(text: string): number | undefined {
  return DECIMAL.test(text) ? Number(text.replace(",", ".")) : undefined;
}

export function flagOf(cell: unknown): boolean {
  const text = textOf(cell);
  if (YES.test(text)) return true;
  if (NO.test(text)) return false;
  throw new CellFault("must be true or false, yes or no, or 1 or 0");
}

export function shareOf(cell: unknown): number {
  const text = textOf(cell);
  const isPercentage = text.endsWith("%");
  const number = decimalOf(isPercentage ? text.slice(0, -1).trim() : text) ?? Number.NaN;
  const share = isPercentage ? number / 100 : number;
  if (share <= 1) return share;
  throw new CellFault("must be a number from 0 to 1, or a percentage such as 80%");
}
