import type { MemoryCheck } from "../../model/check.js";
import { folderOf } from "../../model/folder.js";
import type { Memory, Warning } from "../../model/memory.js";
import type { HandleScope } from "../../model/scope.js";
import type { WriteResult } from "../../operations/write/commit.js";
import { checkInWords, dated, inert, localTime, oneLine, shortened } from "../../text/display/values.js";
import { groupBy } from "../../util/collections.js";
import { paint, showNotices, table, wrap } from "./text.js";

const COLOURS = { holds: "green", fails: "red", unknown: "yellow" } as const;

function describeCheck(check: MemoryCheck, withEvidence: boolean): string {
  const note = check.derived ? " (from its words)" : check.allowed ? " (allowed)" : "";
  return `${checkInWords(check)}${note}${withEvidence ? `: ${oneLine(check.evidence)}` : ""}`;
}

export function hasWarning({ warnings }: Memory, wanted: Warning["code"]): boolean {
  return warnings.some(({ code }) => code === wanted);
}

/** A token's citation is only offered: until a person allows it, nobody has looked for it in the file. */
const citing = ({ allowed }: Memory["citations"][number]) => (allowed === false ? "offers" : "cites");

const MOST_DERIVED_SHOWN = 3;

const line = (result: MemoryCheck["result"], text: string) =>
  `  ${paint(COLOURS[result], result.padEnd(9))} ${text}`;

/** One line each, but many derived checks that hold are only counted. A failure's evidence is in the memory's warning already. */
export function showChecks({ checks, citations }: Memory): string[] {
  const quiet = checks.filter(({ derived, result }) => derived && result === "holds");
  const counted = quiet.length > MOST_DERIVED_SHOWN ? quiet : [];
  return [
    ...checks
      .filter((check) => !counted.includes(check))
      .map((check) => line(check.result, describeCheck(check, check.result === "unknown"))),
    ...(counted.length > 0 ? [line("holds", `${counted.length} checks (from its words)`)] : []),
    ...[...groupBy(citations, (one) => `${citing(one)} ${one.path}`).values()].flatMap(([first, ...more]) => {
      if (!first) return [];
      const rest = more.length > 0 ? paint("dim", ` and ${more.length} more`) : "";
      return `  ${paint("dim", citing(first).padEnd(9))} ${oneLine(first.path)}: ${shortened(oneLine(first.text), 60)}${rest}`;
    }),
  ];
}

export function allowHint({ id, status, checks, citations }: Memory): string[] {
  const waits = ({ allowed }: { allowed?: boolean }) => allowed === false;
  if (status !== "live" || ![...checks, ...citations].some(waits)) return [];
  const what = checks.some(waits) ? "let verify run it" : "watch the lines that a token cited";
  return [paint("dim", `To ${what}: stilltrue allow ${oneLine(id)}`)];
}

const INDENT = 12;
const LONGEST_FACT = 600;

export function scopeInWords(scope: HandleScope): string {
  if (typeof scope === "string") return scope;
  return oneLine(
    Object.entries(scope)
      .map(([name, id]) => `${name} ${id}`)
      .join(", "),
  );
}

function speakerOf({ origin, reported, actor }: Memory): string {
  return reported && actor === "agent" ? "user, as an agent reports" : origin;
}

function detailsOf(memory: Memory, withScope: boolean): string {
  const { status, supersededBy, expiresAt } = memory;
  const folder = folderOf(memory);
  const details = [
    folder !== undefined && `for ${folder}`,
    memory.confirmedAt !== null && `confirmed ${dated(memory.confirmedAt)}`,
    expiresAt !== null && `${Date.parse(expiresAt) > Date.now() ? "expires" : "expired"} ${dated(expiresAt)}`,
    status === "live" && `confidence ${memory.confidence.toFixed(2)}`,
    supersededBy !== null && `superseded by ${supersededBy}`,
    memory.key !== null && `key ${memory.key}`,
    memory.subject !== null && `about ${memory.subject}`,
    memory.kind !== "fact" && memory.kind,
    memory.tier === "session" && "working note",
    memory.pinned && "pinned",
    (withScope || memory.scope === "shared") && scopeInWords(memory.scope),
    `from ${shortened(memory.source, 120)}${speakerOf(memory) === "user" ? "" : ` (${speakerOf(memory)})`}`,
  ];
  return oneLine(details.filter(Boolean).join(" · "));
}

/** An id, with the fact, its age, its source and its warnings beside it. */
export function showMemory(memory: Memory, { withScope = false, whole = false } = {}): string {
  const label = memory.status === "live" ? "" : `[${memory.status}] `;
  const fact = inert(whole ? memory.fact : shortened(memory.fact, LONGEST_FACT));
  const lines = [
    ...wrap(label + fact, INDENT),
    ...wrap(detailsOf(memory, withScope), INDENT).map((line) => paint("dim", line)),
    ...showNotices(memory.warnings, INDENT),
  ];
  return `${paint("cyan", oneLine(memory.id).padEnd(INDENT - 1))} ${lines.join(`\n${" ".repeat(INDENT)}`)}`;
}

