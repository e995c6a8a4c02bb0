import { existsSync } from "node:fs";
import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { locationOf } from "../storage/database-url.js";
import { hasStore, openStorage } from "../storage/open.js";
import { workIn } from "./job.js";
import type { SchedulerName, State } from "./scheduler.js";
import { type Found, findJobs, flagsFor, type Target } from "./target.js";

const LOCK_TIMEOUT = 5000;

export interface InstalledJob extends State {
  scheduler: SchedulerName;
  system: boolean;
  name: string;
  path: string;
  /** The node or script that it names, if they have vanished. */
  missing: string[];
}

export interface StatusResult {
  installed: boolean;
  db: string;
  jobs: InstalledJob[];
  lastUpkeep: { at: string; failed: string[] } | null;
  /** What keeps the upkeep from being done, each with its remedy. */
  problems: Notice[];
}

async function describe({ scheduler, name, path, words }: Found): Promise<InstalledJob> {
  const { node, script } = workIn(words);
  const missing = [node, script].flatMap((file) => (file === undefined || existsSync(file) ? [] : [file]));
  const state = await scheduler.state(name);
  return { scheduler: scheduler.name, system: scheduler.system, name, path, ...state, missing };
}

function problemsOf({ scheduler, system, active, missing }: InstalledJob): Notice[] {
  const remedy = `Install it again: stilltrue schedule install ${flagsFor({ name: scheduler, system })}`;
  return [
    ...missing.map((file) => ({
      code: "vanished",
      message: `The job runs ${file}, which is gone. ${remedy}`,
    })),
    ...(active ? [] : [{ code: "inactive", message: `The job is not active in ${scheduler}. ${remedy}` }]),
  ];
}

/** Makes no store where there is none. Under sudo, SQLite gives its log and index files to the store's owner. */
async function lastUpkeepOf(db: string): Promise<StatusResult["lastUpkeep"]> {
  if (!(await hasStore(db))) return null;
  const storage = await openStorage(db, LOCK_TIMEOUT);
  const last = await storage.read((reader) => reader.note("lastUpkeep")).finally(() => storage.close());
  return last ? { at: new Date(last.at).toISOString(), failed: last.failed } : null;
}

export async function status(target: Target): Promise<StatusResult> {
  const jobs = await Promise.all((await findJobs(target)).map(describe));
  const problems = jobs.flatMap(problemsOf);
  const lastUpkeep = await lastUpkeepOf(target.db).catch((error: unknown) => {
    if (!(error instanceof StilltrueError)) throw error;
    problems.push(error.toJSON());
    return null;
  });
  if (lastUpkeep?.failed.length) {
    const message = `The last upkeep failed at: ${lastUpkeep.failed.join(", ")}. To see why: stilltrue maintain`;
    problems.push({ code: "upkeep-failed", message });
  }
  return { installed: jobs.length > 0, db: locationOf(target.db), jobs, lastUpkeep, problems };
}
