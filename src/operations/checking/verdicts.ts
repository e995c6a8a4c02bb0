import { type Findings, identityOf, withFindings } from "../../model/attached-checks.js";
import type { Verdict } from "../../model/check.js";
import type { Memory } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { isLive } from "../../model/status.js";
import { confirmsFact, overallResult, storedFailures, withVerdictsKept } from "../../model/verification.js";
import type { Work } from "../../storage/work.js";
import { present } from "../reading/present.js";
import type { Ledger } from "../writing/ledger.js";

export interface Examined {
  /** As it stood before its checks ran. */
  record: MemoryRecord;
  findings: Findings;
}

export interface VerifiedMemory {
  memory: Memory;
  /** `fails` if any check fails, and `holds` if all hold. */
  result: Verdict["result"];
  /** Its clock was restarted. */
  confirmed: boolean;
}

/** Without those of checks that a person withdrew while they ran. */
function stillValid(findings: Findings, { checks }: MemoryRecord): Findings {
  const withdrawn = checks.flatMap(({ check, allowances }) => (allowances ? [] : [identityOf(check)]));
  return new Map(
    [...findings].filter(([identity, { allowed }]) => !(allowed && withdrawn.includes(identity))),
  );
}

/** Stores what `verify` found. Gives nothing for a memory that was retired or reworded meanwhile. */
export function* recordVerdicts(
  ledger: Ledger,
  { record, findings }: Examined,
): Work<VerifiedMemory | undefined> {
  const { db, call } = ledger;
  const stored = yield* db.get(record.id);
  if (!stored || !isLive(stored, call.now) || stored.fact !== record.fact || stored.checks.length === 0)
    return undefined;

  const checks = withVerdictsKept(withFindings(stored, stillValid(findings, stored)).checks);
  const failures = storedFailures(checks);
  const confirmed = confirmsFact(checks);
  let after = { ...stored, checks };
  if (confirmed) {
    const confirmedAt = Math.max(stored.confirmedAt, call.now);
    after = yield* ledger.change(
      stored,
      { checks, confirmedAt, recheck: null },
      "confirmed",
      "its checks hold",
    );
  } else if (failures !== storedFailures(stored.checks)) {
    yield* ledger.change(stored, { checks }, failures ? "check-failed" : "check-cleared", failures || null);
  } else {
    yield* db.saveChecks(after);
  }
  return { memory: yield* present(db, call, after), result: overallResult(checks), confirmed };
}
