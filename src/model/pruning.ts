import { DAY } from "./durations.js";
import type { MemoryRecord } from "./record.js";
import { unusedFrom } from "./review.js";
import { endOf, statusOf } from "./status.js";

/** How long `prune` waits, in days. */
export interface Retention {
  /** In review as unused, before it is archived. */
  archiveAfterDays: number;
  /** Since it expired, before `purge` deletes it. */
  purgeExpiredAfterDays: number;
  /** Since it was superseded or forgotten, before `purge` deletes it. */
  purgeRetiredAfterDays: number;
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
      return record.origin !== "user" && waited(unusedFrom(record), retention.archiveAfterDays)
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
