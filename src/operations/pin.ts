import * as z from "zod";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { findLive } from "./reading/find.js";
import { transactOnOne } from "./writing/ledger.js";

const input = z.strictObject({ id: field.id });

export const pin = defineOperation({
  input,
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne(call, function* (ledger) {
      const record = yield* findLive(ledger.db, call, id);
      const pinned = record.pinned
        ? record
        : yield* ledger.change(record, { pinned: true, vouched: true }, "pinned");
      return yield* ledger.answer("pinned", pinned);
    }),
});

export const unpin = defineOperation({
  input,
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne(call, function* (ledger) {
      const record = yield* ledger.find(id);
      const unpinned = record.pinned ? yield* ledger.change(record, { pinned: false }, "unpinned") : record;
      return yield* ledger.answer("unpinned", unpinned);
    }),
});
