import { STATUSES, type Status } from "../../model/memory.js";

export interface StatusCounts {
  total: number;
  live: number;
  /** Neither live nor pending. */
  dead: number;
  byStatus: Record<Status, number>;
}

export function statusCounts(counts: Partial<Record<Status, number>>): StatusCounts {
  const entries = STATUSES.map((status) => [status, counts[status] ?? 0]);
  const byStatus = Object.fromEntries(entries) as Record<Status, number>;
  const total = Object.values(byStatus).reduce((sum, count) => sum + count, 0);
  return { total, live: byStatus.live, dead: total - byStatus.live - byStatus.pending, byStatus };
}
