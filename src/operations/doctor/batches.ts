import { setTimeout as sleep } from "node:timers/promises";

const BATCH_SIZE = 500;

/** In milliseconds. A writer that waits looks at the lock more often than this. */
const PAUSE = 25;

export async function inBatches<Item>(
  items: readonly Item[],
  write: (batch: Item[]) => Promise<unknown>,
): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    if (start > 0) await sleep(PAUSE);
    await write(items.slice(start, start + BATCH_SIZE));
  }
}
