import { DAY } from "../util/time.js";
import { confidenceLostIn, confidenceOf, endOf, LOW_CONFIDENCE, openRequest, statusOf } from "./ageing.js";
import { fails, hasUnseenFailure, isBorneOut, isInDoubt } from "./attached-checks.js";
import { isFileCheck } from "./check.js";
import type { Citation, EvidenceChange } from "./citation.js";
import { hasUnseenChange } from "./citation.js";
import { isImported } from "./holding.js";
import { AFFIRMING_EVENTS, type Memory } from "./memory.js";
import { isLineOfMemoryFile } from "./memory-file.js";
import type { EventRecord, Link, MemoryRecord } from "./record.js";

/** Most urgent first. */
export const REVIEW_REASONS = [
  /** One of its checks fails. */
  "check-failed",
  /** The memory, or an agent's change to it, is pending until a person approves it. */
  "pending",
  /** It is in conflict with another live memory. */
  "conflict",
  /** An agent retired or overrode a memory that a person said, imported or confirmed. */
  "agent-change",
  /** The cited lines changed. */
  "evidence-changed",
  /** An event in its `recheckOn` was signalled. */
  "recheck",
  /** Its confidence is 0.5 or less. */
  "low-confidence",
  /** It has not been confirmed for over 90 days, or it has no date. */
  "unconfirmed",
  /** Another live memory says the same. */
  "duplicate",
  /** It has not been used for 180 days. */
  "unused",
] as const;

export type KnownReason = (typeof REVIEW_REASONS)[number];

/** Why a memory is in the review queue. Later releases may add reasons. */
export type ReviewReason = KnownReason | (string & {});

export interface ReviewItem {
  memory: Memory;
  /** Most urgent first. */
  reasons: ReviewReason[];
  /** What it would replace, what replaced it, or what it conflicts with or duplicates. Then any pending correction of it. */
  related: Memory[];
  /** The change to this live memory that an agent asks for. */
  request?: { verb: "forget" | "confirm"; reason: string | null; expiresAt?: string | null };
  /** Why an agent retired or overrode it, for an `agent-change` that came with a reason. */
  changeReason?: string;
  /** Who can settle it. Empty if it is only old or unused, and needs nobody. */
  for: Party[];
  /** The same sentence, with the path, name, version or value that the project has now. */
  suggestion?: Suggestion;
  /** The suggestion is a narrow correction, which `repair` applies. */
  narrow?: true;
  /** The commit that made it false or doubtful. */
  commit?: string;
  /** For a person: the first line of that commit's message. */
  commitSubject?: string;
  /** For a person: every cited line that has changed. The memory's warnings show at most two. */
  changes?: EvidenceChange[];
}

export const PARTIES = ["agent", "person"] as const;

/** An agent settles what the working tree can, and a person the rest. */
export type Party = (typeof PARTIES)[number];

export interface Suggestion {
  fact: string;
  /** The lines that the new fact would rest on. */
  citations: Citation[];
}

export const UNCONFIRMED_AFTER = 90 * DAY;
const UNUSED_AFTER = 180 * DAY;

export interface Queued {
  record: MemoryRecord;
  reasons: KnownReason[];
}

/** When a memory that nobody touches comes to review as unused. */
function unusedFrom({ createdAt, confirmedAt, lastUsedAt, reviewedAt }: MemoryRecord): number {
  return Math.max(createdAt, confirmedAt, lastUsedAt ?? 0, reviewedAt ?? 0) + UNUSED_AFTER;
}

/** A memory that is younger and surer than this, with no flag, check or link, has no reason. Storage can skip it. */
export function reviewBounds(now: number): { confirmedBy: number; confidenceUpTo: number } {
  return {
    confirmedBy: now - UNCONFIRMED_AFTER,
    confidenceUpTo: LOW_CONFIDENCE + confidenceLostIn(UNCONFIRMED_AFTER + DAY),
  };
}

/** `links` are the kinds of link that queue this memory and whose other side is live. */
export function reasonsToReview(record: MemoryRecord, links: Link["kind"][], now: number): KnownReason[] {
  const status = statusOf(record, now);
  const live = status === "live";
  const ages = live && (record.reviewedAt === null || now - record.reviewedAt > UNCONFIRMED_AFTER);
  const applies: Partial<Record<KnownReason, boolean>> = {
    "check-failed": live && hasUnseenFailure(record.checks),
    pending: status === "pending" || openRequest(record, now) !== undefined,
    conflict: live && links.includes("conflict"),
    "agent-change": record.changedByAgent && status !== "expired",
    "evidence-changed": live && hasUnseenChange(record.citations),
    recheck: live && record.recheck !== null,
    "low-confidence": ages && confidenceOf(record, now) <= LOW_CONFIDENCE,
    unconfirmed: ages && (record.undated || now - record.confirmedAt > UNCONFIRMED_AFTER),
    duplicate: live && links.includes("duplicate"),
    unused: live && !record.pinned && now >= unusedFrom(record),
  };
  return REVIEW_REASONS.filter((reason) => applies[reason]);
}

