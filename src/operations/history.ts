import * as z from "zod";
import type { Memory, MemoryEvent } from "../model/memory.js";
import { toIso } from "../model/presentation.js";
import { sees } from "../model/scope.js";
import { withCurrentChecks } from "./checking/inspect.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { find } from "./reading/find.js";
import { presentAll } from "./reading/present.js";

export interface HistoryResult {
  /** Oldest first. */
  versions: Memory[];
  /** Oldest first. */
  events: MemoryEvent[];
}

export const history = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "anyone",
  async run({ id }, call): Promise<HistoryResult> {
    const found = await call.storage.read(function* (db) {
      const joined = yield* db.versions(yield* find(db, call, id));
      // A pointer set by hand may lead into another scope.
      const versions = joined.filter(({ scope }) => sees(call.scope, scope));
      const events = yield* db.events(versions);
      return {
        versions: yield* presentAll(db, call, versions),
        events: events.map((event) => ({ ...event, at: toIso(event.at) })),
      };
    });
    return { ...found, versions: await withCurrentChecks(call, found.versions) };
  },
});
