import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import type { Erasure } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { checkCopy, countCopy } from "../../storage/backups.js";
import { noSuchBackup } from "../../storage/inspection.js";
import { sizeOf } from "../../util/files.js";
import * as field from "../input/fields.js";
import { parseInput } from "../input/parse.js";
import { defineOperation } from "../operation.js";
import { erasuresMissingFrom } from "./copies.js";
import {
  attemptOn,
  attemptToRead,
  type BackupFile,
  type BackupKind,
  backupStemOf,
  erasureListPath,
  type FoundBackups,
  failed,
  findBackups,
  firstStoreId,
  foldersToSearch,
  knownTo,
  readErasureList,
  type StoreKnowledge,
  unionOf,
} from "./folders.js";

export interface ListedBackup {
  path: string;
  /** `replaced` and `damaged` are stores that a restore replaced and kept. Rotation never deletes those. */
  kind: BackupKind;
  /** Tells apart the backups of different stores in one folder. */
  storeId: string;
  createdAt: string;
  bytes: number;
  /** How many memories it has, in any status. Null if it cannot be read. */
  memories: number | null;
  /** How many later erasures have not been applied to it. A restore applies them. Null if it cannot be read. */
  missingErasures: number | null;
  /** What a quick look found wrong, or null. Only `verifyBackup` reads the whole file. */
  problem: string | null;
}

export interface ListBackupsResult {
  /** Grouped by folder and by store, newest first. */
  backups: ListedBackup[];
  notices: Notice[];
}

export interface BackupSearch {
  location: string;
  /** Nothing if the store cannot be read. */
  known: StoreKnowledge | undefined;
  /** Only here, and of any store. */
  folder?: string | undefined;
  /** Where else this store's backups may be. */
  likely?: string[];
}

export async function searchBackups({ location, known, folder, likely = [] }: BackupSearch) {
  if (folder !== undefined) {
    const found = await findBackups([resolve(folder)]);
    if (found.unreadable[0])
      throw new StilltrueError("not-found", `${found.unreadable[0].problem} Name another.`);
    return found;
  }
  const folders = location === ":memory:" ? [] : foldersToSearch(location, known?.folders ?? [], ...likely);
  const { files, unreadable } = await findBackups(folders);
  // A store that was lost and made anew elsewhere has another id, but most likely the same name.
  const ownId = known?.storeId ?? firstStoreId(location);
  return {
    files: files.filter(({ storeId, stem }) => storeId === ownId || stem === backupStemOf(location)),
    unreadable,
  };
}

function erasuresFor({ path, storeId }: BackupFile, known: StoreKnowledge | undefined): Erasure[] {
  const list = readErasureList(erasureListPath(dirname(path), storeId));
  return unionOf(list ?? [], known?.storeId === storeId ? known.erasures : []);
}

async function describe(file: BackupFile, known: StoreKnowledge | undefined): Promise<ListedBackup> {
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

export async function describeBackups(search: BackupSearch): Promise<ListBackupsResult> {
  const { files, unreadable } = await searchBackups(search);
  return {
    backups: await Promise.all(files.map((file) => describe(file, search.known))),
    notices: unreadable.map(({ problem }) => ({ code: "unreadable-folder", message: problem })),
  };
}

export const listBackups = defineOperation({
  input: z.strictObject({
    folder: field
      .text(4096)
      .optional()
      .describe("Lists this folder only, with the backups of any store in it."),
  }),
  access: "person",
  async run({ folder }, { storage }) {
    const { location } = storage;
    return describeBackups({ location, folder, known: await storage.read((db) => knownTo(db, location)) });
  },
});

interface VerifiedBackup {
  path: string;
  ok: boolean;
  /** How many memories it has, in any status. Null unless it is good. */
  memories: number | null;
  /** What is wrong with it, or null. */
  problem: string | null;
}

export interface VerifyBackupResult {
  /** True if at least one backup was found, and all are good. */
  ok: boolean;
  backups: VerifiedBackup[];
  notices: Notice[];
}

async function verifyFile(path: string): Promise<VerifiedBackup> {
  const outcome = await attemptToRead(path, () => checkCopy(path));
  return failed(outcome)
    ? { path, ok: false, memories: null, problem: outcome.message }
    : { path, ok: true, memories: outcome, problem: null };
}

export async function verifyFound({ files, unreadable }: FoundBackups): Promise<VerifyBackupResult> {
  const paths = files.filter(({ kind }) => kind !== "damaged").map(({ path }) => path);
  const backups = await Promise.all(paths.map(verifyFile));
  const notices = unreadable.map(({ problem }) => ({ code: "unreadable-folder", message: problem }));
  const message = 'No backup was found. "stilltrue backup create" makes one.';
  if (backups.length === 0) notices.push({ code: "no-backups", message });
  return { ok: backups.length > 0 && backups.every(({ ok }) => ok), backups, notices };
}

/** Refuses a path at which there is nothing. */
export function isFolderOfBackups(path: string): boolean {
  if (existsSync(path)) return statSync(path).isDirectory();
  throw noSuchBackup(path);
}

export const pathInput = z.strictObject({
  path: field.text(4096).describe("A backup, or a folder of them."),
});

/** Reads all of a backup, or of each one in a folder, and changes nothing. A bad backup gives `ok: false`, not an error. */
export async function verifyBackup(path: string): Promise<VerifyBackupResult> {
  const absolute = resolve(parseInput(pathInput, { path }).path);
  if (isFolderOfBackups(absolute)) return verifyFound(await findBackups([absolute]));
  const backup = await verifyFile(absolute);
  return { ok: backup.ok, backups: [backup], notices: [] };
}
