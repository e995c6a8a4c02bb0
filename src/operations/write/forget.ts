import * as z from "zod";
import { isLive } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import { whyHoldChange } from "../../model/holding.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Work } from "../../storage/work.js";
import { screenFields } from "../../text/screen/fields.js";
import * as field from "../input/fields.js";
import { findLive, staleError } from "../lookup.js";
import { defineOperation } from "../operation.js";
import { type Changed, type Transaction, transactOnOne } from "../transaction.js";
import { requestChange } from "./confirm.js";

/** A successor must be live, so that no chain loops, and in the same scope, so that all who saw the old see the new. */
export function* checkSuccessor(
  { db, call }: Transaction,
  record: MemoryRecord,
  id: string | null,
): Work<void> {
  if (id === null) return;
  const successor = yield* findLive(db, call, id);
  if (successor.id === record.id || successor.scope !== record.scope) {
    throw new StilltrueError(
      "invalid",
      "supersededBy must be another memory in the same scope. Name one, or leave it out.",
    );
  }
}

/** `pending`: an agent's request waits for a person. `rejected`: a person has refused that request before. */
export type ForgetResult = Changed<"forgotten" | "superseded" | "pending" | "rejected">;

export const forget = defineOperation({
  input: z.strictObject({
    id: field.id,
    reason: field.reason.optional().describe("Why it is no longer true."),
    supersededBy: field.id.optional().describe("The id of a stored memory that replaces it."),
  }),
  access: "anyone",
  undoable: true,
  run({ id, reason = null, supersededBy = null }, call): Promise<ForgetResult> {
    screenFields({ reason }, call);
    return transactOnOne<ForgetResult>(call, function* (tx) {
      const record = yield* tx.find(id);
      const outcome = supersededBy === null ? "forgotten" : "superseded";
      if (record.state === outcome && record.supersededBy === supersededBy) {
        // A person who forgets what an agent forgot agrees with it.
        const agrees = record.changedByAgent && call.actor === "person";
        return yield* tx.answer(
          outcome,
          agrees ? yield* tx.change(record, { changedByAgent: false }, "approved", reason) : record,
        );
      }
      const isHeld =
        whyHoldChange(call, record.scope) !== undefined || (record.pinned && call.actor === "agent");
      const isOver = ["superseded", "forgotten", "rejected"].includes(record.state);
      if (isOver || (isHeld && !isLive(record, call.now))) throw yield* staleError(tx.db, record, call.now);
      yield* checkSuccessor(tx, record, supersededBy);
      if (isHeld) return yield* requestChange(tx, record, { verb: "forget", reason, supersededBy });
      return yield* tx.answer(outcome, yield* tx.retire(record, supersededBy, reason));
    });
  },
});
