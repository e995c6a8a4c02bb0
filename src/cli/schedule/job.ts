import { hash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { locationOf, POSTGRES_VARIABLES } from "../../storage/location.js";
import { findSecrets } from "../../text/screen/secrets.js";
import { userFolders } from "../../util/files.js";

/** Whom the job runs as. */
export interface Account {
  name: string;
  uid: number;
  home: string;
}

function ownAccount(): Account {
  const uid = process.geteuid?.() ?? -1;
  try {
    return { name: userInfo().username, uid, home: homedir() };
  } catch {
    // A container may run under an id that has no name.
    return { name: String(uid), uid, home: homedir() };
  }
}

/** Node looks up only the effective user. */
function accountNamed(name: string): Account {
  try {
    process.seteuid?.(name);
    const { uid, homedir: home } = userInfo();
    return { name, uid, home };
  } catch (cause) {
    throw new StilltrueError("invalid", "SUDO_USER names no user of this machine. Unset it.", { cause });
  } finally {
    process.seteuid?.(0);
  }
}

/** Under sudo a system job is the person's who typed it. From here on, this process reads that person's settings. */
export function adoptAccount(system: boolean): Account {
  const own = ownAccount();
  const { env } = process;
  if (!system || own.uid !== 0 || !env.SUDO_USER) return own;
  const person = accountNamed(env.SUDO_USER);
  env.HOME = person.home;
  env.XDG_DATA_HOME ||= join(person.home, ".local", "share");
  env.XDG_CONFIG_HOME ||= join(person.home, ".config");
  return person;
}

/** What root wrote there, their owner could neither read nor replace. */
export function refuseRootAmongOthers({ uid }: Account, paths: readonly string[]): void {
  const foreign = uid === 0 && paths.find((path) => statSync(path, { throwIfNoEntry: false })?.uid);
  if (!foreign) return;
  throw new StilltrueError(
    "forbidden",
    `The job would run as root, and ${foreign} is another user's. Install it as that user, or with sudo and --system.`,
  );
}

/** Only what is named here reaches the job, so that no key gets into a file that others may read. */
const PLACES = [
  "HOME",
  "XDG_DATA_HOME",
  "XDG_CONFIG_HOME",
  "XDG_CACHE_HOME",
  "STILLTRUE_MODEL_CACHE",
  "HF_HOME",
  "HF_HUB_CACHE",
  "NODE_EXTRA_CA_CERTS",
  ...POSTGRES_VARIABLES.paths,
];
const SETTINGS = [
  "TZ",
  "STILLTRUE_TIME_ZONE",
  "STILLTRUE_AGENT_WRITES",
  "STILLTRUE_EMBEDDER",
  "STILLTRUE_EMBEDDER_MODEL",
  "HF_ENDPOINT",
  "HF_HUB_OFFLINE",
  ...POSTGRES_VARIABLES.settings,
];

export const PLAIN_PATH = ["/usr/bin", "/bin"];

/** Without what depends on the working folder, and what npx and npm put in front for one run. */
function lastingPath(path = ""): string {
  const lasting = path
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("/node_modules/") && existsSync(folder));
  return [...new Set([...lasting, ...PLAIN_PATH])].join(delimiter);
}

