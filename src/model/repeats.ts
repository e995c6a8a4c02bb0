import { isImported, isPersonsOwnWords } from "./holding.js";
import type { Status } from "./memory.js";
import type { MemoryRecord, NewRecord } from "./record.js";
import { isLive, statusOf } from "./status.js";

/** What becomes of a write whose scope, key and text are stored already. */
export type RepeatVerdict =
  | { action: "write" }
  | { action: "hold"; why: string }
  | { action: "keep" | "confirm" | "approve"; existing: MemoryRecord };

/** A lapsed proposal counts too, or an agent could wait out a hold and then repeat itself. */
const FATES_THAT_HOLD: Partial<Record<Status, string>> = {
  superseded: "was superseded",
  forgotten: "was forgotten",
  pending: "lapsed without approval",
};

export interface Circumstances {
  isHeld: boolean;
  /** It was said before what it would replace was last confirmed. */
  isOutdated: boolean;
  /** Whether the write does something that this live memory in the same words has not done. */
  doesMoreThan(live: MemoryRecord): boolean;
}

/** `earlier` holds the same words in any status, newest first. */
export function judgeRepeat(
  write: NewRecord,
  { isHeld, isOutdated, doesMoreThan }: Circumstances,
  earlier: readonly MemoryRecord[],
  now: number,
): RepeatVerdict {
  const isImport = isImported(write);
  // An agent's repeat is often recalled text, which must not keep itself fresh.
  const vouches = write.vouched && !isHeld && !isImport;
  const live = earlier.find((record) => isLive(record, now));
  if (live) {
    const outlasts = live.tier === "session" && write.tier === "durable" && !isImport;
    const movesEnd = write.verbatim && write.expiresAt !== live.expiresAt && !isImport;
    if (!outlasts && !movesEnd && !doesMoreThan(live))
      return { action: vouches ? "confirm" : "keep", existing: live };
  }

  // A write that goes beyond a live memory may itself have been proposed before.
  const [latest] = earlier;
  if (!latest || (live && latest.state !== "pending" && latest.state !== "rejected"))
    return { action: "write" };
  const keep = { action: "keep", existing: latest } as const;
  if (isImport) return keep;
  const overrules = vouches && isPersonsOwnWords(write);
  if (statusOf(latest, now) === "pending") {
    if (!overrules || isOutdated) return keep;
    // An attested quote covers the fact, and not a command in the held memory's other fields.
    const isCovered = write.actor === "person" || !latest.instructionLike || write.instructionLike;
    return latest.tier === write.tier && isCovered
      ? { action: "approve", existing: latest }
      : { action: "write" };
  }
  if (latest.state === "rejected") return overrules ? { action: "write" } : keep;
  const fate = FATES_THAT_HOLD[latest.state];
  // Data may well go back to an earlier value.
  return fate && !write.vouched && (!write.verbatim || latest.state === "pending")
    ? { action: "hold", why: `it repeats ${latest.id}, which ${fate}` }
    : { action: "write" };
}
