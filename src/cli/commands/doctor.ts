import { existsSync } from "node:fs";
import type { Command } from "commander";
import { workspaceOf } from "../../operations/access/projects.js";
import type { DoctorResult } from "../../operations/upkeep/doctor/doctor.js";
import { type DoctorFinding, toFinding } from "../../operations/upkeep/doctor/finding.js";
import { counted, dated, oneLine, shortened } from "../../text/display/values.js";
import { attempt } from "../../util/errors.js";
import { expandPath, readConfig, storePathOf } from "../config.js";
import { addCommand, flagsOf, printResult, refuseAgent } from "../define.js";
import { FINDINGS } from "../failure.js";
import type { HostHealth } from "../host-health.js";
import { describeLanguageModel } from "../language-model.js";
import { embedderKindOf, localJudgeOf } from "../open.js";
import { paint, sizeInWords, table, wrap } from "../output/text.js";
import { adoptAccount, logFileOf } from "../schedule/job.js";

const INDENT = 9;
const MOST_IDS = 10;
const COLOURS = { problem: "red", advice: "yellow", fixed: "green" } as const;

type Report = DoctorResult & { localJudge: boolean; llm: string | null; hosts: HostHealth[] };

function factsOf({
  paths,
  localJudge,
  llm,
  counts,
  bytes,
  lastBackup,
  lastUpkeep,
}: Report): [string, string][] {
  const places = paths.map(({ purpose, path, exists }): [string, string] => [
    purpose.replaceAll("-", " "),
    oneLine(exists ? path : `${path} (absent)`),
  ]);
  const setup: [string, string][] = [
    ...places,
    ["judge", localJudge ? "on" : "off"],
    ["language model", oneLine(llm ?? "none")],
  ];
  if (!counts) return setup;
  return [
    ...setup,
    [
      "memories",
      `${counts.live} live, ${counts.pending} pending, ${counts.dead} retired, expired or rejected, in ${sizeInWords(bytes)}`,
    ],
    ["last backup", lastBackup ? dated(lastBackup.at) : "never"],
    ["last upkeep", lastUpkeep ? dated(lastUpkeep.at) : "never"],
  ];
}

const SERVER_STATES = {
  answers: "the server answers",
  fails: "the server does not answer",
  "not-tried": "not tried, because setup did not write this command",
  unreadable: "cannot be read",
};

function rowsOfHost({ title, entries, lastHookRun }: HostHealth): [string, string][] {
  const lines = entries.map(({ from, path, server, otherStore }) =>
    oneLine(
      `${from === "plugin" ? "plugin" : path}: ${SERVER_STATES[server]}${otherStore ? "; it uses another store" : ""}`,
    ),
  );
  if (lines.length === 0) lines.push("not set up");
  if (lastHookRun) lines.push(`the hook last ran ${dated(lastHookRun)}`);
  else if (entries.length > 0)
    lines.push(entries.some(({ hooks }) => hooks) ? "the hook has not run for this store" : "no hook");
  return lines.map((line, at) => [at === 0 ? title : "", line]);
}

function showFinding({ code, level, message, remedy, ids, fixed }: DoctorFinding): string {
  const label = fixed ? "fixed" : level;
  const named = ids.slice(0, MOST_IDS).map((id) => shortened(id, 40));
  const lines = (text: string) => (text ? wrap(oneLine(text), INDENT) : []);
  const body = [
    ...lines(`${message} [${code}]`),
    ...lines(`${named.join(", ")}${ids.length > MOST_IDS ? ", …" : ""}`).map((line) => paint("cyan", line)),
    ...lines(fixed ? "" : remedy).map((line) => paint("dim", line)),
  ];
  return paint(COLOURS[label], label.padEnd(INDENT)) + body.join(`\n${" ".repeat(INDENT)}`);
}

function verdictOf({ findings }: DoctorResult): string {
  const fixed = findings.filter((finding) => finding.fixed).length;
  const left = findings.filter((finding) => finding.level === "problem" && !finding.fixed);
  const fixable = left.filter((finding) => finding.fixable).length;
  const problems = left.length === 0 ? "No problems" : counted(left.length, "problem");
  const rest = fixable > 0 ? `, of which --fix can fix ${fixable}` : "";
  return fixed > 0 ? `Fixed ${fixed}. ${problems} left${rest}.` : `${problems}${rest}.`;
}

function showDoctor(result: Report): string {
  return [
    table(factsOf(result)),
    table(result.hosts.flatMap(rowsOfHost)),
    result.findings.map(showFinding).join("\n"),
    verdictOf(result),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Only the command line installs jobs, so the library does not know of them. */
async function schedulePaths(db: string): Promise<DoctorResult["paths"]> {
  const { findJobs } = await import("../schedule/target.js");
  const jobs = await findJobs({ db, account: adoptAccount(false) });
  return jobs.flatMap(({ scheduler, name, path }) => {
    const log = { purpose: "schedule-log", path: logFileOf(name), exists: existsSync(logFileOf(name)) };
    // systemd keeps what a job prints in its journal.
    return [{ purpose: "schedule", path, exists: true }, ...(scheduler.name === "systemd" ? [] : [log])];
  });
}

async function examineStore(this: Command): Promise<void> {
  const flags = flagsOf(this);
  refuseAgent(flags, "run doctor, since it sees every scope");
  const { doctor } = await import("../../operations/upkeep/doctor/doctor.js");
  const config = readConfig();
  const db = storePathOf(flags, config);
  const result = await doctor({
    db,
    fix: this.opts<{ fix?: boolean }>().fix,
    allowContactDetails: flags.allowContactDetails ?? config.allowContactDetails,
    lockTimeout: config.lockTimeout,
    backupFolder: config.backupFolder,
    embedder: embedderKindOf(flags, config),
  });
  result.paths.push(...(await schedulePaths(db)));
  const { examineHosts } = await import("../host-health.js");
  // The store is worth examining also from a folder that is not.
  const folder = expandPath(flags.root ?? ".", ".");
  const { hosts, diagnoses } = await examineHosts(
    db,
    config,
    attempt(() => workspaceOf(folder).root) ?? folder,
  );
  result.findings.push(...diagnoses.map((diagnosis) => toFinding(diagnosis)));
  result.healthy &&= diagnoses.every(({ level }) => level !== "problem");
  printResult(
    flags,
    {
      ...result,
      hosts,
      localJudge: localJudgeOf(flags, config) !== false,
      llm: describeLanguageModel(config.llm),
    },
    showDoctor,
  );
  if (!result.healthy) process.exitCode = FINDINGS;
}

export function addDoctorCommand(program: Command): void {
  addCommand(program, "doctor", {
    summary: "Find problems in the store and in your coding agents' setup.",
    details: `It shows where stilltrue keeps its files, and gives a remedy for each finding.

      For each coding agent, it shows where the MCP server is registered, whether the server answers, and
      when the hook last ran. It tries the server on an empty store, and never runs a command that a
      project's file chooses. It cannot see whether you have switched the server off inside the agent.`,
    exits: "Exits 1 if a problem remains. Advice alone exits 0.",
    examples: ["doctor", "doctor --fix"],
  })
    .option("--fix", "fix the problems that are safe to fix, which never loses a memory")
    .action(examineStore);
}
