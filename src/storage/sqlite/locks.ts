import { realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Database } from "better-sqlite3";
import { StilltrueError } from "../../model/errors.js";
import { attempt } from "../../util/errors.js";
import { sizeOf } from "../../util/files.js";
import { explainFailure, isBusy } from "./failures.js";

// `lockTimeout` is meant for a lock that will never be released. While our own work holds the lock, writers wait however
// long it takes. That work shows itself by touching a file beside the store, which a killed or stopped process cannot.

/** SQLite's own wait blocks the event loop, so it is short, and the long wait happens here. */
export const BUSY_TIMEOUT = 20;

const BEAT = 250;
const STALE_AFTER = 10_000;
/** In bytes. On a smaller store no single statement comes near `STALE_AFTER`, so it is not worth a thread. */
const LARGE = 8_000_000;

/** It makes the file anew each time, since the lock's last holder may have deleted it late. */
const HEARTBEAT = `
const { workerData: { path, stop } } = process.getBuiltinModule("node:worker_threads");
const { rmSync, writeFileSync } = process.getBuiltinModule("node:fs");
while (Atomics.wait(stop, 0, 0, ${BEAT}) === "timed-out") {
  writeFileSync(path, "", { mode: 0o600 });
  if (Atomics.load(stop, 0)) rmSync(path, { force: true });
}`;

const signOf = (path: string) => `${attempt(() => realpathSync(path)) ?? path}-busy`;

/** For each store, when work on it was last seen, on the clock of `performance.now()`. */
const lastWork = new Map<string, number>();

/** Tells other processes that the holder of the write lock is at work. Where it cannot, they only give up sooner. */
export class WorkSign {
  #nextBeat = Number.POSITIVE_INFINITY;
  #path: string | undefined;
  #stop: Int32Array | undefined;

  constructor(private readonly db: Pick<Database, "name" | "memory">) {}

  /** The lock has just been taken. Most writes are over before the first beat, and so make no file. */
  start(): void {
    if (!this.db.memory) this.#nextBeat = performance.now() + BUSY_TIMEOUT;
  }

  #touch(): void {
    this.#path ??= signOf(this.db.name);
    const path = this.#path;
    attempt(() => writeFileSync(path, "", { mode: 0o600 }));
    this.#nextBeat = performance.now() + BEAT;
  }

  /** Cheap enough for every statement. */
  readonly beat = (): void => {
    if (this.#nextBeat !== Number.POSITIVE_INFINITY && performance.now() >= this.#nextBeat) this.#touch();
  };

  /** For work that leaves this thread no turn to beat. It lasts until `end`. */
  keepUp(): void {
    if (this.db.memory) return;
    this.#touch();
    if (this.#stop || sizeOf(this.db.name) + sizeOf(`${this.db.name}-wal`) < LARGE) return;
    this.#stop = new Int32Array(new SharedArrayBuffer(4));
    const options = { eval: true, execArgv: [], workerData: { path: this.#path, stop: this.#stop } };
    attempt(() => new Worker(HEARTBEAT, options).on("error", () => {}).unref());
  }

  end(): void {
    const [path, stop] = [this.#path, this.#stop];
    this.#nextBeat = Number.POSITIVE_INFINITY;
    this.#path = this.#stop = undefined;
    if (stop) {
      Atomics.store(stop, 0, 1);
      Atomics.notify(stop, 0);
    }
    if (path === undefined) return;
    attempt(() => rmSync(path, { force: true }));
    // This process's own writes have had no turn meanwhile.
    lastWork.set(this.db.name, performance.now());
  }
}

/** For long work that takes the lock by itself. To have the lock first keeps a mere wait for it from passing for work. */
export function withSign<Result>(db: Database, work: () => Result): Result {
  const sign = new WorkSign(db);
  try {
    db.transaction(() => sign.keepUp()).immediate();
    return work();
  } finally {
    sign.end();
  }
}

/** Call it after each failed try. `since` is on the clock of `performance.now()`. */
export function isOutOfPatience(path: string, lockTimeout: number, since: number): boolean {
  const touched = attempt(() => statSync(signOf(path), { throwIfNoEntry: false }))?.mtimeMs ?? 0;
  const now = performance.now();
  if (Math.abs(Date.now() - touched) < STALE_AFTER) lastWork.set(path, now);
  return now >= Math.max(since, lastWork.get(path) ?? since) + lockTimeout;
}

export async function retryWhileBusy<Result>(
  path: string,
  lockTimeout: number,
  work: () => Result,
  since = performance.now(),
): Promise<Result> {
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error) || isOutOfPatience(path, lockTimeout, since)) throw explainFailure(error, path);
    }
    // At random, so that waiting processes do not keep step.
    await sleep(Math.random() * BUSY_TIMEOUT);
  }
}

/** For a reader that blocks a checkpoint. Our own reads are over sooner, and another program's may last for hours. */
const LONGEST_WAIT_FOR_READERS = 2000;
/** Another process's checkpoint ends by itself, once it has copied a log that may be as large as the store. */
const LONGEST_CHECKPOINT = 120_000;

type Checkpoint = { busy: number; log: number; checkpointed: number };

/** Copies the log into the file and cuts it to nothing, so that neither holds a page as it was before. */
export async function emptyLog(db: Database, lockTimeout: number): Promise<void> {
  const checkpoint = async (mode: string) =>
    retryWhileBusy(db.name, lockTimeout, () => (db.pragma(`wal_checkpoint(${mode})`) as [Checkpoint])[0]);
  const began = performance.now();
  for (let since = began, waited = false; ; waited = true) {
    // This one locks no writer out, and leaves the other next to nothing to copy.
    const { busy: isTaken, log, checkpointed } = await checkpoint("PASSIVE");
    if (!isTaken && log === checkpointed && (await checkpoint("TRUNCATE")).busy === 0) return;
    if (!waited || (isTaken && performance.now() - began < LONGEST_CHECKPOINT)) since = performance.now();
    if (isOutOfPatience(db.name, Math.min(lockTimeout, LONGEST_WAIT_FOR_READERS), since))
      throw new StilltrueError("locked", "Another process is in the middle of reading the store.");
    await sleep(BUSY_TIMEOUT);
  }
}
