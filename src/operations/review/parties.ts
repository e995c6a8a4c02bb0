import { fails, isInDoubt } from "../../model/attached-checks.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Party, Queued, Tenor } from "../../model/review.js";
import { PARTIES, partyFor } from "../../model/review.js";
import { fromScopeKey, mayDerive, projectOf } from "../../model/scope.js";
import { prescribes } from "../../text/prescription.js";
import type { Call } from "../operation.js";

/** A span of code, a path, a flag, or a name that no plain word looks like. */
const CODE_LIKE = /`[^`]|\w\/[\w.]+\.\w|\s--\w|[a-z]_[a-z]|\b[a-z]{2,}[A-Z][a-z]|\w\(\)/;

/** Undefined unless an agent in this project may settle it. With no root, what `verify` stored tells of the tree. */
function tenorOf({ root, scope: handle }: Call, { fact, scope, verbatim }: MemoryRecord): Tenor | undefined {
  const isOfProject =
    projectOf(fromScopeKey(scope)) !== undefined || (root !== undefined && mayDerive(root, scope));
  if (!isOfProject || verbatim || (root && handle !== "all" && !mayDerive(root, scope))) return undefined;
  return { prescribes: prescribes(fact), isAboutCode: CODE_LIKE.test(fact.slice(0, 4000)) };
}

/** The reasons of a queued memory that each party can settle. */
export function sharesOf(call: Call, { record, reasons }: Queued): Record<Party, Queued["reasons"]> {
  const tenor = tenorOf(call, record);
  const shareOf = (party: Party) =>
    reasons.filter((reason) => partyFor(reason, record, tenor, call.now) === party);
  return { agent: shareOf("agent"), person: shareOf("person") };
}

export interface QueueCounts {
  /** How many memories are in the review queue. */
  total: number;
  /** The `total` that `review({ for })` gives. An item may be for both, or only old and for neither. */
  byParty: Record<Party, number>;
}

export function countQueued(call: Call, counts: QueueCounts, batch: readonly Queued[]): void {
  counts.total += batch.length;
  for (const queued of batch) {
    const shares = sharesOf(call, queued);
    for (const party of PARTIES) if (shares[party].length > 0) counts.byParty[party]++;
  }
}

/** Whether the working tree can settle a doubt about this memory, which has been inspected. */
export function isForAgent(call: Call, record: MemoryRecord): boolean {
  if (!isInDoubt(record)) return false;
  const reason = record.checks.some(fails) ? "check-failed" : "evidence-changed";
  return partyFor(reason, record, tenorOf(call, record), call.now) === "agent";
}
