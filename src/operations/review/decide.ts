import * as z from "zod";
import { isLive, openRequest, statusOf } from "../../model/ageing.js";
import { dismissFailures, vouchFor, withFindings } from "../../model/attached-checks.js";
import { dismissChanges } from "../../model/citation.js";
import { takesOverPin, targetsOf } from "../../model/decision.js";
import { StilltrueError } from "../../model/errors.js";
import { endAsOf, endOfWorkingNote } from "../../model/expiry.js";
import { withoutOthersRequest } from "../../model/privacy.js";
import { LET_IN, type MemoryRecord, type Proposal, type Request } from "../../model/record.js";
import { type KnownReason, REVIEW_REASONS } from "../../model/review.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { screenFields } from "../../text/screen/fields.js";
import * as field from "../input/fields.js";
import { findLive, headOfChain, nothingWaits, presentHolder, rivalsOf } from "../lookup.js";
import { defineOperation } from "../operation.js";
import { withoutRedactedLines } from "../redacted.js";
import { type Changed, type Transaction, transactOnOne } from "../transaction.js";
import { findingsById } from "../verify/inspect.js";
import { applyConfirmation, type Effects, noEffects, succeed } from "../write/apply.js";
import { checkSuccessor } from "../write/forget.js";
import { planFor } from "../write/gather.js";

export type RestoreResult = Changed<"restored"> & Effects;

/** An expiry that has passed would undo the restore at once, so it gets its first span again. */
function renewedExpiry(record: MemoryRecord, now: number): number | null {
  const { expiresAt, confirmedAt, createdAt, tier } = record;
  if (record.endsByKind) return endAsOf(record, expiresAt !== null && expiresAt > now ? confirmedAt : now);
  if (expiresAt === null || expiresAt > now) return expiresAt;
  if (tier === "session") return endOfWorkingNote(now);
  const span = expiresAt - Math.min(confirmedAt, createdAt);
  return span > 0 ? now + span : null;
}

/** Makes a memory the one that is served, in place of whatever holds its key or heads its chain. */
function* applyRestore(tx: Transaction, record: MemoryRecord): Work<RestoreResult> {
  const { db, call } = tx;
  const head = yield* headOfChain(db, record);
  const corrects =
    head.id !== record.id && head.scope === record.scope && isLive(head, call.now) ? [head] : [];
  const revived = { ...record, expiresAt: renewedExpiry(record, call.now) };
  const succession = yield* planFor(tx, revived, { corrects });
  // A successor that a person wrote had the pin, unless they took it away.
  const keepsPin = record.pinned && (corrects.length === 0 || !head.vouched);
  const pinned = keepsPin || takesOverPin(record, succession);
  const restored = {
    ...LET_IN,
    supersededBy: null,
    retiredAt: null,
    changedByAgent: false,
    reviewedAt: call.now,
    pinned,
    expiresAt: renewedExpiry({ ...record, pinned }, call.now),
  };
  const effects = yield* succeed(
    tx,
    { id: record.id, reason: `${record.id} was restored` },
    succession,
    (depth) => tx.change(record, { ...restored, depth }, "restored"),
  );
  return { outcome: "restored", ...effects };
}

export type ApproveResult = Changed<"approved"> & Effects;

function overtaken(record: MemoryRecord, holder: MemoryRecord): StilltrueError {
  return new StilltrueError(
    "stale",
    `What ${record.id} would replace has changed since it was written: ${holder.id} is now in that place. Reject ${record.id}, or remember its fact again.`,
  );
}

export function* approveProposal(
  tx: Transaction,
  record: MemoryRecord,
  proposal: Proposal,
): Work<ApproveResult> {
  const { db, call } = tx;
  const named = (yield* mapInOrder(proposal.corrects, db.get)).filter((target) => target !== undefined);
  const corrects = named.filter(
    ({ state }) => state === "live" || state === "pending" || state === "expired",
  );
  // What it was found to deny, and what a judge ruled, is not weighed again.
  const rulings = new Map([
    ...Object.entries(proposal.rulings ?? {}).map(([id, relation]) => [id, relation ?? undefined] as const),
    ...proposal.targets.map((id) => [id, "denies"] as const),
  ]);
  const succession = yield* planFor(tx, record, { corrects, rulings });

  // A target that is simply gone stands in nobody's way. One that has another successor does.
  const heirs = yield* mapInOrder(yield* mapInOrder(proposal.targets, db.get), function* (target) {
    return target?.state === "superseded" ? yield* presentHolder(db, target, call.now) : undefined;
  });
  const newcomer = [...targetsOf(succession), ...heirs].findLast(
    (other) => other && !proposal.targets.includes(other.id),
  );
  if (newcomer) throw overtaken(record, newcomer);

  const approved = {
    ...LET_IN,
    confirmedAt: call.now,
    pinned: record.pinned || takesOverPin(record, succession),
  };
  const effects = yield* succeed(tx, { id: record.id, reason: proposal.reason }, succession, (depth) =>
    tx.change(record, { ...approved, checks: vouchFor(record.checks), depth }, "approved"),
  );
  // Others may have come while it waited.
  if (call.localJudge || call.llm) yield* db.setUnjudged(record.id, !record.verbatim);
  return { outcome: "approved", ...effects };
}

