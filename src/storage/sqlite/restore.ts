import { appendFileSync, copyFileSync, existsSync, openSync, readSync, renameSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { hasCode } from "../../util/errors.js";
import { sizeOf } from "../../util/files.js";
import { DAMAGE, flush, look, publish } from "./backup.js";
import { isCurrent, preparePrivateFile, SMALLEST_DATABASE } from "./connect.js";
import { openDatabase } from "./driver.js";
import { explainFailure, notAFile } from "./failures.js";
import { BUSY_TIMEOUT, emptyLog, isOutOfPatience, retryWhileBusy, WorkSign } from "./locks.js";

const CHUNK = 1024 * 1024;

/** False if it is missing, or too damaged for SQLite. Refuses a sound database that is not ours to replace. */
export function canBeOpened(path: string): boolean {
  try {
    const file = statSync(path, { throwIfNoEntry: false });
    if (file && !file.isFile()) throw notAFile(path);
    // SQLite deletes the log of an empty file.
    if (sizeOf(path) < SMALLEST_DATABASE) return false;
    look(path, isCurrent);
    return true;
  } catch (error) {
    if (hasCode(error, DAMAGE)) return false;
    throw explainFailure(error, path);
  }
}

/** Keeps a damaged store byte for byte, with its log, while its write lock is held. */
export function copyDamaged(path: string, partial: string, kept: string): void {
  // Never closed, since that would drop all of this process's locks on the store.
  const descriptor = openSync(path, "r");
  const chunk = Buffer.alloc(CHUNK);
  preparePrivateFile(partial);
  for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk))
    appendFileSync(partial, chunk.subarray(0, size));
  publish(partial, kept);
  if (sizeOf(`${path}-wal`) === 0) return;
  copyFileSync(`${path}-wal`, `${kept}-wal`);
  flush(`${kept}-wal`);
}

/** Puts a copy where no store can be opened. Gives whether there were bytes to move to `kept`. */
export function replaceDamaged(copy: string, path: string, kept: string): boolean {
  flush(copy);
  const remains = ["-wal", "-journal", ""].filter((suffix) => sizeOf(path + suffix) > 0);
  for (const suffix of remains) renameSync(path + suffix, kept + suffix);
  publish(copy, path);
  // A log alone would not be listed.
  if (remains.length > 0 && !existsSync(kept)) preparePrivateFile(kept);
  return remains.length > 0;
}

const ALL_PAGES = 0x7fffffff;

interface Steps {
  /** Runs while nobody else can write. If it gives false or fails, the store stays as it is. */
  prepare(): Promise<boolean>;
  /** Runs if the store could not be written after all. */
  undo(): void;
}

/**
 * The driver's first step copies nothing but takes the write lock, and so does each step after `progress`
 * gives 0. If the lock is taken, it resolves as if it were done, without ever calling `progress`.
 */
async function transfer(source: Database.Database, path: string, { prepare, undo }: Steps, sign: WorkSign) {
  let preparing: Promise<unknown> | undefined;
  let isWanted: boolean | undefined;
  const progress = () => {
    if (!preparing) sign.keepUp();
    preparing ??= prepare().then(
      (answer) => (isWanted = answer),
      (error) => {
        isWanted = false;
        return error;
      },
    );
    if (isWanted === false) throw new Error("Called off.");
    return isWanted ? ALL_PAGES : 0;
  };
  try {
    await source.backup(path, { progress });
    return preparing ? "replaced" : "busy";
  } catch (error) {
    const answer = await preparing;
    if (answer === false) return "declined";
    if (answer === true) undo();
    throw answer instanceof Error ? answer : error;
  }
}

/** The driver's connection does not wait for the disk, and leaves a log as large as the store. */
async function settle(live: Database.Database, lockTimeout: number): Promise<void> {
  flush(`${live.name}-wal`);
  await emptyLog(live, lockTimeout).catch((error) => {
    // The log is as good a place as the file, and a later checkpoint empties it.
    if (!(error instanceof StilltrueError)) throw error;
  });
}

/** Writes a copy over a store in one transaction, which every process that has it open sees as any other. */
export async function replaceInPlace(
  copy: string,
  path: string,
  lockTimeout: number,
  steps: Steps,
): Promise<boolean> {
  const since = performance.now();
  const live = openDatabase(path, { fileMustExist: true, timeout: BUSY_TIMEOUT });
  let source: Database.Database | undefined;
  try {
    // In any other mode the write lock would keep `prepare` from reading.
    await retryWhileBusy(path, lockTimeout, () =>
      live.exec("PRAGMA journal_mode = WAL; PRAGMA schema_version"),
    );
    source = openDatabase(copy, { readonly: true });
    for (;;) {
      const sign = new WorkSign(live);
      const outcome = await transfer(source, path, steps, sign).finally(() => sign.end());
      if (outcome === "replaced") await settle(live, lockTimeout);
      if (outcome !== "busy") return outcome === "replaced";
      if (isOutOfPatience(path, lockTimeout, since))
        throw new Database.SqliteError("It is locked.", "SQLITE_BUSY");
      await sleep(Math.random() * BUSY_TIMEOUT);
    }
  } catch (error) {
    throw explainFailure(error, path);
  } finally {
    source?.close();
    live.close();
  }
}
