import { basename } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { checkCopy } from "../../storage/sqlite/backup/check.js";
import { readClosed } from "../../storage/sqlite/backup/look.js";
import { showPath } from "../../storage/sqlite/failures.js";
import { attempt, failed } from "./attempt.js";
import { searchBackups } from "./listing.js";
import { type BackupFile, readName, stemOf } from "./names.js";
import { isFolder } from "./verifying.js";

/** A backup that has passed its check. */
export interface Chosen {
  path: string;
  memories: number;
  /** Of the store that it was made of, if that is known. */
  storeId: string | undefined;
  /** Where that store had put backups until then. */
  folders: string[];
  notices: Notice[];
}

function checked(path: string, notices: Notice[]): Chosen {
  const memories = checkCopy(path);
  return readClosed(path, function* (db) {
    const storeId = (yield* db.note("storeId")) ?? readName(basename(path))?.storeId;
    return { path, memories, storeId, folders: (yield* db.note("backupFolders")) ?? [], notices };
  });
}

async function candidatesIn(folder: string, location: string, ownId: string): Promise<BackupFile[]> {
  const { files } = await searchBackups({ location, known: undefined, folder });
  const all = files.filter(({ kind }) => kind === "backup");
  const own = all.filter(({ storeId }) => storeId === ownId);
  const named = (some: BackupFile[]) => some.filter(({ stem }) => stem === stemOf(location));
  const candidates = [named(own), own, named(all)].find((some) => some.length > 0) ?? all;
  if (new Set(candidates.map(({ storeId }) => storeId)).size <= 1) return candidates;
  throw new StilltrueError("ambiguous", `${showPath(folder)} has backups of several stores. Name one file.`);
}

/** A folder stands for the newest good backup in it, of this store if it has any. */
export async function chooseBackup(path: string, location: string, ownId: string): Promise<Chosen> {
  if (!isFolder(path)) return checked(path, []);
  const skipped: Notice[] = [];
  for (const candidate of await candidatesIn(path, location, ownId)) {
    const outcome = await attempt(candidate.path, () => checked(candidate.path, skipped));
    if (!failed(outcome)) return outcome;
    skipped.push({ code: "skipped", message: `A newer backup was passed over: ${outcome.message}` });
  }
  throw new StilltrueError(
    skipped.length > 0 ? "bad-backup" : "not-found",
    `${showPath(path)} has no good backup. "stilltrue backup verify" says more.`,
  );
}
