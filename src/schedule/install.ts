import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Notice } from "../model/memory.js";
import { refuseRootAmongOthers } from "./account.js";
import { environmentFor } from "./environment.js";
import { commandFor, type Job, logFileOf, refuseControlCharacters, type Work } from "./job.js";
import type { Plan, Scheduler, SchedulerName } from "./scheduler.js";
import { findJobs, flagsFor, placeIn, requireRights, schedulerFor, type Target } from "./target.js";

export interface InstallOptions extends Omit<Work, "db"> {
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
}

async function warningsFor(target: Target, chosen: Scheduler, isTemporary: boolean): Promise<Notice[]> {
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
  if (!existsSync(target.db))
    warn("no-store", `There is no store at ${target.db} yet. The job fails until there is one.`);
  for (const { scheduler } of await findJobs({ ...target, scheduler: undefined, system: false })) {
    if (flagsFor(scheduler) === flagsFor(chosen)) continue;
    const remedy = `stilltrue schedule remove ${flagsFor(scheduler)}`;
    warn("scheduled-twice", `This store has another job, with ${scheduler.name}. To end that: ${remedy}`);
  }
  return notices;
}

export async function install(target: Target, options: InstallOptions): Promise<InstallResult> {
  const { db, account } = target;
  const { at } = options;
  refuseRootAmongOthers(account, [db, dirname(db), account.home]);
  const scheduler = await schedulerFor(target);
  const { name } = await placeIn(scheduler, target);
  const { env, notices: withheld } = environmentFor(options.env);
  const job: Job = { name, at, env, command: commandFor({ ...options, db }), logFile: logFileOf(name) };
  refuseControlCharacters(job);
  const plan = scheduler.plan(job);
  const notices = [
    ...plan.notices,
    ...withheld,
    ...(await warningsFor(target, scheduler, options.isTemporary)),
  ];
  if (!options.dryRun) requireRights(scheduler);
  const outcome = options.dryRun ? "dry-run" : await scheduler.install(job);
  const { system } = scheduler;
  return { outcome, scheduler: scheduler.name, system, name, db, user: account.name, at, ...plan, notices };
}
