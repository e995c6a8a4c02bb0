import { confidenceLostIn, confidenceOf } from "./confidence.js";
import { DAY } from "./durations.js";
import type { NewRecord } from "./record.js";
import { endOf } from "./status.js";

/** How far ahead a line goes that neither falls nor ends. */
const OUTLOOK = 180 * DAY;

export interface CurvePoint<Time> {
  at: Time;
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
