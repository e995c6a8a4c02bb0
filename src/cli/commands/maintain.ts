import { type Command, InvalidArgumentError } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { SCOPE_FIELDS } from "../../model/scope.js";
import type { MaintainProgress } from "../../operations/upkeep/maintain.js";
import { STEP_NAMES, type StepName } from "../../operations/upkeep/step-names.js";
import { expandPath, readConfig } from "../config.js";
import { addCommand, flagsOf, printResult, requireNamedStore, wasTyped, withStore } from "../define.js";
import { FAILED, FINDINGS } from "../failure.js";
import { choice, toList, toNumber } from "../options.js";
import { showDigest, showUpkeep } from "../output/digest.js";
import { showProgress, withProgress } from "../output/text.js";
import { exitOnSignals, requireConsent } from "../terminal.js";

const formatOption = () =>
  choice("--format <format>", "the form of the output", ["text", "markdown"]).default("text");

interface DigestFlags {
  since?: string;
  limit?: number;
  format: "text" | "markdown";
  quiet?: boolean;
}

const digest = withStore<DigestFlags>(async ({ store, flags, options: { format, quiet, ...options } }) => {
  const result = await store.digest(options);
  if (quiet && result.empty) return;
  printResult(flags, result, () => showDigest(result, format));
});

export function addDigestCommand(program: Command): void {
  addCommand(program, "digest", {
    summary: "Summarise what changed in the last day, and what waits for review.",
    details: `It lists failing checks, doubts, and the memories that are new, pending, expired or retired.
      The output is plain text that is safe to send by mail.`,
    examples: [
      "digest --since 7d --format markdown",
      'digest --all --quiet | mail -E -s "Agent memory" "$USER"',
    ],
  })
    .option("--since <when>", "how far back to look: a span such as 7d, or a date (default: 24h)")
    .option("--limit <count>", "the most memories to show in each list (default: 20)", toNumber)
    .addOption(formatOption())
    .option("--quiet", "print nothing if nothing changed and nothing waits for review")
    .hook("preAction", requireNamedStore)
    .action(digest);
}

/** What `schedule install` passes on. */
export interface UpkeepOptions {
  backupFolder?: string;
  keep?: number;
  purge?: boolean;
  skip?: StepName[];
}

interface MaintainFlags extends UpkeepOptions {
  format: "text" | "markdown";
  countsOnly?: boolean;
}

function toCount(value: string): number {
  if (/^[1-9]\d{0,8}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

function toFolder(value: string): string {
  if (value.trim() !== "") return value;
  throw new InvalidArgumentError("Give a folder.");
}

/** Checked here, since a schedule would otherwise fail only when it runs. */
function toSteps(value: string, earlier?: string[]): string[] {
  const steps = toList(value, earlier);
  if (steps.every((step) => STEP_NAMES.some((name) => name === step))) return steps;
  throw new InvalidArgumentError(`Give any of ${STEP_NAMES.join(", ")}.`);
}

export function addUpkeepOptions(command: Command): Command {
  return command
    .option("--backup-folder <folder>", "where backups go (default: backups, next to the store)", toFolder)
    .option("--keep <count>", "how many days of backups to keep (default: 14)", toCount)
    .option("--purge", "once the backup has succeeded, also delete for good what prune --purge deletes")
    .option("--skip <steps>", `skip some of these steps: ${STEP_NAMES.join(", ")}`, toSteps);
}

/** The upkeep knows no scope, so whoever has typed one would lose more than was meant. */
function refuseScope(command: Command): void {
  const typed = SCOPE_FIELDS.find((name) => wasTyped(command, name));
  if (typed === undefined) return;
  throw new StilltrueError(
    "invalid",
    `The upkeep purges every scope, whatever --${typed} says. To purge one, use: stilltrue prune --purge`,
  );
}

export async function consentToPurge(command: Command, what: string): Promise<void> {
  refuseScope(command);
  const look = "stilltrue prune --all --purge --dry-run";
  const remedy = `Add --yes, or look first with: ${look}`;
  await requireConsent(flagsOf(command), what, `To see what would be deleted: ${look}`, remedy);
}

function showStep({ step, done, total }: MaintainProgress): void {
  showProgress(`${step}${done === 0 ? "…" : `: ${done}${total ? ` of ${total}` : ""}`}`);
}

async function maintain(this: Command): Promise<void> {
  const flags = flagsOf(this);
  const { backupFolder, keep, purge, skip, format, countsOnly } = this.opts<MaintainFlags>();
  if (purge) await consentToPurge(this, "delete the expired and long-retired memories of every scope");
  const { openFromFlags, refuseAbsentStore } = await import("../open.js");
  // Or a job would report good backups of a store that has vanished.
  await refuseAbsentStore(flags);
  const config = readConfig();
  const { store } = await openFromFlags({ ...flags, all: true });
  exitOnSignals();
  const upkeep = store.maintain({
    backupFolder: backupFolder ? expandPath(backupFolder, ".") : config.backupFolder,
    keep: keep ?? config.keepBackups,
    purge,
    skip,
    // A run that was started with this one may be over before this one has loaded.
    unlessDoneSince: new Date(performance.timeOrigin),
    onProgress: showStep,
  });
  const result = await withProgress(upkeep).finally(() => store.close());
  process.exitCode = result.outcome === "failed" ? FAILED : result.checks.fails > 0 ? FINDINGS : 0;
  const counts = { digest: null, followed: { ...result.followed, retired: [], moved: [], spared: [] } };
  printResult(flags, countsOnly ? { ...result, ...counts } : result, (shown) => showUpkeep(shown, format));
}

export function addMaintainCommand(program: Command): void {
  const command = addCommand(program, "maintain", {
    summary: "Run the daily upkeep of the whole store.",
    details: `The steps are erasures (finish any that were interrupted), follow (apply changes in imported
      memory files), repair, verify, backup, prune, embed and digest. If one fails, the others still run. It
      covers every scope, wherever you start it. "stilltrue schedule install" has it run every day.`,
    exits: `Exits 2 if a step failed or there is no store, and otherwise 1 if a memory fails its checks.
      Exits 0 if another run is doing the upkeep.`,
    examples: ["maintain", "maintain --backup-folder ~/backups --keep 30 --skip embed"],
  });
  addUpkeepOptions(command)
    .addOption(formatOption())
    .option("--counts-only", "print only counts and no facts, which is safe for a log")
    .action(maintain);
}
