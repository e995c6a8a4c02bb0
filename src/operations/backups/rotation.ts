import type { Erasure } from "../../model/erasure.js";
import type { Notice } from "../../model/memory.js";
import { checkCopy, countCopy, readCopy } from "../../storage/copies.js";
import { removeCopy } from "../../storage/sqlite/backup/copy.js";
import { showPath } from "../../util/paths.js";
import { missingFrom, removalFor } from "../erasing/removal.js";
import { attemptOn, failed } from "./attempt.js";
import { type BackupFile, backupsIn } from "./names.js";

interface Rotation {
  folder: string;
  /** Checked already. */
  newest: BackupFile & { memories: number };
  keep: number;
  erasures: readonly Erasure[];
}

/** Leaves out what was meant to go: working notes, and what has been erased since. */
function lastingMemories(path: string, erasures: readonly Erasure[]): Promise<number> {
  return readCopy(path, function* (db) {
    const durable = yield* db.count({ scope: "all", now: 0 }, { status: "all", tier: "durable" });
    const { deletes } = yield* removalFor(db, yield* missingFrom(db, erasures));
    return durable - deletes.filter(({ tier }) => tier === "durable").length;
  });
}

/** Only those before the newest, or two runs at once could each delete the other's. */
function earlierBackups({ folder, newest }: Rotation): BackupFile[] {
  // A store that was copied to another name has the same id.
  const own = backupsIn(folder).filter(
    ({ storeId, stem, kind, ending }) =>
      kind === "backup" && ending === newest.ending && storeId === newest.storeId && stem === newest.stem,
  );
  const place = own.findIndex(({ path }) => path === newest.path);
  return place === -1 ? [] : own.slice(place + 1);
}

function spared(path: string, memories: number): Notice {
  return {
    code: "store-shrank",
    message: `${showPath(path)} stays, since its ${memories} memories are over twice as many as any later backup has. Restore it if they were lost, or delete it by hand.`,
  };
}

/** Deletes what is older than the last `keep` good backups, except the last from before the store lost most of its memories. */
export async function rotate(rotation: Rotation): Promise<{ removed: string[]; notices: Notice[] }> {
  const { keep, erasures, newest } = rotation;
  const earlier = earlierBackups(rotation);
  const removed: string[] = [];
  const notices: Notice[] = [];
  let good = 1;
  let fullest = newest.memories;

  async function settle(path: string): Promise<void> {
    if (good < keep) {
      fullest = Math.max(fullest, await checkCopy(path));
      good++;
    } else if (
      (await countCopy(path)) > 2 * fullest &&
      (await lastingMemories(path, erasures)) > 2 * fullest
    ) {
      fullest = await checkCopy(path);
      notices.push(spared(path, fullest));
    } else {
      removeCopy(path);
      removed.push(path);
    }
  }

  for (const { path } of earlier.length < keep ? [] : earlier) {
    const outcome = await attemptOn(path, () => settle(path));
    if (failed(outcome) && outcome.code !== "not-found")
      notices.push({ code: "not-rotated", message: `An earlier backup was left alone: ${outcome.message}` });
  }
  return { removed, notices };
}