function mayHoldKey(value: string): boolean {
  return /:\/\/.*[@?#]/.test(value) || findSecrets(value).length > 0;
}

/** What the job needs of the installer's environment, which no scheduler passes on. */
export function environmentFor(given: NodeJS.ProcessEnv): { env: Record<string, string>; notices: Notice[] } {
  const env: Record<string, string> = { PATH: lastingPath(given.PATH) };
  const withheld = given.STILLTRUE_EMBEDDER_KEY ? ["STILLTRUE_EMBEDDER_KEY"] : [];
  for (const name of [...PLACES, ...SETTINGS]) {
    const value = given[name];
    if (!value) continue;
    if (name === "PGSSLROOTCERT" && value === "system") env[name] = value;
    else if (PLACES.includes(name)) env[name] = resolve(value);
    else if (mayHoldKey(value)) withheld.push(name);
    else env[name] = value;
  }
  // The job would otherwise be refused by the endpoint each day, or use a model that nobody searches by.
  if (withheld.length > 0) env.STILLTRUE_EMBEDDER = "off";
  const notices = withheld.map((name) => ({
    code: "key-withheld",
    message: `${name} may contain a key, so the job does not get it and computes no vectors. To do that yourself: stilltrue embed --all`,
  }));
  return { env, notices };
}

export const PLAIN_NAME = "stilltrue-maintain";

/** One daily run of `maintain`, for any scheduler. */
export interface Job {
  name: string;
  /** `HH:MM` on the machine's clock. */
  at: string;
  command: string[];
  env: Record<string, string>;
  /** For a scheduler that has no journal. */
  logFile: string;
}

export interface ScheduledWork {
  node: string;
  script: string;
  db: string;
  backupFolder?: string | undefined;
  keep?: number | undefined;
  purge?: boolean | undefined;
  skip?: string[] | undefined;
}

export function hashedName(db: string): string {
  return `${PLAIN_NAME}-${hash("sha256", locationOf(db)).slice(0, 8)}`;
}

export function logFileOf(name: string): string {
  return join(userFolders().log, `${name}.log`);
}

/** Counts only, since erasing cannot reach a journal or a log file. */
export function commandFor({ node, script, db, backupFolder, keep, purge, skip }: ScheduledWork): string[] {
  return [
    ...[node, script, "maintain", "--db", db, "--counts-only"],
    ...(backupFolder === undefined ? [] : ["--backup-folder", backupFolder]),
    ...(keep === undefined ? [] : ["--keep", String(keep)]),
    ...(skip === undefined ? [] : ["--skip", skip.join()]),
    ...(purge ? ["--purge", "--yes"] : []),
  ];
}

/** What an installed command names, whatever a scheduler or a person has put before it. */
export function workIn(words: readonly string[]): Partial<ScheduledWork> {
  const verb = words.indexOf("maintain");
  if (verb < 2) return {};
  const db = words.find((_, at) => words[at - 1] === "--db");
  return { node: words[verb - 2], script: words[verb - 1], db };
}

/** A line break would begin a new directive, and XML has no way to write the other control characters. */
export function refuseControlCharacters({ command, env, logFile }: Job): void {
  const odd = [...command, ...Object.values(env), logFile].find((text) => /\p{Cc}/u.test(text));
  if (odd === undefined) return;
  throw new StilltrueError(
    "invalid",
    `${JSON.stringify(odd)} contains a line break or another control character, which a scheduler cannot take. Rename it.`,
  );
}

export const SCHEDULERS = ["systemd", "launchd", "cron"] as const;
export type SchedulerName = (typeof SCHEDULERS)[number];

/** All that an installation writes and runs. */
export interface InstallPlan {
  files: { path: string; content: string }[];
  /** Each is a program and its arguments. */
  commands: string[][];
  /** For cron, which has no file of ours. */
  cronLine?: string;
  /** The command or file that shows what the job printed. */
  log: string;
  notices: Notice[];
}

export interface JobEntry {
  /** The file that holds it, or `crontab`. */
  path: string;
  /** The words of the command that it runs. */
  words: string[];
}

export interface JobState {
  active: boolean;
  /** Null if the scheduler does not tell. */
  nextRun: string | null;
}

export interface Scheduler {
  name: SchedulerName;
  system: boolean;
  /** Changes nothing, and needs no running scheduler. */
  plan(job: Job): InstallPlan;
  /** All or nothing. `manual` if the plan is left to the person to carry out. */
  install(job: Job): Promise<"installed" | "manual">;
  find(name: string): Promise<JobEntry | undefined>;
  state(name: string): Promise<JobState>;
  remove(name: string): Promise<Notice[]>;
}
