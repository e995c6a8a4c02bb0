import * as z from "zod";
import { DAY } from "../model/durations.js";
import type { Memory } from "../model/memory.js";
import type { Filter } from "../storage/storage.js";
import { withCurrentChecks } from "./checking/inspect.js";
import { defineOperation } from "./operation.js";
import { type StatusCounts, statusCounts } from "./reading/counts.js";
import { scopeFilter, scopeInput } from "./reading/filters.js";
import { presentAll } from "./reading/present.js";

/** Where each bar of the histogram starts, in days. At 90 a memory comes to review. */
const AGE_STEPS = [0, 7, 30, 90, 180, 365];
const SOON = 14 * DAY;
const DAYS_OF_WRITES = 30;

export interface HealthResult extends StatusCounts {
  /** Served memories by whole days since they were confirmed, from `fromDays` to below `toDays`. */
  ages: { fromDays: number; toDays: number | null; count: number }[];
  /** Served memories that have no date, and so are in none of `ages`. */
  undated: number;
  /** Served memories that end within 14 days, the soonest first. */
  expiring: { items: Memory[]; total: number };
  /** Written in the last 24 hours, in any status, the newest first. */
  written: { items: Memory[]; total: number };
  /** How many were written in each of the last 30 spans of 24 hours, the oldest first. */
  writesPerDay: number[];
}

export const health = defineOperation({
  input: z.strictObject({
    scope: scopeInput,
    limit: z.int().min(1).max(1000).default(10).describe("For each list."),
  }),
  access: "anyone",
  async run({ scope, limit }, call): Promise<HealthResult> {
    const all: Filter = { status: "all", ...scopeFilter(scope) };
    const served: Filter = { ...all, status: ["live"] };
    const ending: Filter = { ...served, expiresBy: call.now + SOON };
    const today: Filter = { ...all, createdAfter: call.now - DAY };
    const lately: Filter = { ...all, createdAfter: call.now - DAYS_OF_WRITES * DAY };

    const found = await call.storage.read(function* (db) {
      const ages = yield* db.countByAge(call, served, "confirmedAt");
      const writes = yield* db.countByAge(call, lately, "createdAt");
      const sum = (counts: typeof ages, from: number, to = Number.POSITIVE_INFINITY) =>
        counts.reduce(
          (sum, { days, count }) => sum + (days !== null && days >= from && days < to ? count : 0),
          0,
        );
      return {
        ...statusCounts(yield* db.countByStatus(call, all.scope)),
        ages: AGE_STEPS.map((fromDays, step) => ({
          fromDays,
          toDays: AGE_STEPS[step + 1] ?? null,
          count: sum(ages, fromDays, AGE_STEPS[step + 1]),
        })),
        undated: ages.find(({ days }) => days === null)?.count ?? 0,
        expiring: {
          items: yield* presentAll(db, call, yield* db.soonestToExpire(call, ending, limit)),
          total: yield* db.count(call, ending),
        },
        written: {
          items: yield* presentAll(db, call, yield* db.select(call, today, { limit })),
          total: sum(writes, 0, 1),
        },
        writesPerDay: Array.from({ length: DAYS_OF_WRITES }, (_, days) =>
          sum(writes, days, days + 1),
        ).reverse(),
      };
    });
    for (const list of [found.expiring, found.written])
      list.items = await withCurrentChecks(call, list.items);
    return found;
  },
});
