import { existsSync } from "node:fs";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { isDatabaseUrl, localFolderOf, locationOf, readDatabaseUrl } from "../../storage/location.js";
import { hasStore, openStorage } from "../../storage/open.js";
import {
  commandFor,
  environmentFor,
  type InstallPlan,
  type Job,
  type JobState,
  logFileOf,
  refuseControlCharacters,
  refuseRootAmongOthers,
  type ScheduledWork,
  type Scheduler,
  type SchedulerName,
  workIn,
} from "./job.js";
import {
  type FoundJob,
  findJobs,
  flagsFor,
  placeIn,
  requireRights,
  schedulerFor,
  type Target,
} from "./target.js";

/** Tells a job from all others on the machine. */
export interface JobName {
  scheduler: SchedulerName;
  system: boolean;
  name: string;
}

function jobNameOf(scheduler: Scheduler, name: string): JobName {
  return { scheduler: scheduler.name, system: scheduler.system, name };
}

interface InstallOptions extends ScheduledWork {
  at: string;
  env: NodeJS.ProcessEnv;
  /** The script lies in a cache. */
  isTemporary: boolean;
  dryRun?: boolean | undefined;
}

export interface InstallResult extends JobName, InstallPlan {
  /** `manual`: there is no crontab program, so the line was only printed. */
  outcome: "installed" | "manual" | "dry-run";
  db: string;
  user: string;
  at: string;
  dryRun: boolean;
}

async function warningsFor(
  target: Target,
  chosen: Scheduler,
  { isTemporary, env }: InstallOptions,
): Promise<Notice[]> {
  const notices: Notice[] = [];
  const warn = (code: string, message: string) => notices.push({ code, message });
  if (chosen.name === "cron") {
    const why = target.scheduler ? "" : "No systemd user manager answers here, so this uses cron. ";
    warn("no-catch-up", `${why}cron does not make up for a run that it missed.`);
  }
  if (isTemporary) {
    warn(
      "temporary-script",
      "This copy of stilltrue is in a cache that may be cleared, which would break the job. Install it globally, and run this again.",
    );
  }
  try {
    if (!(await hasStore(target.db)))
      warn(
        "no-store",
        `There is no store at ${locationOf(target.db)} yet. The job fails until there is one.`,
      );
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    warn(error.code, error.message);
  }
  if (env.PGPASSWORD && isDatabaseUrl(target.db) && !readDatabaseUrl(target.db).password)
    warn(
      "password-withheld",
      "The job does not get PGPASSWORD. Set db in the config file, with its password.",
    );
  for (const { scheduler } of await findJobs({ ...target, scheduler: undefined, system: false })) {
    if (flagsFor(scheduler) === flagsFor(chosen)) continue;
    const remedy = `stilltrue schedule remove ${flagsFor(scheduler)}`;
    warn("scheduled-twice", `This store has another job, with ${scheduler.name}. To remove it: ${remedy}`);
  }
  return notices;
}

export async function installJob(target: Target, options: InstallOptions): Promise<InstallResult> {
  const { account } = target;
  const db = locationOf(target.db);
  const { at, dryRun = false } = options;
  refuseRootAmongOthers(account, [db, localFolderOf(db), account.home]);
  const scheduler = await schedulerFor(target);
  const { name } = await placeIn(scheduler, target);
  const { env, notices: withheld } = environmentFor(options.env);
  const job: Job = { name, at, env, command: commandFor(options), logFile: logFileOf(name) };
  refuseControlCharacters(job);
  const plan = scheduler.plan(job);
  const notices = [...plan.notices, ...withheld, ...(await warningsFor(target, scheduler, options))];
  if (!dryRun) requireRights(scheduler);
  const outcome = dryRun ? "dry-run" : await scheduler.install(job);
  return { outcome, ...jobNameOf(scheduler, name), db, user: account.name, at, ...plan, notices, dryRun };
}

export interface RemoveResult {
  removed: (JobName & { path: string })[];
  db: string;
  dryRun: boolean;
  notices: Notice[];
}

const SYSTEM_JOB_LEFT: Notice = {
  code: "system-job",
  message: "This store has a system timer. To remove it: sudo stilltrue schedule remove --system",
};

export async function removeJobs(target: Target, dryRun = false): Promise<RemoveResult> {
  const result: RemoveResult = { removed: [], db: locationOf(target.db), dryRun, notices: [] };
  for (const { scheduler, name, path } of await findJobs(target)) {
    if (scheduler.system && !target.system) {
      result.notices.push(SYSTEM_JOB_LEFT);
      continue;
    }
    if (!dryRun) {
      requireRights(scheduler);
      result.notices.push(...(await scheduler.remove(name)));
    }
    result.removed.push({ ...jobNameOf(scheduler, name), path });
  }
  return result;
}

const LOCK_TIMEOUT = 5000;

interface InstalledJob extends JobName, JobState {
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

async function examineJob({ scheduler, name, path, words }: FoundJob): Promise<InstalledJob> {
  const { node, script } = workIn(words);
  const missing = [node, script].flatMap((file) => (file === undefined || existsSync(file) ? [] : [file]));
  const state = await scheduler.state(name);
  return { ...jobNameOf(scheduler, name), path, ...state, missing };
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

export async function statusOfJobs(target: Target): Promise<StatusResult> {
  const jobs = await Promise.all((await findJobs(target)).map(examineJob));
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
