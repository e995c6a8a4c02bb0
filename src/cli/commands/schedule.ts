import { type Command, InvalidArgumentError } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { parseInput, settingsInput } from "../../operations/input/parse.js";
import { inert, localTime } from "../../text/display/values.js";
import { shellWord } from "../../util/escaping.js";
import { expandPath, lastingName, locateSelf, readConfig, storePathOf } from "../config.js";
import type { CommandHelp } from "../define.js";
import { addCommand, flagsOf, printResult, refuseAgent } from "../define.js";
import { FINDINGS, reportUndone } from "../failure.js";
import type { GlobalOptions } from "../global-options.js";
import { isEmbedderName } from "../open.js";
import { choice } from "../options.js";
import { paint, table, withNotices } from "../output/text.js";
import type { InstallResult, JobName, RemoveResult, StatusResult } from "../schedule/install.js";
import { adoptAccount, SCHEDULERS, type SchedulerName } from "../schedule/job.js";
import type { Target } from "../schedule/target.js";
import { addUpkeepOptions, consentToPurge, type UpkeepOptions } from "./maintain.js";

type Row = [label: string, value: string];

function jobInWords({ name, scheduler, system }: JobName): string {
  return `${name} (${scheduler}${system ? ", system" : ""})`;
}

function showPlan({ files, commands, cronLine }: InstallResult): string {
  const section = (heading: string, body: string) => `${paint("bold", heading)}\n${body.trimEnd()}`;
  return [
    ...files.map(({ path, content }) => section(`Would write ${path}:`, content)),
    ...(cronLine === undefined ? [] : [section("Would put into your crontab:", cronLine)]),
    section("Would run:", commands.map((words) => words.map(shellWord).join(" ")).join("\n")),
  ].join("\n\n");
}

function showInstall(result: InstallResult): string {
  const { outcome, at, user, db, files, log, cronLine, notices } = result;
  if (outcome === "dry-run") return withNotices([showPlan(result)], notices);
  if (outcome === "manual") {
    const headline =
      "Nothing was installed, since there is no crontab program. Install cron, or give a scheduler this line:";
    return withNotices([`${headline}\n${cronLine}`], notices);
  }
  const rows: Row[] = [
    ["job", jobInWords(result)],
    ["store", inert(db)],
    ...files.map(({ path }): Row => ["file", inert(path)]),
    ["log", inert(log)],
  ];
  return withNotices(
    [`${paint("green", `The upkeep runs every day at ${at}, as ${user}.`)}\n${table(rows)}`],
    notices,
  );
}

function showStatus({ installed, db, jobs, lastUpkeep, problems }: StatusResult): string {
  const rows: Row[] = [
    ["store", inert(db)],
    ...jobs.flatMap((job): Row[] => [
      ["job", `${jobInWords(job)}, in ${inert(job.path)}`],
      ...(job.nextRun === null ? [] : [["next run", localTime(job.nextRun)] satisfies Row]),
    ]),
    ["last upkeep", lastUpkeep ? localTime(lastUpkeep.at) : "never"],
  ];
  const headline = installed
    ? "Installed."
    : "Not installed. To run the upkeep daily: stilltrue schedule install";
  return withNotices([`${headline}\n${table(rows)}`], problems);
}

function showRemoval({ removed, db, dryRun, notices }: RemoveResult): string {
  const lines = removed.map((job) => `${dryRun ? "Would remove" : "Removed"} ${jobInWords(job)}.`);
  return withNotices([lines.join("\n") || `No job to remove for ${inert(db)}.`], notices);
}

interface ScheduleFlags extends UpkeepOptions {
  scheduler?: SchedulerName;
  system?: boolean;
  at: string;
  dryRun?: boolean;
}

function toTimeOfDay(value: string): string {
  if (/^(?:[01]?\d|2[0-3]):[0-5]\d$/.test(value)) return value.padStart(5, "0");
  throw new InvalidArgumentError("Give a time from 00:00 to 23:59.");
}

function targetOf(flags: GlobalOptions, { scheduler, system = false }: ScheduleFlags): Target {
  refuseAgent(flags, "schedule the upkeep");
  const account = adoptAccount(system);
  const db = storePathOf(flags, readConfig());
  if (db === "" || db === ":memory:") {
    throw new StilltrueError(
      "invalid",
      "A store in memory cannot be scheduled. Give --db a file's path or a URL.",
    );
  }
  return { db, account, scheduler, system };
}