export function showMemories(list: readonly Memory[], scope: HandleScope): string {
  return list.map((memory) => showMemory(memory, { withScope: scope === "all" })).join("\n\n");
}

/** Every field that has a value. */
export function showWholeMemory(memory: Memory): string {
  const time = (iso: string | null) => iso && `${localTime(iso)} ${dated(iso).slice(11)}`;
  const rows: [string, string | null][] = [
    ["id", memory.id],
    ["fact", memory.fact],
    ["status", `${memory.status}${memory.pinned ? ", pinned" : ""}`],
    ["superseded by", memory.supersededBy],
    ["key", memory.key],
    ["subject", memory.subject],
    ["kind", `${memory.kind}${memory.tier === "session" ? ", a working note" : ""}`],
    ["scope", scopeInWords(memory.scope)],
    ["source", memory.source],
    ["said by", speakerOf(memory)],
    ["written by", `${memory.actor} (${memory.trigger})`],
    ["confidence", memory.confidence.toFixed(2)],
    ["recorded", time(memory.createdAt)],
    ["confirmed", time(memory.confirmedAt)],
    ["expires", time(memory.expiresAt) ?? "never"],
    ["last used", time(memory.lastUsedAt)],
    ["recheck on", memory.recheckOn.join(", ")],
    ["metadata", Object.keys(memory.metadata).length > 0 ? JSON.stringify(memory.metadata) : null],
    ...memory.checks.map((check): [string, string] => [`check ${check.result}`, describeCheck(check, true)]),
    ...memory.citations.map((one): [string, string] => [citing(one), `${one.path}: ${one.text}`]),
    ...memory.warnings.map(({ message }): [string, string] => ["warning", message]),
  ];
  return table(rows.flatMap(([label, value]) => (value ? [[label, inert(value)] as const] : [])));
}

type Change = { outcome: string; memory: Memory } & Partial<Omit<WriteResult, "outcome">>;

/** From this similarity on, the nearest memory is shown as one that the new fact may replace. */
const WORTH_A_LOOK = 0.6;

function headlineOf({ outcome, memory }: Change): string {
  const id = oneLine(memory.id);
  if (
    outcome === "confirmed" &&
    (hasWarning(memory, "check-failed") || hasWarning(memory, "evidence-changed"))
  )
    return "Confirmed, but its warning still applies.";
  switch (outcome) {
    case "duplicate":
      return "This is already stored, so nothing was added.";
    case "pending":
      return `Pending until you approve it: stilltrue approve ${id}`;
    case "outdated":
      return "Stored as history only, because a more recent memory replaces it.";
    case "forgotten":
      return `Forgotten. To undo: stilltrue restore ${id}`;
    case "superseded":
      return `Superseded. To undo: stilltrue restore ${id}`;
    default:
      return `${outcome.charAt(0).toUpperCase()}${outcome.slice(1)}.`;
  }
}

function mention(verb: string, { id, fact }: Pick<Memory, "id" | "fact">, hint: string): string {
  return `${verb} ${paint("cyan", oneLine(id))}: ${shortened(oneLine(fact), 100)}\n${paint("dim", `  ${oneLine(hint)}`)}`;
}

/** The answer of any verb that changes one memory, with what became of the others. */
export function showChange(change: Change): string {
  const { memory, expiry, replaced = [], overrides = [], conflicts = [], nearest = [], notices } = change;
  const isUnsettled =
    change.outcome === "stored" && replaced.length + overrides.length + conflicts.length === 0;
  const similar = isUnsettled
    ? nearest.filter(({ similarity }) => (similarity ?? 0) >= WORTH_A_LOOK).slice(0, 1)
    : [];
  return [
    paint(change.outcome === "pending" ? "yellow" : "green", headlineOf(change)),
    showMemory(memory),
    ...(notices || change.outcome === "approved" ? [...showChecks(memory), ...allowHint(memory)] : []),
    ...(notices ?? []).map(({ message }) => paint("yellow", `! ${oneLine(message)}`)),
    ...(expiry?.expiresAt && expiry.rule !== "unchanged" && expiry.rule !== "given"
      ? [`Expires ${dated(expiry.expiresAt)}: ${oneLine(expiry.message)}. Use --expires to set another time.`]
      : []),
    ...replaced.map((old) => mention("Replaces", old, `To undo: stilltrue restore ${old.id}`)),
    ...overrides.map((old) => mention("Overrides", old, "It applies again when the new memory expires.")),
    ...conflicts.map((other) =>
      mention("Conflicts with", other, "Both stay live. To settle it: stilltrue review"),
    ),
    ...similar.map((other) =>
      mention("Similar to", other, `If this replaces it: stilltrue forget ${other.id}`),
    ),
  ].join("\n");
}
