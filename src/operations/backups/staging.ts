import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Erasure } from "../../model/erasure.js";
import type { Notice } from "../../model/memory.js";
import type { TokenRecord } from "../../model/token.js";
import type { UpkeepNotes } from "../../model/upkeep.js";
import { isDatabaseUrl, locationOf, readDatabaseUrl } from "../../storage/database-url.js";
import { checkCopy } from "../../storage/sqlite/backup/check.js";
import { editCopy, markUnscrubbed } from "../../storage/sqlite/backup/copy.js";
import { readClosed } from "../../storage/sqlite/backup/look.js";
import { canBeOpened } from "../../storage/sqlite/backup/wreck.js";
import type { Reader, Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { showPath } from "../../util/paths.js";
import { type Removal, replayErasures } from "../erasing/removal.js";
import { attemptOn, failed } from "./attempt.js";
import type { Chosen } from "./choosing.js";
import { erasureListPath, readErasureList, unionOf } from "./erasure-list.js";
import { foldersToSearch, type Known, knownTo } from "./folders.js";

/** What must outlast a restore, of the store that it replaces. */
export interface Present extends Known {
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
  const present = await attemptOn(location, async () =>
    isDatabaseUrl(db)
      ? (await import("../../storage/postgres/session.js")).readUnopened(
          readDatabaseUrl(db),
          lockTimeout,
          work,
        )
      : readClosed(db, work),
  );
  if (failed(present) && present.code !== "storage") throw present;
  return failed(present) ? undefined : present;
}

/** Gathers the erasures from the store, and from the lists in all folders that it or the backup knows. */
export function laterErasures(
  location: string,
  backup: Chosen,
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

  const cause = broken ? `${showPath(broken.path)} cannot be read` : "no list of them lies beside the backup";
  const message = `Later erasures could not be looked up: the store that made this backup is not at hand, and ${cause}. If anything was erased since, erase it again.`;
  return { erasures, notices: [{ code: "erasures-unknown", message }] };
}

export function aboutTokens(backup: Chosen, present: Present | undefined): Notice[] {
  if (present?.tokens.length || !backup.hasTokens) return [];
  const message =
    'The backup\'s tokens are left out, since some may have been revoked. "stilltrue token create" makes new ones.';
  return [{ code: "tokens-left-out", message }];
}

export interface Staging {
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
export async function stage(copy: string, staging: Staging): Promise<Removal & { memories: number }> {
  const removal = await editCopy(copy, async (storage) => {
    const replayed = await storage.write((db) => bringUpToDate(db, staging));
    if ((await storage.read((db) => db.unscrubbedErasures())).length > 0) await storage.scrub();
    return replayed;
  });
  markUnscrubbed(copy, staging.present?.unscrubbed ?? []);
  return { ...removal, memories: checkCopy(copy) };
}
