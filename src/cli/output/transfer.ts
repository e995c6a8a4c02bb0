import type { ImportFromResult } from "../../files/import/index.js";
import { type HandleScope, type Scope, sees, toScopeKey } from "../../model/scope.js";
import type { LearnResult } from "../../operations/learn/learn.js";
import type { CopyProgress, CopyResult } from "../../operations/transfer/copy.js";
import type { ImportOutcome, ImportProblem } from "../../operations/transfer/import-report.js";
import type { CaptureResult } from "../../operations/write/capture.js";
import { counted, dated, memories, oneLine, shortened } from "../../text/display/values.js";
import { scopeInWords } from "./memory.js";
import { bar, paint, showNotices, showProgress, withNotices, wrap } from "./text.js";

const INDENT = 12;

function headlineOf({ proposed, skipped, turns, dryRun }: CaptureResult): string {
  const read = `${counted(turns, "turn")} by the user`;
  if (proposed.length > 0)
    return `${dryRun ? "Would capture" : "Captured"} ${memories(proposed.length)} from ${read}.`;
  if (turns === 0) return "Nothing to capture: the conversation has no turn by the user.";
  return skipped.length > 0
    ? `Nothing new to capture from ${read}.`
    : `Nothing to capture: no request to remember, preference, decision or correction in ${read}.`;
}

function showSaid(id: string | null, fact: string, about: string): string {
  const indent = id === null ? 2 : INDENT;
  const details = oneLine(about);
  const lines = [...wrap(oneLine(fact), indent), ...wrap(details, indent).map((line) => paint("dim", line))];
  return paint("cyan", (id ?? "").padEnd(indent)) + lines.join(`\n${" ".repeat(indent)}`);
}

function showSkipped({ source, code, message }: CaptureResult["skipped"][number]): string {
  const isRefusal = code === "secret" || code === "personal-data";
  return paint(
    isRefusal ? "yellow" : "dim",
    oneLine(`${isRefusal ? "Refused" : "Skipped"} ${source}: ${message}`),
  );
}

