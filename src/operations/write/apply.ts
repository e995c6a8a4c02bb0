import { USER_CONFIDENCE } from "../../model/ageing.js";
import {
  type AttachedCheck,
  type Findings,
  fails,
  mergeChecks,
  overruleFailures,
  withFindings,
} from "../../model/attached-checks.js";
import type { AttachedCitation, Citation, Citations } from "../../model/citation.js";
import { changeOf, identityOfCitation, MOST_CITATIONS, mergeCitations } from "../../model/citation.js";
import type { Decision, Succession } from "../../model/decision.js";
import { endAsOf, endOfWorkingNote } from "../../model/expiry.js";
import { speaksForPerson } from "../../model/holding.js";
import type { Memory } from "../../model/memory.js";
import { toMemory } from "../../model/presentation.js";
import type { MemoryRecord, Standing } from "../../model/record.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { presentAll, rivalsOf } from "../lookup.js";
import { withoutRedactedLines } from "../redacted.js";
import { type Transaction, unusedId } from "../transaction.js";
import type { Draft } from "./draft.js";

interface Confirmation {
  at: number;
  reason: string | null;
  /** Left out, the expiry stays as it is. */
  expiresAt?: number | null | undefined;
  /** What its checks find now. A person's confirmation overrules those failures. */
  findings?: Findings | undefined;
  /** Checks that come with a person's repeat. */
  addedChecks?: readonly AttachedCheck[];
  /** The added checks take the place of all that fail. */
  replacesFailing?: boolean;
  /** The lines that bear it out now. */
  addedCitations?: Citations;
  /** The changed citations that an agent's lines make up for. A person's word settles all. */
  settled?: readonly Citation[];
}

/** A conflict passes to its other side, which is now the doubtful one. Once both are confirmed it is over. */
function* settleLinks({ db }: Transaction, id: string): Work<void> {
  for (const link of yield* db.links(id)) {
    if (link.queuedId !== id) yield* db.link({ ...link, otherConfirmed: true });
    else if (link.kind === "duplicate" || link.otherConfirmed) yield* db.unlink(link);
    else yield* db.link({ ...link, queuedId: link.otherId, otherId: id, otherConfirmed: true });
  }
}

function expiryAfter(record: MemoryRecord, { at, expiresAt }: Confirmation): number | null {
  if (expiresAt === undefined) return record.expiresAt;
  return record.tier === "session"
    ? Math.min(expiresAt ?? Number.POSITIVE_INFINITY, endOfWorkingNote(at))
    : expiresAt;
}

function* citationsAfter(
  { db, call }: Transaction,
  record: MemoryRecord,
  { addedCitations = null, settled = [] }: Confirmation,
): Work<Citations> {
  if (record.citations === null && addedCitations === null) return null;
  const isSettled = (one: AttachedCitation) =>
    changeOf(one) !== undefined &&
    (call.actor === "person" ||
      settled.some((other) => identityOfCitation(other) === identityOfCitation(one)));
  const kept = record.citations?.filter((one) => !isSettled(one)) ?? [];
  // A doubt must not be crowded out by new citations.
  const doubts = kept.filter(changeOf);
  const others = mergeCitations(
    addedCitations?.filter(({ derived }) => !derived) ?? [],
    kept.filter((one) => !changeOf(one)),
    addedCitations,
  );
  const citations = [...doubts, ...others].slice(0, MOST_CITATIONS);
  return (yield* withoutRedactedLines(db, { ...record, citations })).citations;
}

export function* applyConfirmation(
  tx: Transaction,
  record: MemoryRecord,
  confirmation: Confirmation,
): Work<MemoryRecord> {
  const changes: Partial<Standing> = {
    confirmedAt: Math.max(record.confirmedAt, confirmation.at),
    expiresAt: expiryAfter(record, confirmation),
    endsByKind: record.endsByKind && confirmation.expiresAt === undefined,
    recheck: null,
  };
  if (speaksForPerson(tx.call)) {
    const confidence = Math.max(record.confidence, USER_CONFIDENCE);
    const request = record.request?.rejected ? record.request : null;
    Object.assign(changes, { confidence, request, vouched: true, changedByAgent: false });
    yield* settleLinks(tx, record.id);
  }
  // Attested words say nothing of checks, which the person has not seen.
  if (tx.call.actor === "person") {
    const { checks } = withFindings(record, confirmation.findings);
    const kept = confirmation.replacesFailing
      ? checks.filter((one) => !fails(one))
      : overruleFailures(checks);
    changes.checks = mergeChecks(kept, confirmation.addedChecks ?? []);
  }
  changes.citations = yield* citationsAfter(tx, withFindings(record, confirmation.findings), confirmation);
  // A check that was just added lifts a version's end, also where the clock has not moved.
  changes.expiresAt = endAsOf({ ...record, ...changes }, confirmation.at);
  return yield* tx.change(record, changes, "confirmed", confirmation.reason);
}

