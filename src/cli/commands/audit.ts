import { resolve } from "node:path";
import type { Command } from "commander";
import type { AuditOptions } from "../../files/audit/audit.js";
import { type AuditedStore, type AuditReport, type Finding, failsAudit } from "../../files/audit/finding.js";
import { applyFixes, type Fix, planFixes } from "../../files/audit/fix.js";
import { toSarif } from "../../files/audit/sarif.js";
import { counted, inert, oneLine, shortened } from "../../text/display/values.js";
import { readConfig } from "../config.js";
import { addCommand, flagsOf, print, printResult } from "../define.js";
import { FINDINGS, reportUndone } from "../failure.js";
import type { GlobalOptions } from "../global-options.js";
import { localJudgeOf } from "../open.js";
import { choice } from "../options.js";
import { paint } from "../output/text.js";
import { agrees, isInteractive } from "../terminal.js";

const COLOURS = { stale: "red", suspect: "yellow", note: "cyan" } as const;

function showLevel(level: Finding["level"]): string {
  return paint(COLOURS[level], level.padEnd(7));
}

const widthBeside = (indent: string) => Math.max(40, (process.stdout.columns || 120) - indent.length);

const MOST_SHOWN = 10;
const STORE_INDENT = " ".repeat(11);

const HEADINGS: Record<string, string> = {
  secret: "Secrets",
  expired: "Expired, and still kept",
  date: "Past the date that they name",
  contradiction: "Conflicts",
  duplicate: "Duplicates",
  deleted: "Deleted, and still kept",
  old: "Old",
  tmpfs: "Lost at the next restart",
};

function showRecord({ level, evidence, text, place = "" }: Finding): string[] {
  const width = widthBeside(STORE_INDENT);
  return [
    `  ${showLevel(level)}  ${shortened(oneLine(text || place), width)}`,
    STORE_INDENT + oneLine(evidence),
    ...(text ? [STORE_INDENT + paint("dim", oneLine(place))] : []),
  ];
}

/** A section for each kind of finding, and a summary. */
function showStore(
  { format, files, records, counts }: AuditedStore,
  { root, findings }: AuditReport,
): string[] {
  const sections = Object.entries(counts).map(([kind, count]) => {
    const listed = findings.filter((finding) => finding.kind === kind && files.includes(finding.file));
    const more = `  and ${count - MOST_SHOWN} more. --json lists ${listed.length < count ? `the first ${listed.length}` : "them all"}.`;
    return [
      paint("bold", `${HEADINGS[kind] ?? kind} (${count})`),
      ...listed.slice(0, MOST_SHOWN).flatMap(showRecord),
      ...(count > MOST_SHOWN ? [paint("dim", more)] : []),
    ].join("\n");
  });
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const names = files.map((file) => (file.startsWith("../") ? resolve(root, file) : file));
  const among = `among ${counted(records, "record")} in ${oneLine(names.join(", "))} (${format}).`;
  return [
    ...sections,
    total > 0 ? `${counted(total, "finding")} ${among}` : paint("green", `Nothing stale ${among}`),
  ];
}

const LINE_INDENT = " ".repeat(16);

/** As much of the line as fits, around the token. */
function excerpt({ text, token }: Finding): string {
  const line = oneLine(text).trim();
  const width = widthBeside(LINE_INDENT);
  const start = line.length > width ? Math.min(line.indexOf(token) - 20, line.length - width + 1) : 0;
  return shortened(start > 0 ? `…${line.slice(start).toWellFormed()}` : line, width);
}

function showLine(findings: readonly Finding[]): string[] {
  return findings.flatMap((finding, at) => {
    const { line, level, kind, token, evidence } = finding;
    const subject = ["secret", "contradiction", "load-limit", "evidence"].includes(kind)
      ? ""
      : `${paint("bold", oneLine(token))}: `;
    const heading = `${String(line).padStart(5)}  ${showLevel(level)}  ${subject}${oneLine(evidence)}`;
    return findings[at + 1]?.line === line
      ? [heading]
      : [heading, LINE_INDENT + paint("dim", excerpt(finding))];
  });
}

function summary({ files, claims, findings, failures }: AuditReport, isOfChange: boolean): string {
  const count = (level: Finding["level"]) => findings.filter((finding) => finding.level === level).length;
  const checked = `${counted(claims, "claim")} in ${counted(files.length, "file")}`;
  if (findings.length === 0 && failures.length > 0) return `The audit is incomplete, after ${checked}.`;
  if (findings.length === 0)
    return paint(
      "green",
      isOfChange ? `This change makes none of ${checked} stale.` : `Nothing stale among ${checked}.`,
    );
  const fixable = findings.filter(({ replacement }) => replacement !== undefined).length;
  const remedy = fixable > 0 ? ` "stilltrue audit --fix" can correct ${fixable}.` : "";
  return `${count("stale")} stale, ${count("suspect")} suspect and ${counted(count("note"), "note")}, among ${checked}.${remedy}`;
}

