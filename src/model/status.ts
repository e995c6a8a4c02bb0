import { DAY } from "./durations.js";
import type { Status } from "./memory.js";
import type { NewRecord, Request } from "./record.js";

/** What nobody reviews lapses after this long. */
export const HOLD_PERIOD = 30 * DAY;

/** When a live or pending memory ends by itself, if ever. */
export function endOf(record: NewRecord): number {
  const expiry = record.expiresAt ?? Number.POSITIVE_INFINITY;
  return record.state === "pending" ? Math.min(expiry, record.createdAt + HOLD_PERIOD) : expiry;
}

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
