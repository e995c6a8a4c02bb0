import type { MemoryRecord } from "../../model/record.js";
import { byUrgency, type ReviewReason } from "../../model/review.js";
import { isWiderThanOwn } from "../../model/scope.js";
import type { Reader, View } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { queueEntry } from "./queue.js";

/** A "yes" or a "no" settles these. The others need an operator's eye. */
const ANSWERABLE: readonly ReviewReason[] = ["conflict", "recheck", "low-confidence", "unconfirmed"];
const LONGEST_FACT = 300;

/** The ids of those that the user could be asked about, most urgent first. One user cannot speak for a wider scope. */
export function* worthAsking(
  db: Reader,
  view: View,
  records: readonly MemoryRecord[],
  asOf: number,
): Work<string[]> {
  const own = records.filter(
    ({ scope, fact, tier, verbatim }) =>
      tier === "durable" && !verbatim && fact.length <= LONGEST_FACT && !isWiderThanOwn(view.scope, scope),
  );
  const queued = yield* mapInOrder(own, (record) => queueEntry(db, record, asOf));
  return queued
    .map((entry) => ({ ...entry, reasons: entry.reasons.filter((reason) => ANSWERABLE.includes(reason)) }))
    .filter(({ reasons }) => reasons.length > 0)
    .sort(byUrgency)
    .map(({ record }) => record.id);
}
