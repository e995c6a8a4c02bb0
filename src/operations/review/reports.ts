import * as z from "zod";
import { type Memory, STATUSES, type Status } from "../../model/memory.js";
import { fromScopeKey, type Scope } from "../../model/scope.js";
import type { Filter } from "../../storage/storage.js";
import { DAY } from "../../util/time.js";
import { presentAll } from "../lookup.js";
import { defineOperation } from "../operation.js";
import { readingAs, scopeFilter, scopeInput, withWiderInput } from "../read/filters.js";
import { surveyChecks, withCurrentChecks } from "../verify/inspect.js";
import { countQueued, type QueueCounts } from "./parties.js";
import { scanQueue } from "./queue.js";

interface StatusCounts {
  total: number;
  live: number;
  /** How many are rejected, expired, superseded, forgotten or archived. */
  dead: number;
  byStatus: Record<Status, number>;
}

function statusCounts(counts: Partial<Record<Status, number>>): StatusCounts {
  const entries = STATUSES.map((status) => [status, counts[status] ?? 0]);
  const byStatus = Object.fromEntries(entries) as Record<Status, number>;
  const total = Object.values(byStatus).reduce((sum, count) => sum + count, 0);
  return { total, live: byStatus.live, dead: total - byStatus.live - byStatus.pending, byStatus };
}

export interface StatsResult extends StatusCounts {
  /** The size of the review queue. In `byReason` each memory counts once, under its most urgent reason. */
  review: QueueCounts & { byReason: Record<string, number> };
}

export const stats = defineOperation({
  input: z.strictObject({}),
  access: "anyone",
  async run(_, call): Promise<StatsResult> {
    await call.usage.flush();
    const survey = await surveyChecks(call);
    return call.storage.read(function* (db) {
      const review: StatsResult["review"] = { total: 0, byParty: { agent: 0, person: 0 }, byReason: {} };
      yield* scanQueue(db, call, survey, (batch) => {
        countQueued(call, review, batch);
        for (const reason of batch.flatMap(({ reasons }) => reasons.slice(0, 1))) {
          review.byReason[reason] = (review.byReason[reason] ?? 0) + 1;
        }
      });
      return { ...statusCounts(yield* db.countByStatus(call)), review };
    });
  },
});

/** Where each bar of the histogram starts, in days. At 90 a memory comes to review. */
const AGE_STEPS = [0, 7, 30, 90, 180, 365];
const SOON = 14 * DAY;
const DAYS_OF_WRITES = 30;

export interface HealthResult extends StatusCounts {
  /** Live memories by whole days since they were confirmed, from `fromDays` to below `toDays`. */
  ages: { fromDays: number; toDays: number | null; count: number }[];
  /** Live memories that have no date, and so are in none of `ages`. */
  undated: number;
  /** Live memories that expire within 14 days, the soonest first. */
  expiring: { items: Memory[]; total: number };
  /** Written in the last 24 hours, in any status, the newest first. */
  written: { items: Memory[]; total: number };
  /** How many were written in each of the last 30 spans of 24 hours, the oldest first. */
  writesPerDay: number[];
}

export const health = defineOperation({
  input: z.strictObject({
    scope: scopeInput,
    withWider: withWiderInput,
    limit: z.int().min(1).max(1000).default(10).describe("The most to give in each list."),
  }),
  access: "anyone",
  async run({ scope, withWider, limit }, given): Promise<HealthResult> {
    const call = withWider ? readingAs(given, scope) : given;
    const all: Filter = { status: "all", ...scopeFilter(scope, withWider) };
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
          items: yield* presentAll(
            db,
            call,
            yield* db.sorted(call, ending, { by: "expiresAt", descending: false }, limit),
          ),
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
      list.items = await withCurrentChecks(given, list.items);
    return found;
  },
});

export interface ScopesResult {
  /** The scopes that the handle sees and that have a memory, the largest first. */
  scopes: { scope: Scope; live: number; total: number }[];
}

export const scopes = defineOperation({
  input: z.strictObject({
    limit: z.int().min(1).max(10_000).default(1000).describe("The most scopes to give."),
  }),
  access: "anyone",
  async run({ limit }, call): Promise<ScopesResult> {
    const counts = await call.storage.read((db) => db.countByScope(call, limit));
    return { scopes: counts.map(({ scope, live, total }) => ({ scope: fromScopeKey(scope), live, total })) };
  },
});
