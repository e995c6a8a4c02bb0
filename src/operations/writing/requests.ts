import type { MemoryRecord, RequestedChange } from "../../model/record.js";
import type { Work } from "../../storage/work.js";
import type { Changed, Ledger } from "./ledger.js";

/** Leaves the memory as it is, and asks a person. What a person has refused is not asked again. */
export function* requestChange(
  ledger: Ledger,
  record: MemoryRecord,
  change: RequestedChange,
): Work<Changed<"pending" | "rejected">> {
  if (record.request?.rejected && record.request.verb === change.verb)
    return yield* ledger.answer("rejected", record);
  const request = { ...change, at: ledger.call.now, rejected: false };
  const reason = change.reason === null ? change.verb : `${change.verb}: ${change.reason}`;
  return yield* ledger.answer("pending", yield* ledger.change(record, { request }, "requested", reason));
}
