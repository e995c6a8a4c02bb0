import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { isDatabaseUrl, localFolderOf, locationOf, readDatabaseUrl } from "../../storage/location.js";
import { hasStore, openStorage } from "../../storage/open.js";
import { readClosed } from "../../storage/sqlite/backup.js";
import { showPath, sizeOf } from "../../util/files.js";
import { finishErasing } from "../erase/removal.js";
import { parseInput } from "../input/parse.js";
import { storeInput } from "../locations.js";
import { type ChosenBackup, chooseBackup } from "./choosing.js";
import { removalFrom } from "./copies.js";
import { type BackedUpStore, type BackupResult, backup, createBackup } from "./create.js";
import {
  attemptOn,
  backupPathOf,
  failed,
  firstStoreId,
  readBackupName,
  saveErasureList,
  sweepPartials,
  withNewName,
} from "./folders.js";
import { type BackupSearch, listBackups, pathInput } from "./listing.js";
import {
  aboutTokens,
  laterErasures,
  type Present,
  type Replacing,
  readPresent,
  restoreFile,
} from "./replacing.js";

export interface RestoreBackupResult {
  /** The backup that was chosen. */
  path: string;
  /** The store, as a path or a URL without its password. */
  db: string;
  /** How many memories the restored store has, in any status. */
  memories: number;
  /** How many of the backup's memories were left out, because they have been erased since. */
  erased: number;
  /** How many of them lost a text that has been redacted since. */
  redacted: number;
  /** The file in which the replaced store is kept. Restore it to undo this. Null if there was no store, and in a dry run. */
  kept: string | null;
  notices: Notice[];
  dryRun: boolean;
}

const restoreInput = storeInput.extend({ ...pathInput.shape, dryRun: z.boolean().default(false) });

type Restoring = z.output<typeof restoreInput> & { now: number };

type Outcome = Omit<RestoreBackupResult, "path" | "db" | "dryRun">;

