import { type AttachedCheck, fails, hintAfter, verdictOf } from "./attached-checks.js";
import type { Verdict } from "./check.js";

/** One failure refutes a fact, and it holds only when every check does. */
export function overallResult(checks: readonly AttachedCheck[]): Verdict["result"] {
  if (checks.some(fails)) return "fails";
  return checks.every((one) => verdictOf(one).result === "holds") ? "holds" : "unknown";
}

/** That a file exists does not prove what was said of it, so only a check that a person stands behind confirms. */
export function confirmsFact(checks: readonly AttachedCheck[]): boolean {
  const trusted = checks.filter(({ vouched, finding }) => vouched || finding?.allowed);
  const allHold = trusted.every(({ finding }) => finding?.verdict?.result === "holds");
  return trusted.length > 0 && allHold && !checks.some(fails);
}

/** The checks as they are to be stored. One that could not be run keeps what it had. */
export function withVerdictsKept(checks: readonly AttachedCheck[]): AttachedCheck[] {
  return checks.map((one) => {
    if (!one.finding?.verdict) return one;
    const { result, evidence } = one.finding.verdict;
    const foundIn = hintAfter(one, one.finding.verdict);
    const dismissed = result === "holds" ? undefined : one.dismissed;
    return { ...one, foundIn, dismissed, verified: { result, evidence } };
  });
}

/** The evidence of all that failed at the last `verify`, as one line. */
export function storedFailures(checks: readonly AttachedCheck[]): string {
  return checks
    .flatMap(({ verified }) => (verified?.result === "fails" ? [verified.evidence] : []))
    .join("; ");
}
