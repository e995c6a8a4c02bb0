import { StilltrueError } from "../../model/errors.js";
import { defaultStorePath } from "../../operations/locations.js";
import { Cron } from "./cron.js";
import {
  type Account,
  hashedName,
  type JobEntry,
  PLAIN_NAME,
  type Scheduler,
  type SchedulerName,
  workIn,
} from "./job.js";
import { Launchd } from "./launchd.js";
import { Systemd } from "./systemd.js";

/** The store that is to be kept, for whom, and what the person has said of the scheduler. */
export interface Target {
  /** May hold a password. */
  db: string;
  account: Account;
  scheduler?: SchedulerName | undefined;
  system?: boolean | undefined;
}

export interface FoundJob extends JobEntry {
  scheduler: Scheduler;
  name: string;
}

/** All that the target admits, a user's own first. */
function candidatesFor({ account, scheduler, system }: Target): Scheduler[] {
  const all = [new Systemd(account, false), new Launchd(account), new Cron(), new Systemd(account, true)];
  return all.filter((one) => one.name === (scheduler ?? one.name) && (one.system || !system));
}

async function detect(account: Account): Promise<SchedulerName> {
  if (process.platform === "darwin") return "launchd";
  return (await new Systemd(account, false).answers()) ? "systemd" : "cron";
}

export async function schedulerFor(target: Target): Promise<Scheduler> {
  const scheduler = target.scheduler ?? (target.system ? "systemd" : await detect(target.account));
  const [chosen] = candidatesFor({ ...target, scheduler });
  if (chosen) return chosen;
  throw new StilltrueError("invalid", `--system is for systemd. Leave it out to use ${scheduler}.`);
}

/** The job's name, and its entry if it is installed. Only the default store's name has no hash of its path. */
export async function placeIn(
  scheduler: Scheduler,
  target: Target,
): Promise<{ name: string; entry?: JobEntry }> {
  const name = hashedName(target.db);
  const entry = await scheduler.find(name);
  if (entry || target.db !== defaultStorePath()) return { name, entry };
  // Among system units, another person's default store may have the plain name already.
  const plain = await scheduler.find(PLAIN_NAME);
  const { db = target.db } = workIn(plain?.words ?? []);
  return db === target.db ? { name: PLAIN_NAME, entry: plain } : { name };
}

/** Looks in every scheduler, since the one that would be chosen now need not be the one that was. */
export async function findJobs(target: Target): Promise<FoundJob[]> {
  const found = await Promise.all(
    candidatesFor(target).map(async (scheduler) => {
      const { name, entry } = await placeIn(scheduler, target);
      return entry ? [{ ...entry, scheduler, name }] : [];
    }),
  );
  return found.flat();
}

export function requireRights({ system }: Scheduler): void {
  if (!system || process.geteuid?.() === 0) return;
  throw new StilltrueError("forbidden", "Only root may change system units. Run this with sudo.");
}

/** The flags that name one scheduler alone. */
export function flagsFor({ name, system }: Pick<Scheduler, "name" | "system">): string {
  return system ? "--system" : `--scheduler ${name}`;
}
