import { hash } from "node:crypto";
import type { Erasure } from "../../model/bookkeeping.js";
import type { Notice } from "../../model/memory.js";
import { checkCopy, countCopy, readCopy } from "../../storage/backups.js";
import { removeCopy } from "../../storage/sqlite/backup.js";
import { ready } from "../../storage/work.js";
import { groupBy } from "../../util/collections.js";
import { showPath } from "../../util/files.js";
import { DAY } from "../../util/time.js";
import { missingFrom, removalFor } from "../erase/removal.js";
import { scan } from "../lookup.js";
import {
  attemptOn,
  type BackupFile,
  backupsIn,
  changeFolderNotes,
  failed,
  readFolderNotes,
} from "./folders.js";

const DEFAULT_DAYS = 14;
/** How many backups of one day stay: of the newest day, and of each before it. */
const OF_THE_NEWEST_DAY = 5;
const OF_AN_EARLIER_DAY = 2;

interface Rotation {
  folder: string;
  /** Checked already. */
  newest: BackupFile & { memories: number };
  /** In days that have a backup, if it was given. */
  keep: number | undefined;
  lockTimeout: number;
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
    message: `${showPath(path)} was kept, since its ${memories} memories are over twice as many as any later backup has. Restore it if they were lost, or delete it by hand.`,
  };
}

/** A digest of each memory as it stands. */
function contentsOf(path: string): Promise<Set<string>> {
  return readCopy(path, function* (db) {
    const contents = new Set<string>();
    yield* scan(db, { scope: "all", now: 0 }, { status: "all", tier: "durable" }, (page) => {
      for (const { id, state, fact, pinned, expiresAt } of page)
        contents.add(hash("md5", JSON.stringify([id, state, fact, pinned, expiresAt]), "base64"));
      return ready(undefined);
    });
    return contents;
  });
}

/**
 * Of one day's backups, newest first, those that stay. The last one does. The next to go is always the one with the
 * fewest memories that the one after it has lost or changed, so repeats go before the copy from before a mistake.
 */
async function thin(day: readonly string[], most: number): Promise<string[]> {
  if (day.length <= most || most === 1) return day.slice(0, most);
  const staying: { path: string; contents: Set<string> }[] = [];
  for (const path of day.toReversed()) {
    staying.push({ path, contents: await contentsOf(path) });
    if (staying.length <= most) continue;
    const losses = staying.slice(0, -1).map(({ contents }, at) => {
      const next = staying[at + 1]?.contents;
      // Among equals the day's first stays, which is the scheduled one.
      return [...contents].filter((one) => !next?.has(one)).length + (at === 0 ? 0.5 : 0);
    });
    staying.splice(losses.indexOf(Math.min(...losses)), 1);
  }
  return staying.map(({ path }) => path);
}

/**
 * The backups that are older than `keep` days, or too many for their day (in UTC). Only days with a good backup are
 * counted, and dates are not compared with today's, so no jump of the clock empties a folder.
 */
async function dueAmong(
  { newest }: Rotation,
  earlier: readonly BackupFile[],
  keep: number,
  isGood: (path: string) => Promise<boolean>,
): Promise<Set<string>> {
  const days = [...groupBy([newest, ...earlier], ({ at }) => Math.floor(at / DAY)).values()];
  const due = new Set<string>();
  let counted = 0;
  for (const [place, day] of days.entries()) {
    const paths = day.map(({ path }) => path);
    const most = Math.min(keep, place === 0 ? OF_THE_NEWEST_DAY : OF_AN_EARLIER_DAY);
    if (counted === keep) for (const path of paths) due.add(path);
    if (counted === keep || (days.length <= keep && paths.length <= most)) continue;
    const good: string[] = [];
    for (const path of paths) if (path === newest.path || (await isGood(path))) good.push(path);
    if (good.length > 0) counted++;
    // Another run may have deleted one meanwhile. The next run thins what is left.
    const staying = await attemptOn(newest.path, () => thin(good, most));
    for (const path of good) if (!failed(staying) && !staying.includes(path)) due.add(path);
  }
  return due;
}

/** Deletes the backups that are due, except the last from before the store lost most of its memories. */
export async function rotate(rotation: Rotation): Promise<{ removed: string[]; notices: Notice[] }> {
  const { folder, erasures, newest, lockTimeout } = rotation;
  const earlier = earlierBackups(rotation);
  const removed: string[] = [];
  const notices: Notice[] = [];
  const damaged = new Set<string>();

  async function succeeds(path: string, step: () => Promise<unknown>): Promise<boolean> {
    const outcome = await attemptOn(path, step);
    if (!failed(outcome)) return true;
    if (outcome.code !== "not-found" && !damaged.has(path))
      notices.push({ code: "not-rotated", message: `An earlier backup was left alone: ${outcome.message}` });
    damaged.add(path);
    return false;
  }
  const isGood = (path: string) => succeeds(path, () => checkCopy(path));

  const chosen = rotation.keep ?? readFolderNotes(folder, newest.storeId).keep;
  // With no note of what was chosen, more backups than the default leaves (one may be spared) suggest a higher `keep`.
  if (chosen === undefined && earlier.length > DEFAULT_DAYS + 1) {
    const message = `${showPath(folder)} has more backups than the default keeps, so none was deleted. Give --keep once, and it is remembered.`;
    return { removed, notices: [{ code: "keep-unknown", message }] };
  }
  const noting = await attemptOn(folder, () =>
    changeFolderNotes(folder, newest.storeId, lockTimeout, (notes) => ({
      ...notes,
      keep: rotation.keep ?? notes.keep ?? null,
    })),
  );
  if (failed(noting))
    notices.push({
      code: "not-noted",
      message: `The number of days to keep could not be recorded. ${noting.message}`,
    });

  const due = await dueAmong(rotation, earlier, rotation.keep ?? Math.max(chosen ?? 0, DEFAULT_DAYS), isGood);
  let fullest = newest.memories;
  async function settle(path: string): Promise<void> {
    const memories = await countCopy(path);
    if (memories > 2 * fullest && (await lastingMemories(path, erasures)) > 2 * fullest) {
      fullest = await checkCopy(path);
      notices.push(spared(path, fullest));
    } else if (due.has(path)) {
      removeCopy(path);
      removed.push(path);
    } else fullest = Math.max(fullest, memories);
  }
  for (const { path } of due.size === 0 ? [] : earlier)
    if (!damaged.has(path)) await succeeds(path, () => settle(path));
  return { removed, notices };
}
