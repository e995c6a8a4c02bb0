/** Why one cell spoils its row. The message follows the column's name, and never quotes the cell. */
export class CellFault extends Error {}

/** With a large exponent, as in 1.78E+09, a spreadsheet has rounded a time by weeks. */
const DECIMAL = /^(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e-\d+|e\+?0+)?$/i;

export function textOfCell(cell: unknown): string {
  if (typeof cell === "string") return cell.trim();
  if (typeof cell !== "object") return String(cell);
  const found = cell instanceof Uint8Array ? "binary data" : Array.isArray(cell) ? "a list" : "an object";
  throw new CellFault(`contains ${found}, where text or a number is expected`);
}

export function decimalOf(text: string): number | undefined {
  return DECIMAL.test(text) ? Number(text.replace(",", ".")) : undefined;
}
