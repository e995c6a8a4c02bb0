/** Keeps every result, or with `most` those for the keys that were used last. */
export function memoised<Key, Result>(
  compute: (key: Key) => Result,
  most = Number.POSITIVE_INFINITY,
): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    const result = results.has(key) ? (results.get(key) as Result) : compute(key);
    results.delete(key);
    results.set(key, result);
    if (results.size > most) results.delete(results.keys().next().value as Key);
    return result;
  };
}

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
