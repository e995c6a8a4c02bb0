import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Erasure, TokenRecord, UpkeepNotes } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { isDatabaseUrl, locationOf, readDatabaseUrl } from "../../storage/location.js";
import {
  checkSqliteCopy,
  editCopy,
  markUnscrubbed,
  publish,
  readClosed,
  removeCopy,
  snapshot,
} from "../../storage/sqlite/backup.js";
import { canBeOpened, copyDamaged, replaceDamaged, replaceInPlace } from "../../storage/sqlite/restore.js";
import type { ScratchFolder } from "../../storage/sqlite/scratch-folder.js";
import type { Reader, Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { hasCode } from "../../util/errors.js";
import { showPath } from "../../util/files.js";
import { type Removal, replayErasures } from "../erase/removal.js";
import type { ChosenBackup } from "./choosing.js";
import { makeCopy } from "./copies.js";
import {
  attemptOn,
  type BackupKind,
  erasureListPath,
  failed,
  foldersToSearch,
  knownTo,
  readErasureList,
  type StoreKnowledge,
  unionOf,
} from "./folders.js";

/** What a restore carries over from the store that it replaces. */
export interface Present extends StoreKnowledge {
  unscrubbed: string[];
  tokens: TokenRecord[];
  notes: { [Name in "lastBackup" | "lastUpkeep" | "upkeepClaim"]: UpkeepNotes[Name] | undefined };
}

function* presentIn(db: Reader, location: string): Work<Present> {
  const notes = {
    lastBackup: yield* db.note("lastBackup"),
    lastUpkeep: yield* db.note("lastUpkeep"),
    upkeepClaim: yield* db.note("upkeepClaim"),
  };
  const [unscrubbed, tokens] = [yield* db.unscrubbedErasures(), yield* db.tokens()];
  return { ...(yield* knownTo(db, location)), unscrubbed, tokens, notes };
}

/** Gives nothing for a store that is missing or too damaged. */
export async function readPresent(db: string, lockTimeout: number): Promise<Present | undefined> {
  if (!isDatabaseUrl(db) && !canBeOpened(db)) return undefined;
  const location = locationOf(db);
  const work = (reader: Reader) => presentIn(reader, location);
  const present = await attemptOn(location, async () => {
    if (!isDatabaseUrl(db)) return readClosed(db, work);
    const { readUnopened } = await import("../../storage/postgres/session.js");
    return readUnopened(readDatabaseUrl(db), lockTimeout, work);
  });
  if (failed(present) && present.code !== "storage") throw present;
  return failed(present) ? undefined : present;
}

/** Gathers the erasures from the store, and from the lists in all folders that it or the backup knows. */
export function laterErasures(
  location: string,
  backup: ChosenBackup,
  present: Present | undefined,
): { erasures: Erasure[]; notices: Notice[] } {
  const folders = [dirname(backup.path), ...backup.folders, ...(present?.folders ?? [])];
  const { storeId } = backup;
  const lists = (
    storeId ? foldersToSearch(location, folders).map((one) => erasureListPath(one, storeId)) : []
  )
    .filter(existsSync)
    .map((path) => ({ path, list: readErasureList(path) }));
  const erasures = unionOf(present?.erasures ?? [], ...lists.map(({ list }) => list ?? []));
  const broken = lists.find(({ list }) => !list);
  const isOwn = present?.hasId && present.storeId === storeId;
  if (isOwn || (lists.length > 0 && !broken)) return { erasures, notices: [] };

  const cause = broken
    ? `${showPath(broken.path)} cannot be read`
    : "there is no list of them beside the backup";
  const message = `Later erasures could not be looked up: the store that made this backup is not available, and ${cause}. If anything was erased since, erase it again.`;
  return { erasures, notices: [{ code: "erasures-unknown", message }] };
}

export function aboutTokens(backup: ChosenBackup, present: Present | undefined): Notice[] {
  if (present?.tokens.length || !backup.hasTokens) return [];
  const message =
    'The backup\'s tokens are left out, since some may have been revoked. "stilltrue token create" makes new ones.';
  return [{ code: "tokens-left-out", message }];
}

interface Staging {
  storeId: string;
  /** Where there are copies of the store. */
  folders: string[];
  erasures: readonly Erasure[];
  /** About erasures that could not be looked up. */
  notices: Notice[];
  present: Present | undefined;
}

/** Gives a copy of a backup all that must outlast the restore. It can be run again on the same copy. */
export function* bringUpToDate(db: Writer, { storeId, folders, erasures, present }: Staging): Work<Removal> {
  const { lastBackup, lastUpkeep, upkeepClaim = null } = present?.notes ?? {};
  yield* db.saveNote("storeId", storeId);
  yield* db.saveNote("backupFolders", [...new Set(folders)]);
  // A backup that upkeep made has that run's claim in it.
  yield* db.saveNote("upkeepClaim", upkeepClaim);
  if (lastBackup) yield* db.saveNote("lastBackup", lastBackup);
  if (lastUpkeep) yield* db.saveNote("lastUpkeep", lastUpkeep);
  // The backup's own may have been revoked since.
  for (const { id } of yield* db.tokens()) yield* db.deleteToken(id);
  for (const token of present?.tokens ?? []) yield* db.addToken(token);
  return yield* replayErasures(db, erasures);
}

/** Makes a private copy of a SQLite backup fit to be the store. */
async function stage(copy: string, staging: Staging): Promise<Removal & { memories: number }> {
  const removal = await editCopy(copy, async (storage) => {
    const replayed = await storage.write((db) => bringUpToDate(db, staging));
    if ((await storage.read((db) => db.unscrubbedErasures())).length > 0) await storage.scrub();
    return replayed;
  });
  markUnscrubbed(copy, staging.present?.unscrubbed ?? []);
  return { ...removal, memories: checkSqliteCopy(copy) };
}

const ATTEMPTS = 5;

export interface Replacing {
  /** The backup's path. */
  backup: string;
  /** The store's URL, or its file with links resolved. */
  db: string;
  scratch: ScratchFolder;
  keptPath(kind: BackupKind): string;
  lockTimeout: number;
  /** What the copy needs, given the store as it is now. */
  plan(present: Present | undefined): Staging;
}

export interface Replaced {
  memories: number;
  erased: number;
  redacted: number;
  kept: { path: string; kind: BackupKind } | undefined;
  /** The one that the store now has. */
  staging: Staging;
  notices: Notice[];
}

const RESTART = {
  code: "restart",
  message: "The store is a new file. Restart any server that had the old one open.",
};

async function keepPresent({ db, scratch, keptPath }: Replacing): Promise<Replaced["kept"]> {
  try {
    await makeCopy(db, scratch.file("kept.db"), []);
    publish(scratch.file("kept.db"), keptPath("replaced"));
    return { path: keptPath("replaced"), kind: "replaced" };
  } catch (error) {
    if (!hasCode(error, /^damaged$/)) throw error;
    copyDamaged(db, scratch.file("damaged.db"), keptPath("damaged"));
    return { path: keptPath("damaged"), kind: "damaged" };
  }
}

/** If any of this changes during a restore, the staged copy is out of date. */
const essence = (present: Present | undefined) => [
  present?.erasures.map(({ id }) => id),
  present?.folders,
  present?.tokens,
];

/** Gives nothing if the copy must be staged again, since the store is no longer as in `present`. */
async function replaceStore(
  staged: string,
  present: Present | undefined,
  replacing: Replacing,
): Promise<Pick<Replaced, "kept" | "notices"> | undefined> {
  const { db, keptPath, lockTimeout } = replacing;
  if (!canBeOpened(db)) {
    const path = keptPath("damaged");
    return replaceDamaged(staged, db, path)
      ? { kept: { path, kind: "damaged" }, notices: [RESTART] }
      : { kept: undefined, notices: [] };
  }
  let kept: Replaced["kept"];
  const isReplaced = await replaceInPlace(staged, db, lockTimeout, {
    // Under the write lock, so that every write is either in the kept store or made on the restored one.
    async prepare() {
      if (!isDeepStrictEqual(essence(await readPresent(db, lockTimeout)), essence(present))) return false;
      kept = await keepPresent(replacing);
      return true;
    },
    undo: () => kept && removeCopy(kept.path),
  });
  return isReplaced ? { kept, notices: [] } : undefined;
}

/** Puts a SQLite backup in the store's place and keeps the store. */
export async function restoreFile(replacing: Replacing): Promise<Replaced> {
  const { backup, db, scratch, lockTimeout, plan } = replacing;
  const staged = scratch.file("staged.db");
  const counts = { erased: 0, redacted: 0 };
  snapshot(backup, staged);
  for (let round = 0; round < ATTEMPTS; round++) {
    const staging = plan(await readPresent(db, lockTimeout));
    const { memories, deletes, rewrites } = await stage(staged, staging);
    counts.erased += deletes.length;
    counts.redacted += rewrites.length;
    const replaced = await replaceStore(staged, staging.present, replacing);
    if (replaced) return { memories, ...counts, staging, ...replaced };
  }
  throw new StilltrueError("locked", "Another process keeps erasing, so nothing was restored. Try again.");
}
