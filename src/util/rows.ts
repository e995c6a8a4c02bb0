/** The words on each line of a table that is written as text. */
export function rows(table: string): string[][] {
  return table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(" "));
}
