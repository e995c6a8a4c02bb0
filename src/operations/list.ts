import * as z from "zod";
import { DAY } from "../model/durations.js";
import type { Memory } from "../model/memory.js";
import type { MemoryRecord } from "../model/record.js";
import { isLive } from "../model/status.js";
import { withCurrentChecks } from "./checking/inspect.js";
import { defineOperation } from "./operation.js";
import { filterInput, readFilters } from "./reading/filters.js";
import { presentAll } from "./reading/present.js";

export interface ListResult {
  /** Newest first. */
  memories: Memory[];
  /** Gives the next page. Null on the last. */
  cursor: string | null;
}

export const list = defineOperation({
  input: filterInput.extend({
    limit: z.int().min(1).max(10_000).default(100),
    cursor: z
      .string()
      .regex(/^[0-9a-z]{1,10}$/, "is not one that list gave: pass it on unchanged")
      .optional(),
    markUsed: z.boolean().default(false).describe("Counts what it gives as used, as recall does."),
  }),
  access: "anyone",
  async run({ limit, cursor, markUsed, ...filters }, call): Promise<ListResult> {
    const { view, filter } = await readFilters(filters, call);
    const before = cursor === undefined ? undefined : Number.parseInt(cursor, 36);
    await call.usage.flush();
    const page = await call.storage.read(function* (db) {
      const records = yield* db.select(view, filter, { limit: limit + 1, before });
      const last = records.length > limit ? records[limit - 1] : undefined;
      const given = records.slice(0, limit);
      // Once a day is enough, and spares each next list a write.
      const isDue = (record: MemoryRecord) =>
        isLive(record, view.now) && (record.lastUsedAt ?? 0) <= view.now - DAY;
      if (markUsed && !view.past) call.usage.record(given.filter(isDue), call.now);
      return {
        memories: yield* presentAll(db, view, given),
        cursor: last?.seq.toString(36) ?? null,
      };
    });
    return { ...page, memories: await withCurrentChecks(call, page.memories, view) };
  },
});
