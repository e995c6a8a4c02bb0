import * as z from "zod";
import type { Memory } from "../model/memory.js";
import { isLive } from "../model/status.js";
import { mapInOrder } from "../storage/work.js";
import { withCurrentChecks } from "./checking/inspect.js";
import { isFencedOff } from "./fence.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { presentAll } from "./reading/present.js";
import { selectAll } from "./reading/scan.js";
import { transact } from "./writing/ledger.js";

export interface SignalResult {
  /** Now in review. */
  memories: Memory[];
}

export const signal = defineOperation({
  input: z.strictObject({ event: field.label.describe("An event that memories name in recheckOn.") }),
  access: "anyone",
  async run({ event }, call): Promise<SignalResult> {
    const memories = await transact(call, function* (ledger) {
      // Also those that an override hides for now, since they will be served again.
      const naming = yield* selectAll(ledger.db, call, { status: "all", recheckOn: event });
      const flagged = yield* mapInOrder(
        naming.filter((record) => isLive(record, call.now) && !isFencedOff(call, record.scope)),
        (record) => ledger.change(record, { recheck: event }, "signalled", event),
      );
      return yield* presentAll(ledger.db, call, flagged);
    });
    return { memories: await withCurrentChecks(call, memories) };
  },
});