function showNotes(report: AuditReport, isOfChange: boolean): string[] {
  const sections = report.files.flatMap((file) => {
    const findings = report.findings.filter((finding) => finding.file === file);
    return findings.length > 0 ? [[paint("bold", oneLine(file)), ...showLine(findings)].join("\n")] : [];
  });
  const end =
    report.files.length > 0 || report.failures.length > 0
      ? summary(report, isOfChange)
      : "No memory files were found. The audit looks for CLAUDE.md, AGENTS.md, Cursor rules and similar files. To audit another file, give its path.";
  return [...sections, end];
}

function showAudit(report: AuditReport, { changed, base }: AuditOptions): string {
  const { stores = [], findings, unchecked } = report;
  const files = report.files.filter((file) => !stores.some((store) => store.files.includes(file)));
  const notes = { ...report, files, findings: findings.filter(({ place }) => place === undefined) };
  const sections = [
    ...(files.length > 0 || stores.length === 0 ? showNotes(notes, Boolean(changed || base)) : []),
    ...stores.flatMap((store) => showStore(store, report)),
  ];
  return [sections.join("\n\n"), ...unchecked.map((gap) => paint("yellow", oneLine(gap)))].join("\n");
}

function showDiff(fixes: readonly Fix[]): string {
  const lines = fixes.flatMap(({ file, line, before, after }, at) => [
    ...(fixes[at - 1]?.file === file
      ? []
      : [paint("bold", `--- a/${oneLine(file)}\n+++ b/${oneLine(file)}`)]),
    paint("cyan", `@@ -${line} +${line} @@`),
    paint("red", `-${inert(before)}`),
    paint("green", `+${inert(after)}`),
  ]);
  return lines.join("\n");
}

/** The diff always comes first. With nobody to ask and no --yes, it is all that happens. */
async function mayFix(fixes: readonly Fix[], flags: GlobalOptions, isText: boolean): Promise<boolean> {
  if (fixes.length === 0) return false;
  const diff = `${showDiff(fixes)}\n`;
  if (isText && !flags.yes && isInteractive(flags))
    return agrees(diff, `Change ${counted(fixes.length, "line")}?`);
  if (isText) print(diff);
  if (flags.yes) return true;
  if (isText) print("Nothing was changed. Add --yes to apply this.\n");
  return false;
}

async function auditFiles(this: Command): Promise<void> {
  const flags = flagsOf(this);
  const { fix, sarif, ...given } = this.opts<{ fix?: boolean; sarif?: boolean } & AuditOptions>();
  const { audit } = await import("../../files/audit/audit.js");
  const options = {
    paths: this.args,
    cwd: flags.root,
    timeZone: flags.timeZone,
    localJudge: localJudgeOf(flags, readConfig()),
    ...given,
  };
  let report = await audit(options);
  const fixes = fix ? planFixes(report) : [];
  const fixed = await mayFix(fixes, flags, !flags.json && !sarif);
  if (fixed) {
    applyFixes(report);
    report = await audit(options);
  }
  const isUnfixable = fix && fixes.length === 0 && report.findings.some(failsAudit);
  const done = fixed
    ? `Changed ${counted(fixes.length, "line")}.\n\n`
    : isUnfixable
      ? "Nothing was changed, since the repository proves no new wording for these.\n\n"
      : "";
  if (sarif) print(JSON.stringify(toSarif(report), null, 2));
  else printResult(flags, fix ? { ...report, fixes, fixed } : report, () => done + showAudit(report, given));
  if (report.findings.some(failsAudit)) process.exitCode = FINDINGS;
  await reportUndone(report.failures[0]);
}

export function addAuditCommand(program: Command): void {
  addCommand(program, "audit [path...]", {
    summary: "Find stale lines in CLAUDE.md, AGENTS.md and similar files, or in another tool's store.",
    details: `It compares what the files say with the repository and its git history. With no path, it finds
      the project's memory files by itself. It needs no setup, and runs none of the project's code.

      A finding is stale (proved false), suspect (doubtful, with no proof) or a note about the file itself.`,
    exits: `Exits 1 if it finds something stale or a secret. Exits 2 if it could not finish, after printing
      what it found.`,
    examples: [
      "audit",
      "audit CLAUDE.md --fix",
      "audit --base origin/main",
      "audit ~/.mem0 --history memory.db",
      "audit --sarif > audit.sarif",
    ],
  })
    .option("--changed", "report only the lines that your uncommitted changes make false or doubtful")
    .option("--base <ref>", "like --changed, for all changes since you branched from this branch or commit")
    .option("--fix", "correct the lines whose new value is proved, after showing a diff and asking")
    .option("--sarif", "print SARIF, for code scanning")
    .option("--history <path>", "mem0's change log, if it is not next to its store")
    .addOption(
      choice("--date-order <order>", "how to read a date such as 01/02/2026 in a store", ["dmy", "mdy"]),
    )
    .action(auditFiles);
}
