import type { Erasure } from "../../model/erasure.js";
import { StilltrueError } from "../../model/errors.js";
import { readCopy } from "../../storage/copies.js";
import { checkCopy } from "../../storage/sqlite/backup/check.js";
import { editCopy, publish, snapshot } from "../../storage/sqlite/backup/copy.js";
import { readClosed } from "../../storage/sqlite/backup/look.js";
import { hasCode } from "../../util/errors.js";
import { showPath } from "../../util/paths.js";
import { missingFrom, type Removal, removalFor, replayErasures } from "../erasing/removal.js";
import { withPartial } from "./partials.js";

export function erasuresMissingFrom(path: string, erasures: readonly Erasure[]): Promise<Erasure[]> {
  return readCopy(path, (db) => missingFrom(db, erasures), { withMemories: false });
}

/** What those of these erasures that a backup lacks would take from it. */
export function removalFrom(path: string, erasures: readonly Erasure[]): Promise<Removal> {
  return readCopy(
    path,
    function* (db) {
      return yield* removalFor(db, yield* missingFrom(db, erasures));
    },
    { withMemories: erasures.length > 0 },
  );
}

export function damagedStore(location: string, cause?: unknown): StilltrueError {
  return new StilltrueError(
    "damaged",
    `${showPath(location)} is damaged, so no copy of it was made. "stilltrue backup list" shows what can be restored.`,
    { cause },
  );
}

/** A checked copy with no byte of what the source has erased, nor of `erasures`. Gives its number of memories. */
export async function makeCopy(source: string, copy: string, erasures: readonly Erasure[]): Promise<number> {
  try {
    snapshot(source, copy);
    const unscrubbed = readClosed(copy, (db) => db.unscrubbedErasures());
    if (unscrubbed.length + (await erasuresMissingFrom(copy, erasures)).length > 0) {
      await editCopy(copy, async (storage) => {
        await storage.write((db) => replayErasures(db, erasures));
        await storage.scrub();
      });
    }
    return checkCopy(copy);
  } catch (error) {
    const cause = error instanceof StilltrueError ? error.cause : undefined;
    if (!hasCode(error, /^bad-backup/) && !hasCode(cause, /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT)/))
      throw error;
    throw damagedStore(source, error);
  }
}

/** Puts a copy without these erasures in a backup's place. */
export function scrubCopy(path: string, erasures: readonly Erasure[], lockTimeout: number): Promise<void> {
  return withPartial(path, lockTimeout, async (bench) => {
    await makeCopy(path, bench.file("copy.db"), erasures);
    publish(bench.file("copy.db"), path);
  });
}
