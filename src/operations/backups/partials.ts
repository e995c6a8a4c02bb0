import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StilltrueError } from "../../model/errors.js";
import { claimWorkbench, type Workbench } from "../../storage/sqlite/backup/workbench.js";
import { explainFailure } from "../../storage/sqlite/failures.js";
import { showPath } from "../../util/paths.js";
import { attemptOn, failed } from "./attempt.js";
import { type BackupName, backupsIn, pathOf } from "./names.js";

const ENDING = ".stilltrue-partial";
const POLL = 20;

function claim(path: string): Workbench | undefined {
  return claimWorkbench(join(dirname(path), `.${basename(path)}${ENDING}`));
}

async function inFolder<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const failure = explainFailure(error, folder);
    if (failure === error || !failed(failure) || failure.code !== "not-a-store") throw failure;
    throw new StilltrueError("invalid", `${showPath(folder)} cannot be used as a folder. Name another.`);
  }
}

/** Lets one process at a time make a new version of a file. */
export function withPartial<Result>(
  path: string,
  lockTimeout: number,
  work: (bench: Workbench) => Promise<Result>,
): Promise<Result> {
  return inFolder(dirname(path), async () => {
    const deadline = performance.now() + lockTimeout;
    for (;;) {
      const bench = claim(path);
      if (bench) return work(bench).finally(bench.release);
      if (performance.now() >= deadline)
        throw new StilltrueError("locked", `Another process is writing ${showPath(path)}. Try again.`);
      await sleep(POLL);
    }
  });
}

/** Reserves the next name in a folder, which is made if need be. */
export function withNewName<Result>(
  folder: string,
  wanted: Omit<BackupName, "serial">,
  work: (bench: Workbench, name: BackupName) => Promise<Result>,
): Promise<Result> {
  return inFolder(folder, async () => {
    const last = existsSync(folder) && backupsIn(folder).find(({ storeId }) => storeId === wanted.storeId);
    for (let serial = last ? last.serial + 1 : 1; ; serial++) {
      const name = { ...wanted, serial };
      const bench = claim(pathOf(folder, name));
      if (bench && !existsSync(pathOf(folder, name))) return work(bench, name).finally(bench.release);
      bench?.release();
    }
  });
}

/** Deletes what killed processes left, which may hold erased text. Gives what it could not delete. */
export async function sweepPartials(folder: string): Promise<{ path: string; problem: string }[]> {
  const entries = await attemptOn(folder, () => readdirSync(folder, { withFileTypes: true }));
  const stuck = [];
  for (const entry of failed(entries) ? [] : entries) {
    if (!entry.isDirectory() || !entry.name.endsWith(ENDING)) continue;
    const path = join(folder, entry.name);
    const outcome = await attemptOn(path, () => claimWorkbench(path)?.release());
    if (failed(outcome)) stuck.push({ path, problem: outcome.message });
  }
  return stuck;
}
