import type { HandleScope } from "../../model/scope.js";
import type { ReviewItem, ReviewResult } from "../../operations/review.js";
import { showChecks } from "./checks.js";
import { showMemory } from "./memory.js";
import { oneLine, paint, wrap } from "./text.js";
import { dated } from "./times.js";

const WHY: Record<string, string> = {
  "check-failed": "A check fails",
  pending: "Held for your approval",
  conflict: "Conflicts with another memory",
  "agent-change": "An agent changed what you said",
  recheck: "An event calls for a recheck",
  "low-confidence": "Low confidence",
  unconfirmed: "Not confirmed for over 90 days",
  duplicate: "Much like another memory",
  unused: "Not used for 180 days",
};

const RELATED: Record<string, string> = {
  pending: "It would replace:",
  conflict: "The other:",
  "agent-change": "In its place:",
};

function requestInWords({ verb, reason, expiresAt }: NonNullable<ReviewItem["request"]>): string {
  const end = expiresAt === undefined ? "" : `, to end ${expiresAt === null ? "never" : dated(expiresAt)}`;
  return oneLine(`An agent asks to ${verb} it${end}${reason === null ? "." : `: ${reason}`}`);
}

/** A held memory is shown whole: nobody should approve words or checks that they have not seen. */
export function showItem({ memory, reasons, related, request }: ReviewItem, scope: HandleScope): string {
  const relation = request ? "Related:" : (RELATED[reasons[0] ?? ""] ?? "Related:");
  return [
    paint("bold", reasons.map((reason) => WHY[reason] ?? reason).join(" · ")),
    showMemory(memory, { withScope: scope === "all", whole: memory.status === "pending" }),
    ...showChecks(memory),
    ...(request ? wrap(requestInWords(request), 0) : []),
    ...(related.length > 0 ? [relation, ...related.map((other) => showMemory(other))] : []),
  ].join("\n");
}

export function showQueue({ items, total }: ReviewResult, scope: HandleScope): string {
  if (total === 0) return "Nothing waits for review.";
  const footer = `${items.length} of ${total} waiting. Settle each with confirm, correct, forget, approve, reject or dismiss.`;
  return [...items.map((item) => showItem(item, scope)), footer].join("\n\n");
}
