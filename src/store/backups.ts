import { resolve } from "node:path";
import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import { backup } from "../operations/backup.js";
import { attemptOn, failed } from "../operations/backups/attempt.js";
import { type BackupResult, createBackup, type Source } from "../operations/backups/create.js";
import type { Search } from "../operations/backups/listing.js";
import { type RestoreBackupResult, restoreFrom } from "../operations/backups/restoring.js";
import { readPresent } from "../operations/backups/staging.js";
import { type VerifyBackupResult, verifyPath } from "../operations/backups/verifying.js";
import * as field from "../operations/input/fields.js";
import { parseInput } from "../operations/input/parse.js";
import { listBackups } from "../operations/list-backups.js";
import { isDatabaseUrl, locationOf } from "../storage/database-url.js";
import { hasStore, openStorage } from "../storage/open.js";
import { readClosed } from "../storage/sqlite/backup/look.js";
import { showPath, sizeOf } from "../util/paths.js";
import { storeInput } from "./input.js";

// These do not open the store, since they are needed most when it cannot be opened.

export interface RestoreBackupOptions {
  /** The store to replace, as a path or a URL. By default the private file in the user's data folder. */
  db?: string;
  /** How long to wait for another process's lock, in milliseconds. 5000 by default. */
  lockTimeout?: number;
  /** Checks the backup and tells what would be restored. */
  dryRun?: boolean;
}

const pathInput = z.strictObject({ path: field.text(4096).describe("A backup, or a folder of them.") });

const restoreInput = storeInput.extend({ ...pathInput.shape, dryRun: z.boolean().default(false) });

/** Reads every page of a backup, or of each in a folder, and changes nothing. A bad one is an answer, not an error. */
export async function verifyBackup(path: string): Promise<VerifyBackupResult> {
  return verifyPath(parseInput(pathInput, { path }).path);
}

/**
 * Puts a backup, or a folder's newest good one, in the store's place, without what has been erased since.
 * The store may be open, damaged or missing. What it held is kept beside it.
 *
 * @example
 * const { kept } = await restoreBackup("backups", { db: "memory.db" });
 */
export async function restoreBackup(
  path: string,
  options?: RestoreBackupOptions,
): Promise<RestoreBackupResult> {
  const input = parseInput(restoreInput, { ...options, path });
  const outcome = await attemptOn(locationOf(input.db), () =>
    restoreFrom({ ...input, path: resolve(input.path), now: Date.now() }),
  );
  if (failed(outcome)) throw outcome;
  return outcome;
}

/** Refuses to make a store just to back it up or scrub for it, as a mistyped path would have it do. */
export async function requireStore(given: string): Promise<void> {
  const { db } = parseInput(storeInput, { db: given });
  if ((await hasStore(db)) && (isDatabaseUrl(db) || sizeOf(db) > 0)) return;
  throw new StilltrueError(
    "not-found",
    `There is no store at ${showPath(locationOf(db))}. Name one with --db.`,
  );
}

/** As `store.backup`, but also for a store that cannot be opened because nothing can be written beside it. */
export async function backUpStore(
  store: z.input<typeof storeInput>,
  options: z.input<typeof backup.input>,
): Promise<BackupResult> {
  const { db, lockTimeout } = parseInput(storeInput, store);
  const location = locationOf(db);
  const input = parseInput(backup.input, options);
  await requireStore(db);
  const from = (storage: Source["storage"]) => createBackup({ storage, lockTimeout, now: Date.now() }, input);
  const opened = await attemptOn(location, () => openStorage(db, lockTimeout));
  if (!failed(opened)) return from(opened).finally(() => opened.close());
  if (isDatabaseUrl(db) || (opened.code !== "read-only" && opened.code !== "disk-full")) throw opened;
  return from({
    location,
    read: async (work) => readClosed(location, work),
    write: () => Promise.reject(opened),
  });
}

/** Where to look for the backups of a store in any state. */
export async function searchFor(given: string, backupFolder?: string, only?: string): Promise<Search> {
  const { folder } = parseInput(listBackups.input, { folder: only });
  const { db, lockTimeout } = parseInput(storeInput, { db: given });
  const location = locationOf(db);
  const known = await attemptOn(location, () => readPresent(db, lockTimeout));
  return {
    location,
    known: failed(known) ? undefined : known,
    folder,
    likely: backupFolder ? [backupFolder] : [],
  };
}
