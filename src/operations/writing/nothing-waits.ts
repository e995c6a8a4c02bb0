import { StilltrueError } from "../../model/errors.js";
import type { MemoryRecord } from "../../model/record.js";
import { statusOf } from "../../model/status.js";

/** The error for a decision that comes too late, or that nobody asked for. */
export function nothingWaits(record: MemoryRecord, now: number): StilltrueError {
  const status = statusOf(record, now);
  const remedy = status === "live" ? "Confirm, correct or forget it instead." : "Restore it if it is true.";
  return new StilltrueError(
    "stale",
    `Memory ${record.id} is ${status}, and nothing about it awaits approval. ${remedy}`,
  );
}
