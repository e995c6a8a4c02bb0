import * as z from "zod";
import { STATUSES, type Status } from "../model/memory.js";
import { surveyChecks } from "./checking/inspect.js";
import { defineOperation } from "./operation.js";
import { scanQueue } from "./reading/queue.js";

export interface StatsResult {
  total: number;
  live: number;
  /** Neither live nor pending. */
  dead: number;
  byStatus: Record<Status, number>;
  /** Each item counts once, under its most urgent reason. */
  review: { total: number; byReason: Record<string, number> };
}

export const stats = defineOperation({
  input: z.strictObject({}),
  access: "anyone",
  async run(_, call): Promise<StatsResult> {
    await call.usage.flush();
    const survey = await surveyChecks(call);
    return call.storage.read(function* (db) {
      const counts = yield* db.countByStatus(call);
      const byStatus = Object.fromEntries(STATUSES.map((status) => [status, counts[status] ?? 0])) as Record<
        Status,
        number
      >;
      const total = Object.values(byStatus).reduce((sum, count) => sum + count, 0);
      const review: StatsResult["review"] = { total: 0, byReason: {} };
      yield* scanQueue(db, call, survey, (batch) => {
        review.total += batch.length;
        for (const reason of batch.flatMap(({ reasons }) => reasons.slice(0, 1))) {
          review.byReason[reason] = (review.byReason[reason] ?? 0) + 1;
        }
      });
      return { total, live: byStatus.live, dead: total - byStatus.live - byStatus.pending, byStatus, review };
    });
  },
});
