import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { isDatabaseUrl, locationOf, readDatabaseUrl } from "../storage/database-url.js";
import { localFolderOf } from "../storage/local-folder.js";
import { hasStore } from "../storage/open.js";
import { refuseRootAmongOthers } from "./account.js";
import { environmentFor } from "./environment.js";
import { commandFor, type Job, logFileOf, refuseControlCharacters, type Work } from "./job.js";
import type { Plan, Scheduler, SchedulerName } from "./scheduler.js";
import { findJobs, flagsFor, placeIn, requireRights, schedulerFor, type Target } from "./target.js";

export interface InstallOptions extends Work {
  at: string;
  env: NodeJS.ProcessEnv;
  /** The script lies in a cache. */
  isTemporary: boolean;
  dryRun?: boolean | undefined;
}

export interface InstallResult extends Plan {
  /** `manual`: there is no crontab program, so the line was only printed. */
  outcome: "installed" | "manual" | "dry-run";
  scheduler: SchedulerName;
  system: boolean;
  name: string;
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
      "This copy of stilltrue lies in a cache that can vanish, and the job with it. Install stilltrue for good, and repeat this.",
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
    warn("scheduled-twice", `This store has another job, with ${scheduler.name}. To end that: ${remedy}`);
  }
  return notices;
}

export async function install(target: Target, options: InstallOptions): Promise<InstallResult> {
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
  const { system } = scheduler;
  return {
    outcome,
    scheduler: scheduler.name,
    system,
    name,
    db,
    user: account.name,
    at,
    ...plan,
    notices,
    dryRun,
  };
}