function* grantRequest(tx: Transaction, record: MemoryRecord, request: Request): Work<MemoryRecord> {
  if (request.verb === "confirm")
    return yield* applyConfirmation(tx, record, { ...request, at: tx.call.now });
  yield* checkSuccessor(tx, record, request.supersededBy);
  return yield* tx.retire(record, request.supersededBy, request.reason);
}

/** An agent's change waits on the memory that it retired, and a person may as well name the one that it wrote. */
function* decidedBy(tx: Transaction, id: string): Work<MemoryRecord> {
  const named = yield* tx.find(id);
  const { now } = tx.call;
  if (!isLive(named, now) || named.changedByAgent || openRequest(withoutOthersRequest(tx.call, named), now))
    return named;
  const [retired, another] = (yield* tx.db.versions(named)).filter(
    ({ changedByAgent, supersededBy }) => changedByAgent && supersededBy === named.id,
  );
  return retired && !another ? yield* tx.find(retired.id) : named;
}

export const approve = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne<ApproveResult>(call, function* (tx) {
      const record = yield* decidedBy(tx, id);
      if (statusOf(record, call.now) === "pending" && record.proposal) {
        return yield* approveProposal(tx, record, record.proposal);
      }
      const request = openRequest(withoutOthersRequest(call, record), call.now);
      if (!request && !record.changedByAgent) throw nothingWaits(record, call.now);
      const approved = request
        ? yield* grantRequest(tx, record, request)
        : yield* tx.change(record, { changedByAgent: false }, "approved", "the agent's change stands");
      return { ...(yield* tx.answer("approved", approved)), ...noEffects() };
    }),
});

/** Rejecting an agent's change restores the memory that it retired. */
export type RejectResult = Changed<"rejected"> | RestoreResult;

export const reject = defineOperation({
  input: z.strictObject({ id: field.id, reason: field.reason.optional().describe("Why, for its history.") }),
  access: "person",
  undoable: true,
  run({ id, reason }, call): Promise<RejectResult> {
    screenFields({ reason }, call);
    return transactOnOne<RejectResult>(call, function* (tx) {
      const record = yield* decidedBy(tx, id);
      const request = openRequest(withoutOthersRequest(call, record), call.now);
      if (record.state === "pending" || request) {
        const changes = request
          ? { request: { ...request, rejected: true } }
          : ({ state: "rejected" } as const);
        return yield* tx.answer("rejected", yield* tx.change(record, changes, "rejected", reason));
      }
      if (record.changedByAgent) return yield* applyRestore(tx, record);
      throw nothingWaits(record, call.now);
    });
  },
});

export const dismiss = defineOperation({
  input: z.strictObject({
    id: field.id,
    reasons: z
      .array(z.enum(REVIEW_REASONS))
      .min(1)
      .optional()
      .describe("Dismisses only these reasons, and its age. It stays in review for any other reason."),
  }),
  access: "person",
  undoable: true,
  async run({ id, reasons }, call) {
    const ends = (reason: KnownReason) => reasons?.includes(reason) ?? true;
    const findings = await findingsById(call, id);
    return transactOnOne(call, function* (tx) {
      const record = yield* tx.find(id);
      if (statusOf(record, call.now) === "pending") {
        throw new StilltrueError(
          "invalid",
          `Memory ${id} is pending, so it cannot be dismissed. Approve or reject it.`,
        );
      }
      for (const link of yield* tx.db.links(id)) if (ends(link.kind)) yield* tx.db.unlink(link);
      const endsRequest = ends("pending") && openRequest(withoutOthersRequest(call, record), call.now);
      const seen = withFindings(record, findings);
      const { citations } = yield* withoutRedactedLines(tx.db, {
        ...seen,
        citations: ends("evidence-changed") ? dismissChanges(seen.citations) : seen.citations,
      });
      const changes = {
        checks: ends("check-failed") ? dismissFailures(seen.checks) : seen.checks,
        citations,
        reviewedAt: call.now,
        changedByAgent: record.changedByAgent && !ends("agent-change"),
        recheck: ends("recheck") ? null : record.recheck,
        request: endsRequest ? null : record.request,
      };
      return yield* tx.answer("dismissed", yield* tx.change(record, changes, "dismissed"));
    });
  },
});

export const restore = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne(call, function* (tx) {
      const record = yield* tx.find(id);
      const status = statusOf(record, call.now);
      if (status === "pending") {
        throw new StilltrueError("invalid", `Memory ${id} is pending, not retired. Approve it instead.`);
      }
      const { overriddenBy } = yield* rivalsOf(tx.db, { scope: "all", now: call.now }, record);
      if (status === "live" && !overriddenBy) {
        throw new StilltrueError("invalid", `Memory ${id} is live already, so there is nothing to restore.`);
      }
      return yield* applyRestore(tx, record);
    }),
});

const input = z.strictObject({ id: field.id });

export const pin = defineOperation({
  input,
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne(call, function* (tx) {
      const record = yield* findLive(tx.db, call, id);
      const pinned = record.pinned
        ? record
        : yield* tx.change(record, { pinned: true, vouched: true }, "pinned");
      return yield* tx.answer("pinned", pinned);
    }),
});

export const unpin = defineOperation({
  input,
  access: "person",
  undoable: true,
  run: ({ id }, call) =>
    transactOnOne(call, function* (tx) {
      const record = yield* tx.find(id);
      const unpinned = record.pinned ? yield* tx.change(record, { pinned: false }, "unpinned") : record;
      return yield* tx.answer("unpinned", unpinned);
    }),
});
