import { DAY, MINUTE } from "../util/time.js";
import type { Kind } from "./memory.js";
import type { NewRecord } from "./record.js";

const DAYS_BY_KIND: Partial<Record<Kind, number>> = { status: 7, hypothesis: 30, version: 180 };
const WORKING_NOTE_LIFE = DAY;

/**
 * What set an expiry: `given` is `expires`, `words` the fact's own words, `carried` the memory that it corrects, `kind`
 * its kind (7 days for a status, 30 for a hypothesis, 180 for a version), and `session` the 24 hours of a working note.
 */
export type ExpiryRule = "given" | "words" | "carried" | "kind" | "session" | "none";

export interface Expiry {
  rule: ExpiryRule;
  expiresAt: number | null;
  /** The rule, for a reader. */
  message: string;
  /** Nobody stated an end, and its kind has a span. */
  endsByKind?: boolean;
}

type Dated = Pick<NewRecord, "kind" | "tier" | "pinned" | "checks">;

/** The end that a write gives, or else the one in its words. */
export interface StatedEnd {
  expiresAt: number | null;
  words?: string;
}

function expiryOfKind(
  { kind, pinned, checks }: Pick<Dated, "kind" | "pinned" | "checks">,
  from: number,
): Expiry {
  const days = DAYS_BY_KIND[kind];
  if (!days) return { rule: "none", expiresAt: null, message: "nothing sets an expiry" };
  const endless = { rule: "none", expiresAt: null, endsByKind: true } as const;
  if (pinned) return { ...endless, message: "it is pinned" };
  if (kind === "version" && checks.some(({ vouched }) => vouched))
    return { ...endless, message: "it has a check instead" };
  return {
    rule: "kind",
    expiresAt: from + days * DAY,
    message: `a ${kind} lasts ${days} days`,
    endsByKind: true,
  };
}

/** The end that a correction keeps, unless it gives or words another. */
function carriedEnd(old: NewRecord, now: number): number | null | undefined {
  if (old.endsByKind || (old.expiresAt !== null && old.expiresAt <= now)) return undefined;
  // With no end, only a kind that has a span shows that "never" was said.
  if (old.expiresAt === null) return DAYS_BY_KIND[old.kind] && old.checks.length === 0 ? null : undefined;
  return old.tier === "durable" || old.expiresAt < endOfWorkingNote(old.createdAt) - MINUTE
    ? old.expiresAt
    : undefined;
}

function ownExpiry(
  write: Dated,
  stated: StatedEnd | undefined,
  anchor: number,
  corrected?: NewRecord,
): Expiry {
  const { expiresAt = null, words } = stated ?? {};
  if (stated && words === undefined) return { rule: "given", expiresAt, message: "as given" };
  const carried = corrected && carriedEnd(corrected, anchor);
  // "For two weeks" counts from when it was first said, and not from when its typo was mended.
  const isRestated = words && carried !== undefined && corrected?.fact.includes(words);
  if (words && !isRestated) return { rule: "words", expiresAt, message: `from the words "${words}"` };
  if (carried !== undefined)
    return { rule: "carried", expiresAt: carried, message: "the same as the memory that it corrects" };
  return expiryOfKind(write, anchor);
}

/** Its end, once it is confirmed, pinned or unpinned at `from`. Only an end that came from its kind moves. */
export function endAsOf(record: NewRecord, from: number): number | null {
  if (!record.endsByKind) return record.expiresAt;
  const { expiresAt } = expiryOfKind(record, from);
  return expiresAt === null ? null : Math.max(expiresAt, record.expiresAt ?? 0);
}

/** For a record that does not say where its end came from. */
export function endsAfterSpanOfKind(
  record: Pick<NewRecord, "kind" | "tier" | "expiresAt" | "createdAt" | "confirmedAt">,
): boolean {
  const days = record.tier === "durable" && DAYS_BY_KIND[record.kind];
  return (
    Boolean(days) &&
    [record.createdAt, record.confirmedAt].some((from) => record.expiresAt === from + Number(days) * DAY)
  );
}

/** The latest that a working note may end, when it was said at `anchor`. */
export function endOfWorkingNote(anchor: number): number {
  return anchor + WORKING_NOTE_LIFE;
}

export function resolveExpiry(
  write: Dated,
  stated: StatedEnd | undefined,
  anchor: number,
  corrected?: NewRecord,
): Expiry {
  const own = ownExpiry(write, stated, anchor, corrected);
  const noteEnd = endOfWorkingNote(anchor);
  if (write.tier === "durable" || (own.expiresAt !== null && own.expiresAt <= noteEnd)) return own;
  return { rule: "session", expiresAt: noteEnd, message: "a working note lasts 24 hours" };
}
