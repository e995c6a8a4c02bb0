import { dirname, resolve } from "node:path";
import type { Erasure } from "../../model/erasure.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { countCopy } from "../../storage/copies.js";
import { sizeOf } from "../../util/paths.js";
import { attemptOn, attemptToRead, failed } from "./attempt.js";
import { erasuresMissingFrom } from "./copies.js";
import { erasureListPath, readErasureList, unionOf } from "./erasure-list.js";
import { findBackups, firstStoreId, foldersToSearch, type Known } from "./folders.js";
import { type BackupFile, type BackupKind, stemOf } from "./names.js";

export interface ListedBackup {
  path: string;
  kind: BackupKind;
  storeId: string;
  createdAt: string;
  bytes: number;
  /** In any status. Null if it cannot be read. */
  memories: number | null;
  /** The later erasures that it lacks, which a restore applies. Null if it cannot be read. */
  missingErasures: number | null;
  /** What a quick look found wrong. Only verifying reads every page. */
  problem: string | null;
}

export interface ListBackupsResult {
  /** Folder by folder and store by store, the last made first. */
  backups: ListedBackup[];
  notices: Notice[];
}

export interface Search {
  location: string;
  /** Nothing if the store cannot be read. */
  known: Known | undefined;
  /** Only here, and of any store. */
  folder?: string | undefined;
  /** Where else this store's backups may be. */
  likely?: string[];
}

export async function searchBackups({ location, known, folder, likely = [] }: Search) {
  if (folder !== undefined) {
    const { files, unreadable } = await findBackups([resolve(folder)]);
    if (unreadable[0]) throw new StilltrueError("not-found", `${unreadable[0].problem} Name another.`);
    return { files, unreadable };
  }
  const folders = location === ":memory:" ? [] : foldersToSearch(location, known?.folders ?? [], ...likely);
  const { files, unreadable } = await findBackups(folders);
  // A store that was lost and made anew elsewhere has another id, but most likely the same name.
  const ownId = known?.storeId ?? firstStoreId(location);
  return {
    files: files.filter(({ storeId, stem }) => storeId === ownId || stem === stemOf(location)),
    unreadable,
  };
}

function erasuresFor({ path, storeId }: BackupFile, known: Known | undefined): Erasure[] {
  const list = readErasureList(erasureListPath(dirname(path), storeId));
  return unionOf(list ?? [], known?.storeId === storeId ? known.erasures : []);
}

async function describe(file: BackupFile, known: Known | undefined): Promise<ListedBackup> {
  const { path, kind, storeId, at } = file;
  const unread = (problem: string) => ({ memories: null, missingErasures: null, problem });
  // To open a damaged store could change it.
  const contents =
    kind === "damaged"
      ? unread("It was damaged when a restore replaced it.")
      : await attemptToRead(path, async () => ({
          memories: await countCopy(path),
          missingErasures: (await erasuresMissingFrom(path, erasuresFor(file, known))).length,
          problem: null,
        }));
  const bytes = await attemptOn(path, () => sizeOf(path));
  return {
    path,
    kind,
    storeId,
    createdAt: new Date(at).toISOString(),
    bytes: failed(bytes) ? 0 : bytes,
    ...(failed(contents) ? unread(contents.message) : contents),
  };
}

export async function describeBackups(search: Search): Promise<ListBackupsResult> {
  const { files, unreadable } = await searchBackups(search);
  return {
    backups: await Promise.all(files.map((file) => describe(file, search.known))),
    notices: unreadable.map(({ problem }) => ({ code: "unreadable-folder", message: problem })),
  };
}
