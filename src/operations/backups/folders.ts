import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { Erasure } from "../../model/erasure.js";
import { localFolderOf } from "../../storage/local-folder.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { showPath } from "../../util/paths.js";
import { attemptOn, failed } from "./attempt.js";
import { type BackupFile, backupsIn } from "./names.js";

/** Where a store's backups go unless a folder is named: `backups`, in its folder on this machine. */
export function defaultBackupFolder(location: string): string {
  return join(localFolderOf(location), "backups");
}

/** What a store knows that bears on its backups. */
export interface Known {
  storeId: string;
  /** False until its first backup. */
  hasId: boolean;
  folders: string[];
  erasures: Erasure[];
}

/** Not random, so that a store which cannot be written to has one too, and the same each time. */
export function firstStoreId(location: string): string {
  return createHash("sha256").update(`${hostname()}\n${location}`).digest("hex").slice(0, 8);
}

export function* knownTo(db: Reader, location: string): Work<Known> {
  const noted = yield* db.note("storeId");
  return {
    storeId: noted ?? firstStoreId(location),
    hasId: noted !== undefined,
    folders: (yield* db.note("backupFolders")) ?? [],
    erasures: yield* db.erasures(),
  };
}

/** These, and the usual places, which are worth a look even if the store has forgotten them. */
export function foldersToSearch(location: string, folders: readonly string[], ...likely: string[]): string[] {
  const usual = [...likely, defaultBackupFolder(location), localFolderOf(location)].filter(existsSync);
  return [...new Set([...folders, ...usual])];
}

export interface Found {
  files: BackupFile[];
  unreadable: { path: string; problem: string }[];
}

export async function findBackups(folders: readonly string[]): Promise<Found> {
  const found: Found = { files: [], unreadable: [] };
  for (const path of folders) {
    const files = await attemptOn(path, () => backupsIn(path));
    if (failed(files)) {
      const fault = existsSync(path) ? "cannot be read" : "is missing";
      found.unreadable.push({ path, problem: `The folder ${showPath(path)} ${fault}.` });
    } else found.files.push(...files);
  }
  return found;
}
