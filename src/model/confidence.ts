import { DAY } from "./durations.js";
import type { Actor, Origin } from "./memory.js";
import type { NewRecord } from "./record.js";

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
