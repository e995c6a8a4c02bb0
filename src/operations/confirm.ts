import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import { whyHoldChange } from "../model/holding.js";
import type { MemoryRecord } from "../model/record.js";
import { isWiderThanOwn } from "../model/scope.js";
import { parseExpiry } from "../model/time/expiry.js";
import { screenFields } from "../screen/fields.js";
import { findingsById } from "./checking/inspect.js";
import * as field from "./input/fields.js";
import { writeInput } from "./input/write.js";
import { type Call, defineOperation, timeZoneOf } from "./operation.js";
import { findLive } from "./reading/find.js";
import { applyConfirmation } from "./writing/confirming.js";
import { type Changed, transactOnOne } from "./writing/ledger.js";
import { requestChange } from "./writing/requests.js";

export type ConfirmResult = Changed<"confirmed" | "pending" | "rejected">;

function mustWait(call: Call, record: MemoryRecord, expiresAt: number | null | undefined): boolean {
  if (call.actor === "person") return false;
  if (expiresAt === undefined) return isWiderThanOwn(call.scope, record.scope);
  // An early expiry would retire a person's memory with no undo in review.
  const shortens = expiresAt !== null && expiresAt < (record.expiresAt ?? Number.POSITIVE_INFINITY);
  return whyHoldChange(call, record.scope) !== undefined || (shortens && record.vouched);
}

export const confirm = defineOperation({
  input: z.strictObject({
    id: field.id,
    evidence: field.reason.optional().describe("What was done with the fact, and that it worked."),
    expires: writeInput.shape.expires,
  }),
  access: "anyone",
  async run({ id, evidence, expires }, call): Promise<ConfirmResult> {
    if (call.actor === "agent" && evidence === undefined) {
      throw new StilltrueError(
        "invalid",
        "evidence is required of an agent. Say how you acted on the fact, and that it worked.",
      );
    }
    screenFields({ evidence }, call);
    const reason = evidence ?? null;
    const expiresAt = expires === undefined ? undefined : parseExpiry(expires, call.now, timeZoneOf(call));
    const findings = await findingsById(call, id);
    return transactOnOne<ConfirmResult>(call, function* (ledger) {
      const record = yield* findLive(ledger.db, call, id);
      if (mustWait(call, record, expiresAt)) {
        return yield* requestChange(ledger, record, { verb: "confirm", reason, expiresAt });
      }
      return yield* ledger.answer(
        "confirmed",
        yield* applyConfirmation(ledger, record, { at: call.now, reason, expiresAt, findings }),
      );
    });
  },
});
