import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Erasure } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { checkCopy, countCopy, isDump } from "../../storage/backups.js";
import { removeCopy } from "../../storage/sqlite/backup.js";
import { showPath } from "../../util/files.js";
import { giveWay } from "../../util/turns.js";
import { type Call, defineOperation, onALargeStore } from "../operation.js";
import { erasuresMissingFrom, removalFrom, scrubCopy } from "./copies.js";
import {
  attemptOn,
  type BackupFile,
  changeFolderNotes,
  failed,
  findBackups,
  foldersToSearch,
  knownTo,
  readFolderNotes,
  saveErasureList,
  sweepPartials,
} from "./folders.js";

export interface BackupHolding {
  /** A backup, or a folder that could not be read or written. */
  path: string;
  /** `holds`: it still contains the text. `scrubbed`: it was rewritten without it. `unreadable`: it may still contain it. */
  status: "holds" | "scrubbed" | "unreadable";
  /** Why it is `unreadable`. */
  problem?: string;
}

interface Visit {
  dryRun: boolean;
  scrub: boolean;
  /** `erasures` are all that the store has. */
  isAffected(path: string, erasures: readonly Erasure[]): Promise<boolean>;
}

interface Visited {
  holdings: BackupHolding[];
  /** Of the `unreadable`, those that no later try could scrub either. */
  hopeless: BackupFile[];
  /** The backups that hold nothing erased, or would once they are scrubbed. */
  clean: BackupFile[];
  erasures: Erasure[];
}

/** Unlike a full disk, a lock or a missing tool, these faults lie in the copy. */
const LASTING_FAULTS = ["bad-backup", "damaged"];

async function holdsAny(path: string, erasures: readonly Erasure[]): Promise<boolean> {
  const { deletes, rewrites } = await removalFrom(path, erasures);
  return deletes.length + rewrites.length > 0;
}

async function scrubOne({ storage, lockTimeout }: Call, path: string, erasures: readonly Erasure[]) {
  if (!storage.address || !isDump(path)) return scrubCopy(path, erasures, lockTimeout);
  return (await import("./dumps.js")).scrubDump(storage.address, path, erasures, lockTimeout);
}

/** Goes through this store's backups and the stores that restores have kept. */
async function visitBackups(call: Call, { dryRun, scrub, isAffected }: Visit): Promise<Visited> {
  const { storage, lockTimeout } = call;
  const { location } = storage;
  const visited: Visited = { holdings: [], hopeless: [], clean: [], erasures: [] };
  if (location === ":memory:") return visited;
  const { storeId, folders, erasures } = await storage.read((db) => knownTo(db, location));
  const searched = foldersToSearch(location, folders);
  const { files, unreadable } = await findBackups(searched);
  const own = files.filter((file) => file.storeId === storeId && file.path !== location);
  const missed = unreadable.filter(({ path }) => folders.includes(path));

  // The lists come first, since they are quick and are what a restore relies on.
  for (const folder of dryRun ? [] : searched) {
    if (unreadable.some(({ path }) => path === folder)) continue;
    missed.push(...(await sweepPartials(folder)));
    if (!folders.includes(folder) && !own.some(({ path }) => dirname(path) === folder)) continue;
    const saving = await attemptOn(folder, () => saveErasureList(folder, storeId, erasures, lockTimeout));
    if (failed(saving)) missed.push({ path: folder, problem: saving.message });
  }

  for (const file of own) {
    const { path, kind } = file;
    await giveWay();
    const outcome = await attemptOn(path, async () => {
      // To open a damaged store could change it.
      if (kind === "damaged")
        throw new StilltrueError("damaged", `${showPath(path)} is a damaged store that a restore has kept.`);
      await countCopy(path);
      if (!(await isAffected(path, erasures))) return;
      if (scrub && !dryRun) await scrubOne(call, path, erasures);
      visited.holdings.push({ path, status: scrub && !dryRun ? "scrubbed" : "holds" });
    });
    if (!failed(outcome)) {
      if (kind === "backup") visited.clean.push(file);
    } else if (outcome.code !== "not-found") {
      missed.push({ path, problem: outcome.message });
      if (LASTING_FAULTS.includes(outcome.code)) visited.hopeless.push(file);
    }
  }
  visited.holdings.push(...missed.map((one) => ({ ...one, status: "unreadable" as const })));
  return { ...visited, erasures };
}

/** Takes these erasures out of the copies that hold something of them, and sees to it that a restore applies them. */
export async function settleBackups(
  call: Call,
  erasures: readonly Erasure[],
  options: { dryRun: boolean; scrub: boolean },
): Promise<Pick<Visited, "holdings" | "hopeless">> {
  if (erasures.length === 0) return { holdings: [], hopeless: [] };
  const visited = await visitBackups(call, { ...options, isAffected: (path) => holdsAny(path, erasures) });
  // By name, since a clock that was wrong could make the copy seem younger than the erasure.
  for (const { path, storeId } of options.dryRun ? [] : visited.hopeless) {
    await attemptOn(path, () =>
      changeFolderNotes(dirname(path), storeId, call.lockTimeout, (notes) => {
        const names = new Set([...(notes.unscrubbable ?? []), basename(path)]);
        return { ...notes, unscrubbable: [...names].filter((name) => existsSync(join(dirname(path), name))) };
      }),
    );
  }
  return visited;
}