function* confirmRepeat(
  tx: Transaction,
  { record, expiry, findings }: Draft,
  existing: MemoryRecord,
): Work<MemoryRecord> {
  const stated =
    // A quote attests the fact's words, and not an expiry that an agent adds to them.
    (expiry.rule === "words" || (expiry.rule === "given" && record.actor === "person")) &&
    record.tier === existing.tier &&
    record.confirmedAt >= existing.confirmedAt;
  const confirmation = {
    at: record.confirmedAt,
    reason: "repeated",
    expiresAt: stated ? record.expiresAt : undefined,
    findings,
    addedChecks: record.checks,
    addedCitations: record.actor === "person" ? record.citations : null,
  };
  const confirmed = yield* applyConfirmation(tx, existing, confirmation);
  return record.pinned && !existing.pinned
    ? yield* tx.change(confirmed, { pinned: true }, "pinned")
    : confirmed;
}

/** What became of other memories when one went live. */
export interface Effects {
  /** The memories that it replaced, which are now superseded. */
  replaced: Memory[];
  /** The memories on its key that it hides until it expires. They stay live, and are recalled again afterwards. */
  overrides: Memory[];
  /** The memories that are in conflict with it. Both sides stay live. */
  conflicts: Memory[];
}

export function noEffects(): Effects {
  return { replaced: [], overrides: [], conflicts: [] };
}

/** Carries out a plan. `goLive` runs once the key is free, since the database admits one holder. */
export function* succeed(
  tx: Transaction,
  { id, reason, isNew = false }: { id: string; reason: string | null; isNew?: boolean },
  succession: Succession,
  goLive: (depth: number) => Work<MemoryRecord>,
): Work<{ memory: Memory } & Effects> {
  const { db, call } = tx;
  for (const record of succession.releases) yield* tx.change(record, { state: "expired" }, "expired");
  const replaced = yield* mapInOrder(succession.replaces, ({ record, why }) =>
    tx.retire(record, id, reason ?? why),
  );
  const covered = yield* mapInOrder(succession.covers, (record) => {
    const changedByAgent = record.changedByAgent || tx.overrules(record);
    return tx.change(record, { changedByAgent }, "overridden", reason);
  });
  const live = yield* goLive(succession.depth);
  for (const other of succession.conflicts) {
    yield* db.link({ kind: "conflict", queuedId: id, otherId: other.id, otherConfirmed: false });
  }
  for (const other of succession.resembles.slice(0, 1)) {
    yield* db.link({ kind: "duplicate", queuedId: id, otherId: other.id, otherConfirmed: false });
  }
  // A new memory with no key has only the links that were just made.
  const isAlone = isNew && live.key === null && succession.conflicts.length === 0;
  const rivals = isAlone ? { conflicts: [] } : yield* rivalsOf(db, call, live);
  const inOtherScopes = rivals.conflicts.filter(({ scope }) => scope !== live.scope);
  return {
    memory: toMemory(live, rivals, call.now),
    replaced: yield* presentAll(db, call, replaced),
    overrides: yield* presentAll(db, call, covered),
    conflicts: yield* presentAll(db, call, [...succession.conflicts, ...inOtherScopes]),
  };
}

export interface Applied extends Effects {
  /** `duplicate`: the same words were stored already. `outdated`: it was said before a memory that it would replace, and is kept only as history. */
  outcome: "stored" | "duplicate" | "pending" | "outdated";
  /** The new memory, or for a duplicate the one that was stored already. */
  memory: Memory;
}

/** Writes what was decided. */
export function* apply(tx: Transaction, draft: Draft, decision: Decision): Work<Applied> {
  const { reason } = draft;
  const entry = { ...draft.entry, vector: draft.vector };
  function* alone(outcome: Applied["outcome"], record: MemoryRecord) {
    return { ...(yield* tx.answer(outcome, record)), ...noEffects() };
  }

  switch (decision.action) {
    case "refuse":
      throw decision.error;
    case "keep":
      return yield* alone("duplicate", decision.existing);
    case "confirm":
      return yield* alone("duplicate", yield* confirmRepeat(tx, draft, decision.existing));
    case "approve": {
      const { existing, changes, succession } = decision;
      const goLive = (depth: number) =>
        tx.change(existing, { ...changes, depth }, "approved", "a person said the same");
      return {
        outcome: "duplicate",
        ...(yield* succeed(tx, { id: existing.id, reason }, succession, goLive)),
      };
    }
    case "hold":
    case "outdate": {
      const isHeld = decision.action === "hold";
      const record = { ...decision.record, id: yield* unusedId(tx.db) };
      const stored = yield* tx.db.insert(record, entry, tx.event(isHeld ? "held" : "outdated", decision.why));
      return yield* alone(isHeld ? "pending" : "outdated", stored);
    }
    case "store": {
      const id = yield* unusedId(tx.db);
      const goLive = (depth: number) =>
        tx.db.insert({ ...decision.record, id, depth }, entry, tx.event("stored"));
      return {
        outcome: "stored",
        ...(yield* succeed(tx, { id, reason, isNew: true }, decision.succession, goLive)),
      };
    }
  }
}
