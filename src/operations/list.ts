import * as z from "zod";
import type { Memory } from "../model/memory.js";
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
  }),
  access: "anyone",
  async run({ limit, cursor, ...filters }, call): Promise<ListResult> {
    const { view, filter } = await readFilters(filters, call);
    const before = cursor === undefined ? undefined : Number.parseInt(cursor, 36);
    await call.usage.flush();
    const page = await call.storage.read(function* (db) {
      const records = yield* db.select(view, filter, { limit: limit + 1, before });
      const last = records.length > limit ? records[limit - 1] : undefined;
      return {
        memories: yield* presentAll(db, view, records.slice(0, limit)),
        cursor: last?.seq.toString(36) ?? null,
      };
    });
    return { ...page, memories: await withCurrentChecks(call, page.memories, view) };
  },
});
