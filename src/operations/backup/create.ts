import { statSync } from "node:fs";
import { hostname } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { localFolderOf } from "../../storage/location.js";
import { publish } from "../../storage/sqlite/backup.js";
import type { Storage } from "../../storage/storage.js";
import * as field from "../input/fields.js";
import { defineOperation, onALargeStore } from "../operation.js";
import { erasuresMissingFrom, makeCopy, scrubCopy } from "./copies.js";
import {
  attemptOn,
  backupPathOf,
  defaultBackupFolder,
  failed,
  knownTo,
  rewriteFile,
  type StoreKnowledge,
  saveErasureList,
  sweepPartials,
  withNewName,
} from "./folders.js";
import { rotate } from "./rotation.js";

export interface BackupResult {
  /** The new file. It is not encrypted, and only its owner can read it. Listing, rotation and erasing know it by this name. */
  path: string;
  createdAt: string;
  bytes: number;
  /** How many memories it has, in any status. */
  memories: number;
  /** The paths of the older backups that rotation deleted. */
  removed: string[];
  notices: Notice[];
}

export interface BackedUpStore {
  storage: Pick<Storage, "location" | "address" | "read" | "write">;
  now: number;
  lockTimeout: number;
}

async function register({ storage }: BackedUpStore, known: StoreKnowledge, folder: string): Promise<void> {
  if (known.hasId && known.folders.includes(folder)) return;
  await storage.write(function* (db) {
    const folders = (yield* db.note("backupFolders")) ?? [];
    yield* db.saveNote("storeId", known.storeId);
    yield* db.saveNote("backupFolders", [...new Set([...folders, folder])]);
  });
}

function noticeOf(outcome: unknown, code: string, consequence: string): Notice[] {
  return failed(outcome) ? [{ code, message: `${consequence} ${outcome.message}` }] : [];
}

/** A checked copy. Gives its number of memories. */
async function copyTo(file: string, { location, address }: BackedUpStore["storage"]): Promise<number> {
  return address ? (await import("./dumps.js")).makeDump(address, file) : makeCopy(location, file, []);
}

export async function createBackup(
  source: BackedUpStore,
  options: { folder?: string | undefined; keep?: number | undefined },
): Promise<BackupResult> {
  const { storage, now, lockTimeout } = source;
  const { location } = storage;
  if (location === ":memory:")
    throw new StilltrueError("invalid", "A store in memory cannot be backed up. Open one on a file.");
  const folder = resolve(options.folder ?? defaultBackupFolder(location));
  const known = await storage.read((db) => knownTo(db, location));
  for (const one of [folder, localFolderOf(location)]) await sweepPartials(one);

  const wanted = { storeId: known.storeId, at: now, kind: "backup" } as const;
  const { registering, ...newest } = await withNewName(folder, location, wanted, async (scratch, name) => {
    const registering = await attemptOn(location, () => register(source, known, folder));
    const [file, path] = [scratch.file(`copy.${name.ending}`), backupPathOf(folder, name)];
    const memories = await copyTo(file, storage);
    publish(file, path);
    return { ...name, path, memories, registering };
  });
  const { path, memories } = newest;
  const { size } = statSync(path);

  // An erasure that came while the copy had no name could not find it.
  const erasures = await storage.read((db) => db.erasures());
  const erasing = await attemptOn(folder, async () => {
    await saveErasureList(folder, known.storeId, erasures, lockTimeout);
    if (erasures.length === 0 || (await erasuresMissingFrom(path, erasures)).length === 0) return;
    if (!storage.address) return scrubCopy(path, erasures, lockTimeout);
    await rewriteFile(path, lockTimeout, (file) => copyTo(file, storage));
  });
  const noting = failed(registering)
    ? undefined
    : await attemptOn(location, () =>
        storage.write((db) =>
          db.saveNote("lastBackup", { at: now, path, ...(storage.address && { host: hostname() }) }),
        ),
      );
  const { removed, notices } = await rotate({ folder, newest, keep: options.keep, erasures, lockTimeout });
  return {
    path,
    createdAt: new Date(Math.floor(now / 1000) * 1000).toISOString(),
    bytes: size,
    memories,
    removed,
    notices: [
      ...noticeOf(
        registering,
        "not-noted",
        "The backup is good, but the store could not record its folder, so a later erasure may miss it.",
      ),
      ...noticeOf(
        noting,
        "not-noted",
        "The backup is good, but the store could not record that it was made.",
      ),
      ...noticeOf(
        erasing,
        "erasures-not-saved",
        "The backup is good, but it may still contain text that was recently erased.",
      ),
      ...notices,
    ],
  };
}

export const backup = defineOperation({
  input: z.strictObject({
    folder: field.text(4096).optional().describe('By default "backups", beside the store.'),
    keep: z
      .int()
      .min(1)
      .optional()
      .describe(
        "For how many days to keep backups. Only days with a good backup count. By default 14, or the number last given for this folder if that is higher.",
      ),
  }),
  access: "person",
  blocks: onALargeStore,
  run: (input, call) => createBackup(call, input),
});