/** A link to the store stays a link, even if what it points to is gone. */
function fileBehind(path: string): string {
  if (isDatabaseUrl(path) || !lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return existsSync(path) ? realpathSync(path) : resolve(realpathSync(dirname(path)), readlinkSync(path));
}

const KEPT_DAMAGED = {
  code: "kept-damaged",
  message:
    "The store was damaged, so it is kept as it was, without a check. Copy what you need from it soon: erased text cannot be removed from it, so the first upkeep after any erasure deletes it.",
};

async function preview(
  location: string,
  backup: ChosenBackup,
  present: Present | undefined,
): Promise<Outcome> {
  const { erasures, notices } = laterErasures(location, backup, present);
  const { deletes, rewrites } = await removalFrom(backup.path, erasures);
  const memories = backup.memories - deletes.length;
  return { memories, erased: deletes.length, redacted: rewrites.length, kept: null, notices };
}

/** An erasure that a reader had kept from finishing has left bytes in the log, which a restore does not replace. */
async function finishErasures(db: string, lockTimeout: number): Promise<Notice[]> {
  const storage = await openStorage(db, lockTimeout);
  if (!(await finishErasing(storage).finally(() => storage.close()))) return [];
  const message =
    "The bytes of an earlier erasure are still in the store's log. The next upkeep removes them.";
  return [{ code: "unfinished", message }];
}

function carryOut(restoring: Restoring, backup: ChosenBackup, storeId: string): Promise<Outcome> {
  const { now, lockTimeout } = restoring;
  const [db, location] = [fileBehind(restoring.db), locationOf(restoring.db)];
  const folder = localFolderOf(db);
  const isOwn = backup.storeId === storeId;
  const home = isOwn && readBackupName(basename(backup.path)) ? [dirname(backup.path)] : [];
  // Of a folder that is gone, the store alone can say that it still matters.
  const inherited = [...(isOwn ? backup.folders.filter(existsSync) : []), ...home];
  const plan: Replacing["plan"] = (present) => ({
    storeId,
    present,
    folders: [...(present?.folders ?? []), ...inherited, folder],
    ...laterErasures(location, backup, present),
  });

  return withNewName(folder, location, { storeId, at: now, kind: "replaced" }, async (scratch, name) => {
    await sweepPartials(folder);
    const keptPath = (kind: typeof name.kind) => backupPathOf(folder, { ...name, kind });
    const replacing = { backup: backup.path, db, scratch, keptPath, lockTimeout, plan };
    const replaced = isDatabaseUrl(db)
      ? await (await import("./dumps.js")).restoreDump(readDatabaseUrl(db), replacing)
      : await restoreFile(replacing);
    const { memories, erased, redacted, kept, staging } = replaced;
    // The store has them now, and the next erasure tries again.
    await attemptOn(folder, () => saveErasureList(folder, storeId, staging.erasures, lockTimeout));
    // A SQLite copy was scrubbed before it went in.
    const mayBeUnfinished = isDatabaseUrl(db) || staging.present?.unscrubbed.length;
    const notices = [
      ...staging.notices,
      ...(kept?.kind === "damaged" ? [KEPT_DAMAGED] : []),
      ...replaced.notices,
      ...(mayBeUnfinished ? await finishErasures(db, lockTimeout) : []),
    ];
    return { memories, erased, redacted, kept: kept?.path ?? null, notices };
  });
}

async function restoreFrom(restoring: Restoring): Promise<RestoreBackupResult> {
  const { dryRun } = restoring;
  const db = locationOf(restoring.db);
  const present = await readPresent(fileBehind(restoring.db), restoring.lockTimeout);
  const backup = await chooseBackup(restoring.path, db, present?.storeId ?? firstStoreId(db));
  if (existsSync(db) && realpathSync(db) === realpathSync(backup.path))
    throw new StilltrueError("invalid", `${showPath(db)} is the store itself. Name a backup of it.`);

  // A store that was never backed up takes on the backup's identity, and with it that store's other backups.
  const storeId = present?.hasId ? present.storeId : (backup.storeId ?? firstStoreId(db));
  const isForeign = present && backup.storeId !== undefined && backup.storeId !== present.storeId;
  const foreign = { code: "other-store", message: "This is a backup of another store." };
  const outcome = dryRun ? await preview(db, backup, present) : await carryOut(restoring, backup, storeId);
  const notices = [
    ...backup.notices,
    ...(isForeign ? [foreign] : []),
    ...outcome.notices,
    ...aboutTokens(backup, present),
  ];
  return { path: backup.path, db, ...outcome, notices, dryRun };
}

// These do not open the store, since they are needed most when it cannot be opened.

export interface RestoreBackupOptions {
  /** The store to replace, as a path or a URL. By default the private file in the user's data folder. */
  db?: string;
  /** How long to wait for another process's lock, in milliseconds. 5000 by default. */
  lockTimeout?: number;
  /** Only checks the backup, and reports what would be restored. */
  dryRun?: boolean;
}

/**
 * Puts a backup, or a folder's newest good one, in the store's place, without what has been erased since.
 * The store may be open, damaged or missing. It keeps its current tokens, and its old contents are saved in a file.
 * On SQLite this needs free space of about three times the store's size. On PostgreSQL the server needs room for two more copies.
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
  const from = (storage: BackedUpStore["storage"]) =>
    createBackup({ storage, lockTimeout, now: Date.now() }, input);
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
export async function searchFor(given: string, backupFolder?: string, only?: string): Promise<BackupSearch> {
  const { folder } = parseInput(listBackups.input, { folder: only });
  const { db, lockTimeout } = parseInput(storeInput, { db: given });
  const location = locationOf(db);
  const known = await attemptOn(location, () => readPresent(db, lockTimeout));
  const likely = backupFolder ? [backupFolder] : [];
  return { location, known: failed(known) ? undefined : known, folder, likely };
}