interface CaughtUp extends Omit<BackupHolding, "status"> {
  /** `behind`: a real run would scrub it. `beyond-scrubbing`: it cannot be rewritten, and is deleted once there is a good backup. */
  status: "behind" | "scrubbed" | "beyond-scrubbing" | "deleted" | "unreadable";
}

async function hasGood(backups: readonly BackupFile[]): Promise<boolean> {
  for (const { path } of backups) if (!failed(await attemptOn(path, () => checkCopy(path)))) return true;
  return false;
}

/**
 * Scrubs every copy that lacks an erasure. One that cannot be scrubbed, and may hold what was erased, is deleted
 * if a good backup remains, and otherwise stays `beyond-scrubbing`.
 */
async function catchUpCopies(call: Call, dryRun: boolean): Promise<CaughtUp[]> {
  const { holdings, hopeless, clean, erasures } = await visitBackups(call, {
    dryRun,
    scrub: true,
    // The index of a SQLite copy may have the words of a memory that was purged before it was made.
    isAffected: async (path, all) =>
      (await erasuresMissingFrom(path, all)).length > 0 && (!isDump(path) || holdsAny(path, all)),
  });
  const mayHold = ({ path, storeId, at }: BackupFile) =>
    erasures.some((erasure) => erasure.at >= at) ||
    readFolderNotes(dirname(path), storeId).unscrubbable?.includes(basename(path));
  const mayDelete = !dryRun && hopeless.some(mayHold) && (await hasGood(clean));
  const caughtUp: CaughtUp[] = [];
  for (const holding of holdings) {
    const { path, status } = holding;
    const file = hopeless.find((one) => one.path === path);
    if (!file) caughtUp.push({ ...holding, status: status === "holds" ? "behind" : status });
    else if (mayHold(file)) {
      const removal = mayDelete && (await attemptOn(path, () => removeCopy(path)));
      if (failed(removal)) caughtUp.push({ path, status: "unreadable", problem: removal.message });
      else caughtUp.push({ ...holding, status: mayDelete ? "deleted" : "beyond-scrubbing" });
    }
  }
  return caughtUp;
}

export interface ScrubBackupsResult {
  /** The copies to which later erasures had not been applied, each with what became of it. */
  backups: CaughtUp[];
  /** With `forgetMissing`: the missing folders that the store no longer looks for. */
  forgotten: string[];
  /** One for each copy that was deleted, or could not be scrubbed. */
  notices: Notice[];
  dryRun: boolean;
}

async function forgetMissingFolders({ storage }: Call, dryRun: boolean): Promise<string[]> {
  const noted = (await storage.read((db) => db.note("backupFolders"))) ?? [];
  const missing = noted.filter((folder) => !existsSync(folder));
  if (dryRun || missing.length === 0) return missing;
  await storage.write(function* (db) {
    const folders = (yield* db.note("backupFolders")) ?? [];
    const remaining = folders.filter((folder) => !missing.includes(folder));
    yield* db.saveNote("backupFolders", remaining);
  });
  return missing;
}

function noticeOf({ path, status, problem }: CaughtUp): Notice[] {
  const why = `${showPath(path)} cannot be scrubbed, and may contain erased text`;
  if (status === "deleted") return [{ code: "copy-deleted", message: `Deleted: ${why}.` }];
  if (status === "beyond-scrubbing")
    return [{ code: "beyond-scrubbing", message: `${why}. It is deleted once there is a good backup.` }];
  if (status !== "unreadable") return [];
  const remedy = existsSync(path)
    ? ""
    : ' If it is gone for good, run "stilltrue backup scrub --forget-missing".';
  return [{ code: "unreadable-backups", message: `Not scrubbed: ${problem}${remedy}` }];
}

export const scrubBackups = defineOperation({
  input: z.strictObject({
    dryRun: z.boolean().default(false).describe("Only reports which backups would be rewritten."),
    forgetMissing: z.boolean().default(false).describe("Stops looking for backup folders that are gone."),
  }),
  access: "person",
  blocks: onALargeStore,
  async run({ dryRun, forgetMissing }, call): Promise<ScrubBackupsResult> {
    const forgotten = forgetMissing ? await forgetMissingFolders(call, dryRun) : [];
    const backups = (await catchUpCopies(call, dryRun)).filter(({ path }) => !forgotten.includes(path));
    return { backups, forgotten, notices: backups.flatMap(noticeOf), dryRun };
  },
});
