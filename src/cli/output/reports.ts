import { STATUSES } from "../../model/memory.js";
import type { HandleScope } from "../../model/scope.js";
import type { Affected } from "../../operations/erase/perform.js";
import type { HistoryResult } from "../../operations/read/browse.js";
import type { ScopesResult, StatsResult } from "../../operations/review/reports.js";
import type { PruneResult } from "../../operations/upkeep/prune.js";
import { eventInWords } from "../../text/display/events.js";
import { localTime, memories, oneLine, shortened } from "../../text/display/values.js";
import { scopeInWords, showMemories } from "./memory.js";
import { paint, table } from "./text.js";

const MOST_LISTED = 20;

export function showHistory({ versions, events }: HistoryResult, scope: HandleScope): string {
  const lines = events.map(({ at, memoryId, type, actor, reason }) => {
    const what = oneLine([eventInWords(type), actor, reason].filter(Boolean).join(" · "));
    return `${paint("dim", localTime(at))}  ${paint("cyan", oneLine(memoryId))}  ${what}`;
  });
  return `${showMemories(versions, scope)}\n\n${lines.join("\n")}`;
}

function breakdown(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? [`${count} ${name}`] : []));
  return parts.length > 0 ? ` (${parts.join(", ")})` : "";
}

export function showStats({ byStatus, review }: StatsResult, db: string, scope: HandleScope): string {
  const statuses = STATUSES.filter(
    (status) => status === "live" || status === "pending" || byStatus[status] > 0,
  );
  const { agent, person } = review.byParty;
  const rest = review.total > agent + person ? ". The rest are only old or unused" : "";
  return table([
    ["store", oneLine(db)],
    ["scope", scopeInWords(scope)],
    ...statuses.map((status) => [status, `${byStatus[status]}`] as const),
    ["to review", `${review.total}${breakdown(review.byReason)}`],
    ...(review.total > 0 ? [["of those", `${person} for you, ${agent} for an agent${rest}`] as const] : []),
  ]);
}

export function showScopes({ scopes }: ScopesResult): string {
  const rows = scopes.map(({ scope, live, total }): [string, string] => [
    scopeInWords(scope),
    `${live} live of ${total}`,
  ]);
  return table(rows) || "No memories yet.";
}

export function showAffected(
  verb: string,
  affected: readonly Pick<Affected, "id" | "status" | "fact" | "scope">[],
): string[] {
  if (affected.length === 0) return [];
  const lines = affected.slice(0, MOST_LISTED).map(({ id, status, fact, scope }) => {
    const what = fact === null ? paint("dim", scopeInWords(scope)) : shortened(oneLine(fact), 80);
    return `${paint("cyan", oneLine(id))}  [${status}] ${what}`;
  });
  const more = affected.length - lines.length;
  return [
    `${verb} ${memories(affected.length)}:`,
    ...lines,
    ...(more > 0 ? [`and ${more} more, which --json lists.`] : []),
  ];
}

export function showPrune({ archived, deleted, dryRun }: PruneResult): string {
  const lines = [
    ...showAffected(dryRun ? "Would archive" : "Archived", archived),
    ...showAffected(dryRun ? "Would delete" : "Deleted", deleted),
  ];
  return lines.join("\n") || "Nothing to prune.";
}
