import { setTimeout as sleep } from "node:timers/promises";
import type { Database } from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { BUSY_TIMEOUT, retryWhileBusy } from "./retry.js";

/** Our own reads are over sooner. One that lasts longer may last for hours. */
const LONGEST_WAIT = 2000;

/** Copies the log into the file and cuts it to nothing, so that neither holds a page as it was before. */
export async function emptyLog(db: Database, lockTimeout: number): Promise<void> {
  const deadline = performance.now() + Math.min(lockTimeout, LONGEST_WAIT);
  const checkpoint = () => db.pragma("wal_checkpoint(TRUNCATE)", { simple: true });
  while ((await retryWhileBusy(db.name, deadline, checkpoint)) !== 0) {
    if (performance.now() >= deadline) {
      throw new StilltrueError("locked", "Another process is in the middle of reading the store.");
    }
    await sleep(BUSY_TIMEOUT);
  }
}
