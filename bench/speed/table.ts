type Cell = string | number | undefined;

function show(cell: Cell): string {
  if (typeof cell !== "number") return cell ?? "-";
  return cell.toLocaleString(
    "en-US",
    cell < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

export function ratio(numerator: number | undefined, denominator: number | undefined): number | undefined {
  return numerator === undefined || denominator === undefined ? undefined : numerator / denominator;
}

/** Prints Markdown that also reads well in a terminal. */
export function printTable(headings: string[], rows: Cell[][]): void {
  const body = rows.map((row) => row.map(show));
  const widths = headings.map((heading, at) =>
    Math.max(heading.length, ...body.map((row) => row[at]?.length ?? 0)),
  );
  for (const row of [headings, widths.map((width) => "-".repeat(width)), ...body]) {
    console.log(`| ${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`);
  }
  console.log();
}