/** The environment, with what flags have said in place of its variables. */
function environmentOf({ embedder, timeZone, agentWrites }: GlobalOptions): NodeJS.ProcessEnv {
  const isWord = embedder === undefined || isEmbedderName(embedder);
  return {
    ...process.env,
    STILLTRUE_EMBEDDER: isWord ? embedder : expandPath(embedder, "."),
    STILLTRUE_AGENT_WRITES: agentWrites,
    STILLTRUE_TIME_ZONE: parseInput(settingsInput, { timeZone }).timeZone,
  };
}

const loadJobs = () => import("../schedule/install.js");

async function install(this: Command): Promise<void> {
  const [flags, options] = [flagsOf(this), this.opts<ScheduleFlags>()];
  const target = targetOf(flags, options);
  const db = lastingName(target.db, readConfig(), "a job's command line");
  const env = environmentOf(flags);
  if (options.purge && !options.dryRun)
    await consentToPurge(this, "delete the expired and long-retired memories of every scope each day,");
  const backupFolder = options.backupFolder && expandPath(options.backupFolder, ".");
  const result = await (await loadJobs()).installJob(target, {
    ...options,
    ...locateSelf(),
    db,
    backupFolder,
    env,
  });
  if (result.outcome === "manual") process.exitCode = FINDINGS;
  printResult(flags, result, showInstall);
}

async function status(this: Command): Promise<void> {
  const target = targetOf(flagsOf(this), this.opts());
  const result = await (await loadJobs()).statusOfJobs(target);
  if (result.problems.length > 0) process.exitCode = FINDINGS;
  printResult(flagsOf(this), result, showStatus);
}

async function remove(this: Command): Promise<void> {
  const target = targetOf(flagsOf(this), this.opts());
  const result = await (await loadJobs()).removeJobs(target, this.opts<ScheduleFlags>().dryRun);
  printResult(flagsOf(this), result, showRemoval);
  await reportUndone(
    result.notices.find(({ code }) => code === "system-job" || code === "not-stopped")?.message,
  );
}

export function addScheduleCommand(program: Command): void {
  const schedule = addCommand(program, "schedule", {
    summary: "Have the system run the upkeep every day.",
    examples: ["schedule install"],
  });
  const add = (verb: string, help: CommandHelp) =>
    addCommand(schedule, verb, help)
      .addOption(
        choice("--scheduler <which>", "use this scheduler instead of the one that is detected", SCHEDULERS),
      )
      .option("--system", "use systemd's system units, which run while you are logged out; needs sudo");

  addUpkeepOptions(
    add("install", {
      summary: "Install a daily job that runs maintain on this store, or replace the job.",
      details: `It uses launchd on macOS, systemd where a user manager answers, and otherwise cron. systemd
      makes up for a missed run, launchd does so after sleep, and cron does not. On Windows, have Task
      Scheduler run "stilltrue maintain --counts-only".

      The job names this Node and this stilltrue by their full paths, so install it again after either
      moves. It reads the config file at each run, gets no keys or passwords from your variables, and logs
      no facts.`,
      exits: "Exits 1 if there is no crontab program, after printing the line to schedule.",
      examples: [
        "schedule install --dry-run",
        "schedule install --at 12:30 --backup-folder ~/backups --keep 30",
      ],
    }),
  )
    .option("--at <HH:MM>", "the time of day, on this machine's clock", toTimeOfDay, "04:00")
    .option("--dry-run", "only show the files that would be written and the commands that would run")
    .action(install);

  add("status", {
    summary: "Show the job, the last upkeep and, with systemd, the next run.",
    details: "Give the same --db as you gave to install.",
    exits: "Exits 1 if the job is stopped, its program is gone, or a step of the last upkeep failed.",
    examples: ["schedule status"],
  }).action(status);

  add("remove", {
    summary: "Remove the job. The store and its backups stay.",
    details: "Give the same --db as you gave to install.",
    exits: "Exits 2 if a job is left running.",
    examples: ["schedule remove"],
  })
    .option("--dry-run", "only show which jobs would be removed")
    .action(remove);
}
