import { isFields } from "../util/json.js";
import { type Check, isFileCheck, type MemoryCheck, type Verdict } from "./check.js";
import type { CitationState, Citations } from "./citation.js";
import { changesIn, identityOfCitation, stands } from "./citation.js";
import type { Warning } from "./memory.js";

export const MOST_CHECKS = 20;

/** A check as a memory keeps it. */
export interface AttachedCheck {
  check: Check;
  /** Read from the fact's own words. */
  derived: boolean;
  /** A person wrote it, or approved it with a pending memory. */
  vouched: boolean;
  /** A check on files that a token's holder gave. Its verdict would tell them what a file holds, so it waits to be allowed. */
  fromToken?: true | undefined;
  /** It came from a token, and a person has allowed it since. Revoking that has it wait again. */
  admitted?: true | undefined;
  /** The file in which it held last. */
  foundIn?: string | undefined;
  /** What `verify` found last. */
  verified?: Verdict | undefined;
  /** The evidence of a failure that a person has seen. */
  dismissed?: string | undefined;
  /** One keyed digest for each root in which a person has allowed it to run. */
  allowances?: string[] | undefined;
  /** What the present call found. Never stored, since it is true of one working tree only. */
  finding?: Finding | undefined;
}

export interface Finding {
  /** Absent when the check could not be run. */
  verdict?: Verdict | undefined;
  allowed?: boolean;
  /** Of a citation. */
  followed?: CitationState | undefined;
}

/** By the identity of each check and citation. */
export type Findings = ReadonlyMap<string, Finding>;

function withSortedKeys(_: string, value: unknown): unknown {
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Equal for checks that do exactly the same. */
export function identityOf(check: Check): string {
  return JSON.stringify(check, withSortedKeys);
}

/** What ties a memory to the things that it describes. */
export interface Grounds {
  checks: AttachedCheck[];
  citations: Citations;
}

export const hasGrounds = ({ checks, citations }: Grounds) => checks.length + (citations?.length ?? 0) > 0;

export function withFindings<Owner extends Grounds>(owner: Owner, findings: Findings | undefined): Owner {
  if (!findings || !hasGrounds(owner)) return owner;
  const checks = owner.checks.map((one) => ({ ...one, finding: findings.get(identityOf(one.check)) }));
  const citations = owner.citations?.map((one) => ({
    ...one,
    followed: findings.get(identityOfCitation(one))?.followed,
  }));
  return { ...owner, checks, citations: citations ?? null };
}

/** Something is proved false, or what it rested on has changed. */
export const isInDoubt = ({ checks, citations }: Grounds) =>
  checks.some(fails) || changesIn(citations).length > 0;

/** Something in the project bears it out, and nothing speaks against it. */
export function isBorneOut(grounds: Grounds): boolean {
  const holds = grounds.checks.some(({ finding }) => finding?.verdict?.result === "holds");
  return (holds || (grounds.citations ?? []).some(stands)) && !isInDoubt(grounds);
}

export function verdictOf({ check, finding, verified, fromToken }: AttachedCheck): Verdict {
  if (finding?.verdict) return finding.verdict;
  if (verified?.result === "fails") return verified;
  if (fromToken)
    return { result: "unknown", evidence: "not run: it came over HTTP, so a person must allow it first" };
  if (isFileCheck(check))
    return { result: "unknown", evidence: "its project's files are not available here" };
  if (!finding?.allowed) return { result: "unknown", evidence: "not run: a person must allow it first" };
  return verified ?? { result: "unknown", evidence: "not run yet: only verify runs it" };
}

/** A failure leaves the hint alone: it decides the wording, and new wording would undo a dismissal. */
export function hintAfter(one: AttachedCheck, verdict: Verdict | undefined): string | undefined {
  return (verdict?.result === "holds" ? verdict.foundIn : undefined) ?? one.foundIn;
}

export const fails = (one: AttachedCheck) => verdictOf(one).result === "fails";

export const needsAllowing = ({ check, fromToken, admitted }: AttachedCheck) =>
  fromToken || admitted || !isFileCheck(check);

export function toMemoryCheck(one: AttachedCheck): MemoryCheck {
  const { result, evidence } = verdictOf(one);
  const allowance = needsAllowing(one) && { allowed: one.admitted ?? one.finding?.allowed ?? false };
  return { ...one.check, derived: one.derived, result, evidence, ...allowance };
}

export function checkWarnings(checks: readonly AttachedCheck[]): Warning[] {
  const found = new Set(checks.filter(fails).map((one) => verdictOf(one).evidence));
  return [...found].map((evidence) => ({
    code: "check-failed",
    message: `No longer true: ${evidence}${/[.!?…]$/.test(evidence) ? "" : "."}`,
  }));
}

export function hasUnseenFailure(checks: readonly AttachedCheck[]): boolean {
  return checks.some((one) => fails(one) && verdictOf(one).evidence !== one.dismissed);
}

/** Takes the present failures out of review. Other evidence brings a check back. */
export function dismissFailures(checks: readonly AttachedCheck[]): AttachedCheck[] {
  return checks.map((one) => (fails(one) ? { ...one, dismissed: verdictOf(one).evidence } : one));
}

/** A person says that the fact is true, so a failing check that was only read from its words misread them. */
export function overruleFailures(checks: readonly AttachedCheck[]): AttachedCheck[] {
  return dismissFailures(checks.filter((one) => !(one.derived && fails(one))));
}

export function vouchFor(checks: readonly AttachedCheck[]): AttachedCheck[] {
  return checks.map((one) => ({ ...one, vouched: !one.derived }));
}

/** Each check once. When there are too many, derived ones give way first. */
export function mergeChecks(
  existing: readonly AttachedCheck[],
  added: readonly AttachedCheck[],
): AttachedCheck[] {
  const merged = new Map<string, AttachedCheck>();
  for (const one of [...existing, ...added]) {
    const identity = identityOf(one.check);
    const { derived, vouched, fromToken } = merged.get(identity) ?? one;
    merged.set(identity, {
      ...one,
      ...merged.get(identity),
      derived: derived && one.derived,
      vouched: vouched || one.vouched,
      ...((fromToken || one.fromToken) && { fromToken: fromToken && one.fromToken }),
    });
  }
  return [...merged.values()].sort((a, b) => Number(a.derived) - Number(b.derived)).slice(0, MOST_CHECKS);
}

export function haveSameExplicitChecks(a: readonly AttachedCheck[], b: readonly AttachedCheck[]): boolean {
  const explicit = (checks: readonly AttachedCheck[]) =>
    checks
      .flatMap(({ check, derived }) => (derived ? [] : [identityOf(check)]))
      .sort()
      .join("\n");
  return explicit(a) === explicit(b);
}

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
