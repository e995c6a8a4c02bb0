import { basename, dirname } from "node:path";
import type { Command } from "commander";
import type { BackupResult } from "../../operations/backup/create.js";
import type { ListBackupsResult, ListedBackup, VerifyBackupResult } from "../../operations/backup/listing.js";
import type { RestoreBackupResult } from "../../operations/backup/restore.js";
import type { ScrubBackupsResult } from "../../operations/backup/scrub.js";
import { counted, localTime, memories, oneLine } from "../../text/display/values.js";
import { groupBy } from "../../util/collections.js";
import { type Config, expandPath, readConfig, storePathOf } from "../config.js";
import { addCommand, flagsOf, printResult, refuseAgent, usingStore } from "../define.js";
import { FINDINGS } from "../failure.js";
import type { GlobalOptions } from "../global-options.js";
import { toNumber } from "../options.js";
import { paint, sizeInWords, withNotices } from "../output/text.js";
import { requireAgreement, requireConsent } from "../terminal.js";

const KINDS = { backup: "", replaced: "kept by a restore", damaged: "damaged store, kept by a restore" };

function showBackup({ path, bytes, removed, notices, ...backup }: BackupResult): string {
  return withNotices(
    [
      `Backed up ${memories(backup.memories)} (${sizeInWords(bytes)}) to ${oneLine(path)}`,
      removed.length > 0 && `Deleted ${counted(removed.length, "older backup")}.`,
    ],
    notices,
  );
}

function showListed({ path, kind, createdAt, bytes, missingErasures, ...backup }: ListedBackup): string {
  const contents = backup.memories === null ? "unreadable" : memories(backup.memories);
  const remarks = [
    KINDS[kind],
    missingErasures ? `not scrubbed of ${counted(missingErasures, "later erasure")}` : "",
  ];
  return [
    `  ${localTime(createdAt)}`,
    sizeInWords(bytes).padStart(8),
    backup.memories === null ? paint("red", contents.padStart(15)) : contents.padStart(15),
    paint("cyan", oneLine(basename(path))),
    remarks.filter(Boolean).join("; "),
  ]
    .join("  ")
    .trimEnd();
}

function showBackups({ backups, notices }: ListBackupsResult): string {
  const lines = [...groupBy(backups, ({ path }) => dirname(path))].flatMap(([folder, inside]) => [
    paint("bold", oneLine(folder)),
    ...inside.map(showListed),
  ]);
  const none = 'No backups were found. Name their folder, or make one with "stilltrue backup create".';
  return withNotices(lines.length > 0 ? lines : [none], notices);
}

function showVerified({ backups, notices }: VerifyBackupResult): string {
  const lines = backups.map(({ path, problem, memories: count }) =>
    problem === null
      ? `${paint("green", "good")}  ${oneLine(path)} (${memories(count ?? 0)})`
      : `${paint("red", "bad")}   ${oneLine(problem)}`,
  );
  return withNotices(lines, notices);
}

function showScrubbed({ backups, forgotten, notices, dryRun }: ScrubBackupsResult): string {
  const lines = [
    ...backups.flatMap(({ path, problem }) =>
      problem ? [] : [`${dryRun ? "Would scrub" : "Scrubbed"} ${oneLine(path)}`],
    ),
    ...forgotten.map((folder) => `${dryRun ? "Would forget" : "Forgot"} the folder ${oneLine(folder)}`),
  ];
  return withNotices(lines.length + notices.length > 0 ? lines : ["No backup needs scrubbing."], notices);
}

function showRestored(result: RestoreBackupResult): string {
  const { path, db, erased, redacted, kept, notices, dryRun } = result;
  return withNotices(
    [
      `${dryRun ? "Would restore" : "Restored"} ${memories(result.memories)} from ${oneLine(path)} to ${oneLine(db)}`,
      erased > 0 && `Left out, because they were erased after the backup: ${memories(erased)}.`,
      redacted > 0 && `Redacted again, because they were redacted after the backup: ${memories(redacted)}.`,
      kept !== null && `The previous store is kept in ${oneLine(kept)}`,
    ],
    notices,
  );
}

interface OnFile<Options> {
  files: typeof import("../../operations/backup/restore.js");
  db: string;
  /** The command's one argument. */
  path: string | undefined;
  config: Config;
  flags: GlobalOptions;
  options: Options;
}

/** An action that does not open the store, which may be broken or missing. */
function onFile<Options>(run: (invocation: OnFile<Options>) => Promise<void>) {
  return async function (this: Command): Promise<void> {
    const flags = flagsOf(this);
    refuseAgent(flags, "handle backups");
    const config = readConfig();
    const db = storePathOf(flags, config);
    const files = await import("../../operations/backup/restore.js");
    const path = this.args[0] && expandPath(this.args[0], ".");
    await run({ files, db, path, config, flags, options: this.opts() as Options });
  };
}

