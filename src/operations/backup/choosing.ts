import { basename } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { checkCopy, countCopy, isDump, readCopy } from "../../storage/backups.js";
import { isDatabaseUrl } from "../../storage/location.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { showPath } from "../../util/files.js";
import type { BackupFile } from "./folders.js";
import { attemptOn, attemptToRead, backupStemOf, endingFor, failed, readBackupName } from "./folders.js";
import { isFolderOfBackups, searchBackups } from "./listing.js";

/** A backup that has passed its check. */
export interface ChosenBackup {
  path: string;
  memories: number;
  /** Of the store that it was made of, if that is known. */
  storeId: string | undefined;
  /** Where that store had put backups until then. */
  folders: string[];
  hasTokens: boolean;
  notices: Notice[];
}

async function checked(path: string): Promise<ChosenBackup> {
  const memories = await checkCopy(path);
  function* describe(db: Reader): Work<ChosenBackup> {
    const storeId = (yield* db.note("storeId")) ?? readBackupName(basename(path))?.storeId;
    const folders = (yield* db.note("backupFolders")) ?? [];
    return { path, memories, storeId, folders, hasTokens: (yield* db.tokens()).length > 0, notices: [] };
  }
  return readCopy(path, describe, { withMemories: false });
}

function otherKind(path: string): StilltrueError {
  const fitting = isDump(path) ? "a PostgreSQL store" : "a SQLite store";
  return new StilltrueError(
    "invalid",
    `${showPath(path)} can be restored only to ${fitting}. Do that, then move it with "stilltrue copy".`,
  );
}

async function candidatesIn(folder: string, location: string, ownId: string): Promise<BackupFile[]> {
  const { files } = await searchBackups({ location, known: undefined, folder });
  const all = files.filter(({ kind, ending }) => kind === "backup" && ending === endingFor(location));
  if (all.length === 0 && files[0] && files[0].ending !== endingFor(location)) throw otherKind(files[0].path);
  const own = all.filter(({ storeId }) => storeId === ownId);
  const named = (some: BackupFile[]) => some.filter(({ stem }) => stem === backupStemOf(location));
  const candidates = [named(own), own, named(all)].find((some) => some.length > 0) ?? all;
  if (new Set(candidates.map(({ storeId }) => storeId)).size <= 1) return candidates;
  throw new StilltrueError("ambiguous", `${showPath(folder)} has backups of several stores. Name one file.`);
}

/** Upkeep goes on backing up a store that was wiped, so the newest backup may not be the one that is wanted. */
async function fullerThan(chosen: ChosenBackup, earlier: readonly BackupFile[]): Promise<Notice[]> {
  for (const { path } of earlier) {
    const memories = await attemptOn(path, () => countCopy(path));
    if (failed(memories) || memories <= 2 * chosen.memories) continue;
    const message = `${showPath(path)} is older, but has far more memories (${memories}). Restore that one if they were lost.`;
    return [{ code: "store-shrank", message }];
  }
  return [];
}

/** A folder stands for the newest good backup in it, of this store if it has any. */
export async function chooseBackup(path: string, location: string, ownId: string): Promise<ChosenBackup> {
  if (!isFolderOfBackups(path)) {
    if (isDump(path) !== isDatabaseUrl(location)) throw otherKind(path);
    return checked(path);
  }
  const skipped: Notice[] = [];
  const candidates = await candidatesIn(path, location, ownId);
  for (const [place, candidate] of candidates.entries()) {
    const outcome = await attemptToRead(candidate.path, () => checked(candidate.path));
    if (!failed(outcome)) {
      const fuller = await fullerThan(outcome, candidates.slice(place + 1));
      return { ...outcome, notices: [...skipped, ...fuller] };
    }
    skipped.push({ code: "skipped", message: `A newer backup was skipped: ${outcome.message}` });
  }
  throw new StilltrueError(
    skipped.length > 0 ? "bad-backup" : "not-found",
    `${showPath(path)} has no good backup. "stilltrue backup verify" says more.`,
  );
}