/** What the words of a fact say about who can settle it. */
export interface Tenor {
  /** It says what should be, so the code may be what is wrong. */
  prescribes: boolean;
  /** It names something in the code, of a project that is at hand. */
  isAboutCode: boolean;
}

/** What should be is never corrected from what is. Nor is what a person has looked at and left. */
function isForPersonAlone(
  { pinned, kind, reviewedAt }: MemoryRecord,
  { prescribes }: Pick<Tenor, "prescribes">,
): boolean {
  return pinned || prescribes || reviewedAt !== null || ["decision", "lesson", "preference"].includes(kind);
}

/** The cheapest party that can settle one reason, if it is worth anyone's time. `tenor` is undefined if no tree speaks for the memory. */
export function partyFor(
  reason: KnownReason,
  record: MemoryRecord,
  tenor: Tenor | undefined,
  now: number,
): Party | undefined {
  const isAgents = tenor !== undefined && !isForPersonAlone(record, tenor);
  switch (reason) {
    case "check-failed":
      return isAgents && record.checks.every((one) => !fails(one) || isFileCheck(one.check))
        ? "agent"
        : "person";
    case "evidence-changed":
      return isAgents ? "agent" : "person";
    case "low-confidence":
    case "unconfirmed": {
      const isUsed = record.lastUsedAt !== null && now - record.lastUsedAt <= UNCONFIRMED_AFTER;
      // Whoever settles a doubt settles its age too.
      if (!isUsed || isBorneOut(record) || isInDoubt(record)) return undefined;
      if (isAgents && tenor.isAboutCode) return "agent";
      // A person who no longer means such a line takes it out of its file.
      return isLineOfMemoryFile(record) ? undefined : "person";
    }
    case "unused":
      return undefined;
    default:
      return "person";
  }
}

export function byUrgency(a: Queued, b: Queued): number {
  const rank = ({ reasons }: Queued) => Math.min(...reasons.map((reason) => REVIEW_REASONS.indexOf(reason)));
  return rank(a) - rank(b) || a.record.confirmedAt - b.record.confirmedAt || a.record.seq - b.record.seq;
}

/** How long `prune` waits, in days. */
interface Retention {
  /** In review as unused, before it is archived. */
  archiveAfterDays: number;
  /** Since it expired, before `purge` deletes it. */
  purgeExpiredAfterDays: number;
  /** Since it was superseded or forgotten, before `purge` deletes it. */
  purgeRetiredAfterDays: number;
}

/** An application passes on an agent's words as a person, so there `vouched` tells nothing. */
function isOnlyAnAgents(record: MemoryRecord): boolean {
  return record.origin !== "user" && !isImported(record) && !(record.vouched && record.actor === "agent");
}

/** Whether its history shows that a person has stood by it. Then it is never archived unasked. */
export function wasAffirmed(events: readonly EventRecord[]): boolean {
  return events.some(({ type, actor }) => actor === "person" && AFFIRMING_EVENTS.includes(type));
}

export function fateInPrune(
  record: MemoryRecord,
  purge: boolean,
  retention: Retention,
  now: number,
): "keep" | "archive" | "delete" {
  const status = statusOf(record, now);
  const waited = (since: number, days: number) => now >= since + days * DAY;
  const isRecordOfWhy = record.tier === "durable" && (record.kind === "decision" || record.kind === "lesson");
  // A person has yet to see an agent's change, and needs the old version to undo it.
  const awaitsUndo = record.changedByAgent && status !== "expired";
  if (record.pinned || isRecordOfWhy || awaitsUndo) return "keep";
  if (record.tier === "session") return endOf(record) <= now ? "delete" : "keep";

  switch (status) {
    case "live":
      return isOnlyAnAgents(record) && waited(unusedFrom(record), retention.archiveAfterDays)
        ? "archive"
        : "keep";
    case "expired":
      return purge && waited(endOf(record), retention.purgeExpiredAfterDays) ? "delete" : "keep";
    case "superseded":
    case "forgotten":
      return purge && waited(record.retiredAt ?? now, retention.purgeRetiredAfterDays) ? "delete" : "keep";
    default:
      return "keep";
  }
}
