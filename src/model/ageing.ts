import { DAY } from "../util/time.js";
import type { Actor, Origin, Status } from "./memory.js";
import type { NewRecord, Request } from "./record.js";

/** A pending memory or request that nobody reviews expires after this long. */
export const HOLD_PERIOD = 30 * DAY;

/** When a live or pending memory ends by itself, if ever. */
export function endOf(record: NewRecord): number {
  const expiry = record.expiresAt ?? Number.POSITIVE_INFINITY;
  return record.state === "pending" ? Math.min(expiry, record.createdAt + HOLD_PERIOD) : expiry;
}

/** Expiry is enforced on reading, so it never depends on `prune` or the upkeep having run. */
export function statusOf(record: NewRecord, now: number): Status {
  const runs = record.state === "live" || record.state === "pending";
  return runs && endOf(record) <= now ? "expired" : record.state;
}

export function isLive(record: NewRecord, now: number): boolean {
  return statusOf(record, now) === "live";
}

/** The agent's request that a person can still approve. */
export function openRequest(record: NewRecord, now: number): Request | undefined {
  const { request } = record;
  const open = request && !request.rejected && now < request.at + HOLD_PERIOD && isLive(record, now);
  return open ? request : undefined;
}

export const LOW_CONFIDENCE = 0.5;
export const LIKELY_STALE = 0.3;
export const USER_CONFIDENCE = 0.9;
const OTHER_CONFIDENCE = 0.7;
const LOSS_PER_DAY = 0.1 / 90;

/** An agent may doubt a fact, but cannot be surer than its origin allows. */
export function startingConfidence(given: number | undefined, origin: Origin, actor: Actor): number {
  const usual = origin === "user" ? USER_CONFIDENCE : OTHER_CONFIDENCE;
  return actor === "agent" ? Math.min(given ?? usual, usual) : (given ?? usual);
}

export function confidenceLostIn(period: number): number {
  return (Math.max(0, period) / DAY) * LOSS_PER_DAY;
}

export function confidenceOf(record: NewRecord, now: number): number {
  if (record.state === "superseded" || record.state === "forgotten" || record.state === "rejected") return 0;
  if (record.pinned || record.kind === "lesson") return record.confidence;
  const left = Math.max(0, record.confidence - confidenceLostIn(now - record.confirmedAt));
  return Math.round(left * 10_000) / 10_000;
}

/** How far ahead a line goes that neither falls nor ends. */
const OUTLOOK = 180 * DAY;

export interface CurvePoint<Time> {
  at: Time;
  /** From 0 to 1. */
  confidence: number;
  /** It was said or confirmed at this time. */
  confirmed: boolean;
}

/** A memory as it stood from one of its events until the next. */
export interface Stretch {
  from: number;
  record: NewRecord;
}

function reachesZeroAt({ confirmedAt, confidence }: NewRecord): number {
  return confirmedAt + Math.round(confidence / confidenceLostIn(DAY)) * DAY;
}

function lastMomentOf({ from, record }: Stretch, now: number): number {
  if (record.state !== "live" && record.state !== "pending") return from;
  const zero = reachesZeroAt(record);
  const horizon = confidenceOf(record, zero + DAY) === 0 ? Math.max(zero, now) : now + OUTLOOK;
  return Math.max(from, Math.min(endOf(record), horizon));
}

/** The corners of the line, oldest first. Past `now` it shows what happens if nobody confirms the memory. */
export function curveOf(stretches: readonly Stretch[], now: number): CurvePoint<number>[] {
  return stretches.flatMap((stretch, index) => {
    const { record } = stretch;
    const earlier = stretches[index - 1]?.record;
    const start = earlier ? stretch.from : Math.min(stretch.from, record.confirmedAt);
    const end = stretches[index + 1]?.from ?? lastMomentOf(stretch, now);
    const between = [reachesZeroAt(record), now].filter((at) => start < at && at < end).sort((a, b) => a - b);
    const isConfirmation = !record.undated && (!earlier || record.confirmedAt > earlier.confirmedAt);
    return [...new Set([start, ...between, end])].map((at) => ({
      at,
      confidence: confidenceOf(record, at),
      confirmed: isConfirmation && at === start,
    }));
  });
}
