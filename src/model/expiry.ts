import { DAY } from "./durations.js";
import type { Kind, Tier } from "./memory.js";
import type { NewRecord } from "./record.js";
import { parseExpiry } from "./time/expiry.js";
import { expiryInWords } from "./time/words.js";

const DAYS_BY_KIND: Partial<Record<Kind, number>> = { status: 7, hypothesis: 30, version: 180 };
const WORKING_NOTE_LIFE = DAY;

/** Which rule set an expiry. */
export type ExpiryRule = "given" | "words" | "kind" | "session" | "none";

export interface Expiry {
  rule: ExpiryRule;
  expiresAt: number | null;
  /** The rule, for a reader. */
  message: string;
}

interface Dated {
  fact: string;
  kind: Kind;
  tier: Tier;
  expires?: string | Date | undefined;
  /** A person gave it a check. */
  isChecked?: boolean;
  verbatim?: boolean | undefined;
}

function ownExpiry(
  { fact, kind, expires, isChecked, verbatim }: Dated,
  anchor: number,
  timeZone: string,
): Expiry {
  if (expires !== undefined) {
    const expiresAt = parseExpiry(expires, anchor, timeZone);
    return { rule: "given", expiresAt, message: "as given" };
  }
  const stated = !verbatim && expiryInWords(fact, anchor, timeZone);
  if (stated)
    return { rule: "words", expiresAt: stated.expiresAt, message: `from the words "${stated.words}"` };
  if (kind === "version" && isChecked)
    return { rule: "none", expiresAt: null, message: "its check watches it" };
  const days = DAYS_BY_KIND[kind];
  if (days) return { rule: "kind", expiresAt: anchor + days * DAY, message: `a ${kind} lasts ${days} days` };
  return { rule: "none", expiresAt: null, message: "nothing sets an end" };
}

/** Whether a version's end is the one that its kind gave it, which a person's check lifts. */
export function endsAsUncheckedVersion({ kind, expiresAt, createdAt, confirmedAt }: NewRecord): boolean {
  const span = (DAYS_BY_KIND.version ?? 0) * DAY;
  return kind === "version" && (expiresAt === createdAt + span || expiresAt === confirmedAt + span);
}

/** The latest that a working note may end, when it was said at `anchor`. */
export function endOfWorkingNote(anchor: number): number {
  return anchor + WORKING_NOTE_LIFE;
}

export function resolveExpiry(write: Dated, anchor: number, timeZone: string): Expiry {
  const own = ownExpiry(write, anchor, timeZone);
  const noteEnd = endOfWorkingNote(anchor);
  if (write.tier === "durable" || (own.expiresAt !== null && own.expiresAt <= noteEnd)) return own;
  return { rule: "session", expiresAt: noteEnd, message: "a working note lasts 24 hours" };
}

/** Whether the writer said that the fact will end. A kind's default says no such thing. */
export function isTemporary({ rule, expiresAt }: Expiry): boolean {
  return expiresAt !== null && rule !== "kind";
}
