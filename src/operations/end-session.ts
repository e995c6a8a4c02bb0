import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import type { Memory } from "../model/memory.js";
import { toScopeKey } from "../model/scope.js";
import { endOf } from "../model/status.js";
import { mapInOrder } from "../storage/work.js";
import { defineOperation } from "./operation.js";
import { presentAll } from "./reading/present.js";
import { selectAll } from "./reading/scan.js";
import { transact } from "./writing/ledger.js";

export interface EndSessionResult {
  ended: Memory[];
}

export const endSession = defineOperation({
  input: z.strictObject({
    before: z
      .union(
        [z.date(), z.iso.datetime({ offset: true })],
        "must be a Date, or a time such as 2027-03-31T12:00:00Z",
      )
      .optional()
      .describe("Spares later notes, which another conversation may own."),
  }),
  access: "anyone",
  run({ before }, call): Promise<EndSessionResult> {
    if (call.scope === "all") {
      throw new StilltrueError(
        "invalid",
        'A handle on "all" has no session to end. Use the scope that wrote the notes.',
      );
    }
    const own = toScopeKey(call.scope);
    return transact(call, function* (ledger) {
      const notes = yield* selectAll(ledger.db, call, { status: "all", tier: "session" });
      const running = notes.filter(
        (note) =>
          note.scope === own &&
          (note.state === "live" || note.state === "pending") &&
          endOf(note) > call.now &&
          (!before || note.createdAt < new Date(before).getTime()),
      );
      const ended = yield* mapInOrder(running, (note) =>
        ledger.change(note, { expiresAt: call.now }, "ended"),
      );
      return { ended: yield* presentAll(ledger.db, call, ended) };
    });
  },
});
