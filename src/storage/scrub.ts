import type { Writer } from "./storage.js";

/** Sweeps the indexes, and gives the erasures that are scrubbed once the database has cleared its free space. */
export function* startScrub(db: Writer) {
  yield* db.sweepIndexes();
  return yield* db.unscrubbedErasures();
}
