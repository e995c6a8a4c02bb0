import { dirname } from "node:path";
import type { Erasure } from "../../model/erasure.js";
import { StilltrueError } from "../../model/errors.js";
import { countCopy, isDump } from "../../storage/copies.js";
import { showPath } from "../../util/paths.js";
import type { Call } from "../operation.js";
import { attemptOn, failed } from "./attempt.js";
import { removalFrom, scrubCopy } from "./copies.js";
import { erasureListPath, saveErasureList } from "./erasure-list.js";
import { findBackups, foldersToSearch, knownTo } from "./folders.js";
import { sweepPartials } from "./partials.js";

export interface BackupHolding {
  /** Of a backup, or of a folder that could not be read or written. */
  path: string;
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

export async function holdsAny(path: string, erasures: readonly Erasure[]): Promise<boolean> {
  const { deletes, rewrites } = await removalFrom(path, erasures);
  return deletes.length + rewrites.length > 0;
}

function unscrubbable(path: string): StilltrueError {
  return new StilltrueError(
    "invalid",
    `${showPath(path)} holds erased text, and a dump cannot be rewritten. Make a new backup, then delete this one.`,
  );
}

/** Goes through this store's backups and the stores that restores have kept. */
export async function visitBackups(
  { storage, lockTimeout }: Call,
  { dryRun, scrub, isAffected }: Visit,
): Promise<BackupHolding[]> {
  const { location } = storage;
  if (location === ":memory:") return [];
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
    const list = erasureListPath(folder, storeId);
    const saving = await attemptOn(folder, () => saveErasureList(list, erasures, lockTimeout));
    if (failed(saving)) missed.push({ path: folder, problem: saving.message });
  }

  const visited: BackupHolding[] = [];
  for (const { path, kind } of own) {
    if (kind === "damaged") {
      missed.push({ path, problem: `${showPath(path)} is a damaged store that a restore has kept.` });
      continue;
    }
    const outcome = await attemptOn(path, async () => {
      await countCopy(path);
      if (!(await isAffected(path, erasures))) return;
      if (scrub && isDump(path)) throw unscrubbable(path);
      if (scrub && !dryRun) await scrubCopy(path, erasures, lockTimeout);
      visited.push({ path, status: scrub && !dryRun ? "scrubbed" : "holds" });
    });
    if (failed(outcome) && outcome.code !== "not-found") missed.push({ path, problem: outcome.message });
  }
  return [...visited, ...missed.map((one) => ({ ...one, status: "unreadable" as const }))];
}

/** Finds the backups that hold something of these erasures, and sees to it that a restore will apply them. */
export async function settleBackups(
  call: Call,
  erasures: readonly Erasure[],
  options: { dryRun: boolean; scrub: boolean },
): Promise<BackupHolding[]> {
  if (erasures.length === 0) return [];
  return visitBackups(call, { ...options, isAffected: (path) => holdsAny(path, erasures) });
}
