import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import { statusOf } from "../model/status.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { rivalsOf } from "./reading/present.js";
import { transactOnOne } from "./writing/ledger.js";
import { applyRestore } from "./writing/restoring.js";

export const restore = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne(call, function* (ledger) {
      const record = yield* ledger.find(id);
      const status = statusOf(record, call.now);
      if (status === "pending") {
        throw new StilltrueError("invalid", `Memory ${id} is pending, not retired. Approve it instead.`);
      }
      const { overriddenBy } = yield* rivalsOf(ledger.db, { scope: "all", now: call.now }, record);
      if (status === "live" && !overriddenBy) {
        throw new StilltrueError("invalid", `Memory ${id} is live already, so there is nothing to restore.`);
      }
      return yield* applyRestore(ledger, record);
    }),
});
