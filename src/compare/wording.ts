/** What two texts must share to be repeats: all but case, spacing and a last full stop. */
export function wordingOf(fact: string): string {
  return fact
    .normalize("NFC")
    .toLowerCase()
    .replace(/\s{2,}|[^\S ]/g, " ")
    .replace(/ ?[.。．]$/, "");
}
