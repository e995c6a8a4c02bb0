import type { Notice } from "../model/memory.js";
import type { Job } from "./job.js";

export const SCHEDULERS = ["systemd", "launchd", "cron"] as const;
export type SchedulerName = (typeof SCHEDULERS)[number];

/** All that an installation writes and runs. */
export interface Plan {
  files: { path: string; content: string }[];
  /** Each is a program and its arguments. */
  commands: string[][];
  /** For cron, which has no file of ours. */
  cronLine?: string;
  /** The command or file that shows what the job printed. */
  log: string;
  notices: Notice[];
}

export interface Entry {
  /** The file that holds it, or `crontab`. */
  path: string;
  /** The words of the command that it runs. */
  words: string[];
}

export interface State {
  active: boolean;
  /** Null if the scheduler does not tell. */
  nextRun: string | null;
}

export interface Scheduler {
  name: SchedulerName;
  system: boolean;
  /** Changes nothing, and needs no running scheduler. */
  plan(job: Job): Plan;
  /** All or nothing. `manual` if the plan is left to the person to carry out. */
  install(job: Job): Promise<"installed" | "manual">;
  find(name: string): Promise<Entry | undefined>;
  state(name: string): Promise<State>;
  remove(name: string): Promise<Notice[]>;
}
