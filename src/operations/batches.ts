import { setTimeout as sleep } from "node:timers/promises";

const MOST_ITEMS = 500;

/** Indexing holds the lock for as long as the texts are long. */
const MOST_CHARACTERS = 200_000;

/** In milliseconds. A writer that waits looks at the lock more often than this. */
const PAUSE = 25;

/** Writes in short turns, between which other writers get theirs. */
export async function inBatches<Item>(
  items: readonly Item[],
  write: (batch: Item[]) => Promise<unknown>,
  lengthOf: (item: Item) => number = () => 0,
): Promise<void> {
  let batch: Item[] = [];
  let characters = 0;
  for (const item of items) {
    if (batch.length === MOST_ITEMS || characters >= MOST_CHARACTERS) {
      await write(batch);
      await sleep(PAUSE);
      [batch, characters] = [[], 0];
    }
    batch.push(item);
    characters += lengthOf(item);
  }
  if (batch.length > 0) await write(batch);
}
