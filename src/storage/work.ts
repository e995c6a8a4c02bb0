/**
 * The steps of one transaction, written with `yield*` where async code has `await`.
 * SQLite runs them without ever leaving the call stack, so nothing can come between them;
 * a networked database yields a promise for each query.
 */
export type Work<Result> = Generator<Promise<unknown>, Result, unknown>;

/** A step whose result is at hand. */
// biome-ignore lint/correctness/useYield: there is nothing to wait for
export function* ready<Result>(result: Result): Work<Result> {
  return result;
}

export function* mapInOrder<Item, Result>(
  items: Iterable<Item>,
  step: (item: Item) => Work<Result>,
): Work<Result[]> {
  const results: Result[] = [];
  for (const item of items) results.push(yield* step(item));
  return results;
}
