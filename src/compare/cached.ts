/**
 * Keeps the results for short texts that were read lately, at most twice `size` of them.
 * Two generations spare each hit the reordering that an exact least-recently-used list needs.
 */
export function cached<Result>(
  size: number,
  longestText: number,
  read: (text: string) => Result,
): (text: string) => Result {
  let young = new Map<string, Result>();
  let old = new Map<string, Result>();
  return (text) => {
    if (text.length > longestText) return read(text);
    const kept = young.get(text);
    if (kept !== undefined) return kept;
    const result = old.get(text) ?? read(text);
    if (young.size >= size) [old, young] = [young, new Map()];
    young.set(text, result);
    return result;
  };
}