async function create({ files, db, path, config, flags, options }: OnFile<{ keep?: number }>) {
  const result = await files.backUpStore(
    { db, lockTimeout: config.lockTimeout },
    { folder: path ?? config.backupFolder, keep: options.keep ?? config.keepBackups },
  );
  printResult(flags, result, showBackup);
  if (result.notices.some(({ code }) => code === "erasures-not-saved")) process.exitCode = FINDINGS;
}

async function list({ files, db, path, config, flags }: OnFile<unknown>) {
  const { describeBackups } = await import("../../operations/backup/listing.js");
  const search = await files.searchFor(db, config.backupFolder, path);
  printResult(flags, await describeBackups(search), showBackups);
}

async function verify({ files, db, path, config, flags }: OnFile<unknown>) {
  const { searchBackups, verifyBackup, verifyFound } = await import("../../operations/backup/listing.js");
  const result =
    path === undefined
      ? await verifyFound(await searchBackups(await files.searchFor(db, config.backupFolder)))
      : await verifyBackup(path);
  printResult(flags, result, showVerified);
  if (!result.ok) process.exitCode = FINDINGS;
}

async function scrub({ files, db, flags, options }: OnFile<{ dryRun?: boolean; forgetMissing?: boolean }>) {
  await files.requireStore(db);
  await usingStore({ ...flags, all: true }, async ({ store }) => {
    if (!options.dryRun && !flags.yes) {
      const preview = await store.scrubBackups({ ...options, dryRun: true });
      const behind = preview.backups.filter(({ status }) => status !== "unreadable").length;
      const what = `take what was erased out of ${counted(behind, "backup")}`;
      if (behind > 0) await requireConsent(flags, what, showScrubbed(preview));
    }
    const result = await store.scrubBackups(options);
    printResult(flags, result, showScrubbed);
    const stuck = options.dryRun ? ["unreadable"] : ["unreadable", "beyond-scrubbing"];
    if (result.backups.some(({ status }) => stuck.includes(status))) process.exitCode = FINDINGS;
  });
}

async function restore({ files, db, path = "", config, flags, options }: OnFile<{ dryRun?: boolean }>) {
  const run = (dryRun?: boolean) =>
    files.restoreBackup(path, { db, lockTimeout: config.lockTimeout, dryRun });
  if (!options.dryRun && !flags.yes) {
    const preview = await run(true);
    await requireAgreement(flags, {
      preview: showRestored(preview),
      question: "Replace the store? A copy of the present one is kept.",
      would: "replace the store with the backup",
    });
    // The folder may have a newer one by now.
    path = preview.path;
  }
  const result = await run(options.dryRun);
  printResult(flags, result, showRestored);
  if (result.notices.some(({ code }) => code === "unfinished")) process.exitCode = FINDINGS;
}

export function addBackupCommand(program: Command): void {
  const backup = addCommand(program, "backup", {
    summary: "Create, list, verify, scrub and restore backups.",
    examples: ["backup create", "backup restore /mnt/backups"],
  }).usage("<command>");

  addCommand(backup, "create [folder]", {
    summary: "Back up the whole store.",
    details: `Agents can keep writing meanwhile. The backup is verified, and older ones are then deleted as
      --keep says. The default folder is backupFolder in the config file, or else "backups" next to the
      store.`,
    exits: "Exits 1 if the backup was written, but may lack the latest erasures.",
    examples: ["backup create /mnt/backups"],
  })
    .option(
      "--keep <count>",
      "how many days of backups to keep (default: 14, or more if this folder was given more before)",
      toNumber,
    )
    .action(onFile(create));

  addCommand(backup, "list [folder]", {
    summary: "List the backups, newest first.",
    examples: ["backup list"],
  }).action(onFile(list));

  addCommand(backup, "verify [path]", {
    summary: "Test whether backups can be restored.",
    details: "It reads one backup, a folder of them, or with no path all known backups.",
    exits: "Exits 1 if a backup is bad.",
    examples: ["backup verify /mnt/backups"],
  }).action(onFile(verify));

  addCommand(backup, "scrub", {
    summary: "Take erased and redacted text out of the backups.",
    details: `Erasing does this by itself. Use it for backups that were out of reach then, such as on an
      unplugged drive.`,
    exits: "Exits 1 if a backup could not be scrubbed.",
    examples: ["backup scrub --dry-run"],
  })
    .option("--dry-run", "only show which backups would be rewritten")
    .option("--forget-missing", "stop looking for backup folders that are gone")
    .action(onFile(scrub));

  addCommand(backup, "restore <path>", {
    summary: "Replace the store with a backup.",
    details: `Given a folder, it takes the newest good backup there. It asks first, and keeps a copy of the
      present store. What was erased after the backup stays erased.`,
    exits: "Exits 1 if the store was restored, but erased text is still in its files.",
    examples: ["backup restore /mnt/backups --dry-run"],
  })
    .option("--dry-run", "only verify the backup, and show what would be restored")
    .action(onFile(restore));
}
