import * as z from "zod";
import { surveyChecks } from "./checking/inspect.js";
import { defineOperation } from "./operation.js";
import { type StatusCounts, statusCounts } from "./reading/counts.js";
import { scanQueue } from "./reading/queue.js";

export interface StatsResult extends StatusCounts {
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
      const review: StatsResult["review"] = { total: 0, byReason: {} };
      yield* scanQueue(db, call, survey, (batch) => {
        review.total += batch.length;
        for (const reason of batch.flatMap(({ reasons }) => reasons.slice(0, 1))) {
          review.byReason[reason] = (review.byReason[reason] ?? 0) + 1;
        }
      });
      return { ...statusCounts(yield* db.countByStatus(call)), review };
    });
  },
});