export function showCapture(result: CaptureResult): string {
  const { proposed, skipped, notices, dryRun } = result;
  const remarks = [...skipped.map(showSkipped), ...showNotices(notices)];
  return [
    headlineOf(result),
    ...proposed.map(({ id, fact, kind, source, saidAt }) =>
      showSaid(id, fact, `${kind} · said ${dated(saidAt)} · from ${source}`),
    ),
    remarks.join("\n"),
    proposed.length > 0 && !dryRun && "Each is pending until you approve it: stilltrue review",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function headlineOfLearning({ learned, turns, dryRun }: LearnResult): string {
  if (turns === 0) return "Nothing to learn: the conversation has no turn by the user.";
  const read = `${counted(turns, "turn")} by the user`;
  if (learned.length === 0) return `Learned nothing new from ${read}.`;
  return `${dryRun ? "Would learn" : "Learned"} ${counted(learned.length, "fact")} from ${read}.`;
}

function showLearned({
  id,
  fact,
  pending,
  source,
  saidAt,
  expiresAt,
}: LearnResult["learned"][number]): string {
  const details = [
    pending && "pending",
    `said ${dated(saidAt)}`,
    expiresAt && `expires ${dated(expiresAt)}`,
    `from ${source}`,
  ];
  return showSaid(id, fact, details.filter(Boolean).join(" · "));
}

export function showLearning(result: LearnResult): string {
  const { learned, skipped, notices, dryRun } = result;
  return [
    headlineOfLearning(result),
    ...learned.map(showLearned),
    [...skipped.map(showSkipped), ...showNotices(notices)].join("\n"),
    !dryRun && learned.some(({ pending }) => pending) && "To approve what is pending: stilltrue review",
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function showCopying({ stage, done, total }: CopyProgress): void {
  showProgress(`${stage === "copying" ? "Copying  " : "Verifying"} ${bar(done, total)}`);
}

export function showCopy({ from, to, copied, notices }: CopyResult): string {
  const parts = [
    memories(copied.memories),
    counted(copied.events, "event"),
    counted(copied.vectors, "vector"),
    counted(copied.tokens, "token"),
    counted(copied.erasures, "erasure"),
  ];
  return withNotices(
    [
      `Copied ${oneLine(from)} to ${oneLine(to)}.`,
      `Verified: ${parts.join(", ")}.`,
      "The source and its backups are unchanged. What you erase in the copy stays in them.",
    ],
    notices,
  );
}

const MOST_REMARKS = 20;
const LABELS: Partial<Record<ImportOutcome, string>> = { pending: "[pending] ", dead: "[history] " };

function counts(result: ImportFromResult): string[] {
  const width = String(result.read).length + 2;
  const row = (count: number, what: string) =>
    count > 0 ? [`${String(count).padStart(width)} ${what}`] : [];
  const reasons = result.skips.map(({ message, count, places: [first] }) => {
    const where = `${first}${count > 1 ? ` and ${count - 1} more` : ""}`;
    return paint("dim", `${" ".repeat(width)}   ${oneLine(`${where}: ${message}`)}`);
  });
  return [
    ...row(result.stored, `live${result.undated > 0 ? `, ${result.undated} of them undated` : ""}`),
    ...row(result.pending, "pending until you approve them"),
    ...row(result.dead, "expired, superseded or forgotten, and kept as history"),
    ...row(result.duplicate, "already in the store, or duplicates"),
    ...row(result.failed, "not imported"),
    ...row(result.skipped, "skipped"),
    ...reasons,
  ];
}

function problems(list: readonly ImportProblem[], total: number, colour: "red" | "yellow"): string[] {
  const lines = list.map(({ place, message }) => `${paint(colour, oneLine(place))}: ${oneLine(message)}`);
  return total > list.length ? [...lines, `… and ${total - list.length} more.`] : lines;
}

function preview({ preview: shown, stored, pending, dead }: ImportFromResult): string[] {
  const lines = shown.map(
    ({ place, fact, outcome }) =>
      `${LABELS[outcome] ?? ""}${shortened(oneLine(fact), 160)}  ${paint("dim", `(${oneLine(place)})`)}`,
  );
  const more = stored + pending + dead - shown.length;
  return more > 0 ? [...lines, `… and ${more} more.`] : lines;
}

function showChanged({ id, fact }: { id: string; fact: string }, detail: string | null): string {
  return `  ${paint("cyan", oneLine(id))}  ${shortened(oneLine(fact), 160)}${detail ? paint("dim", `  (${oneLine(detail)})`) : ""}`;
}

function moves({ moved, shifted, dryRun }: ImportFromResult): string[] {
  const lines = moved.map((one) =>
    showChanged(
      one,
      one.from === one.to ? `at ${one.to}, for another heading or folder` : `from ${one.from} to ${one.to}`,
    ),
  );
  return [
    ...(lines.length > 0 ? [`${dryRun ? "Would move" : "Moved"} with their lines:`, ...lines] : []),
    ...(shifted > 0 ? [`${memories(shifted)} ${dryRun ? "would get" : "got"} a new line number.`] : []),
  ];
}

function kept({ spared }: ImportFromResult): string[] {
  if (spared.length === 0) return [];
  return [
    'Kept, until you run "stilltrue forget ID" or approve a new wording:',
    ...spared.map((one) => showChanged(one, one.reason)),
  ];
}

function retirements({ removed, retired, dryRun }: ImportFromResult): string[] {
  if (removed === 0) return [];
  const lines = retired.map(
    ({ replacement, ...one }) =>
      showChanged(one, one.reason) +
      (replacement ? `\n${" ".repeat(INDENT - 2)}now ${shortened(oneLine(replacement), 160)}` : ""),
  );
  return [
    `${memories(removed)} ${dryRun ? "would be" : removed === 1 ? "is" : "are"} retired, which "stilltrue restore ID" undoes:`,
    ...lines,
    ...(removed > lines.length ? [`  … and ${removed - lines.length} more.`] : []),
  ];
}

/** A memory that went to its owner is not seen from here, which would look like a loss. */
function elsewhere({ scopes, notices }: ImportFromResult, here: HandleScope): string[] {
  // This folder has just taken the id that the file gives it.
  if (notices.some(({ code }) => code === "project-found")) return [];
  const isUnseen = (scope: Scope) => !sees(here, toScopeKey(scope));
  const unseen = scopes.filter(({ scope }) => isUnseen(scope));
  if (unseen.length === 0) return [];
  return [
    ...unseen.map(({ scope, count }) => `${count} for ${scopeInWords(scope)}`),
    'Name an owner with --user, --agent or --project to recall those. "stilltrue list --all" shows them all.',
  ];
}

export function showImport(result: ImportFromResult, here: HandleScope): string {
  const { format, files, read, remarks, dryRun } = result;
  const from = files.length === 1 ? oneLine(files[0] ?? "") : counted(files.length, "file");
  return [
    dryRun ? preview(result) : [],
    problems(remarks.slice(0, MOST_REMARKS), remarks.length, "yellow"),
    problems(result.errors, result.failed, "red"),
    [`Read ${counted(read, "record")} from ${from} (${format})${read > 0 ? ":" : "."}`, ...counts(result)],
    moves(result),
    retirements(result),
    kept(result),
    elsewhere(result, here),
    showNotices(result.notices),
    dryRun ? ["This was a dry run: nothing was stored."] : [],
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
