import * as z from "zod";
import { isLive, statusOf } from "../../model/ageing.js";
import {
  type AttachedCheck,
  fails,
  hasGrounds,
  isInDoubt,
  mergeChecks,
} from "../../model/attached-checks.js";
import { namesIn } from "../../model/check.js";
import { givenIn } from "../../model/fields.js";
import { speaksForPerson } from "../../model/holding.js";
import type { Actor, Notice } from "../../model/memory.js";
import type { MemoryRecord, NewRecord } from "../../model/record.js";
import { fromScopeKey } from "../../model/scope.js";
import { mapInOrder } from "../../storage/work.js";
import { literal } from "../../text/patterns.js";
import { isRespelling, wordingOf } from "../../text/wording.js";
import * as field from "../input/fields.js";
import { writeInput } from "../input/write.js";
import { find, staleError } from "../lookup.js";
import type { Call } from "../operation.js";
import { defineOperation } from "../operation.js";
import { transactOnOne } from "../transaction.js";
import { inspecting, inspectorFor } from "../verify/inspect.js";
import { attestWrite, withAttestation } from "./attest.js";
import type { WriteResult } from "./commit.js";
import { commit } from "./commit.js";
import type { Draft } from "./draft.js";
import { draftInTurns } from "./draft.js";
import { prepare } from "./prepare.js";

function mentions(fact: string, name: string): boolean {
  return new RegExp(
    `(?<![\\p{L}\\p{N}])v?${literal(name)}(?![\\p{L}\\p{N}])`,
    name.includes("/") ? "u" : "iu",
  ).test(fact);
}

/** A check that fails stays only with words that still name what it looks for, since those are still false. */
function fits(one: AttachedCheck, before: string, after: string): boolean {
  const named = namesIn(one.check).filter((name) => mentions(before, name));
  return named.every((name) => mentions(after, name)) && (named.length > 0 || !fails(one));
}

/** The given checks that a correction keeps, and a notice for each other. `old` has what its checks find now. */
function carriedChecks(
  old: NewRecord,
  fact: string,
  actor: Actor,
): { checks: AttachedCheck[]; notices: Notice[] } {
  const given = old.checks.filter(({ derived }) => !derived);
  const kept = given.filter((one) => fits(one, old.fact, fact));
  return {
    // A person's trust in a check was for their own words.
    checks: kept.map(({ finding: _ofThisCall, ...one }) =>
      actor === "person" ? one : { ...one, vouched: false, allowances: undefined },
    ),
    notices: given
      .filter((one) => !kept.includes(one))
      .map(({ check }) => ({
        code: "check-dropped",
        message: `The check ${JSON.stringify(check)} does not fit the new fact, so it was not carried over. Give the correction its own checks.`,
      })),
  };
}

const { trigger } = writeInput.shape;

const correctInput = writeInput.omit({ scope: true, tier: true }).extend({
  id: field.id,
  kind: field.kind.optional().describe("By default that of the memory that it corrects."),
  trigger: trigger.default("correction"),
  quote: field.quote.optional(),
  flagIfFalse: z
    .boolean()
    .optional()
    .describe(
      "If the project's files contradict the new fact, it gets a failing check and not only a notice.",
    ),
});

type Correction = Omit<z.output<typeof correctInput>, "id">;

/** Whether an agent's correction is the very one that `repair` would make, and changes nothing else. */
async function isNarrow(call: Call, old: MemoryRecord, given: Correction): Promise<boolean> {
  const {
    fact,
    source: _source,
    origin: _origin,
    trigger: _trigger,
    reason: _reason,
    citations: _citations,
    quote: _quote,
    ...rest
  } = given;
  if (
    call.actor === "person" ||
    !call.root ||
    !isInDoubt(old) ||
    Object.values(rest).some((value) => value !== undefined)
  )
    return false;
  const { Adviser } = await import("../repair/advise.js");
  const { narrow, suggestion } = await new Adviser(call, await inspectorFor(call)).adviseOn(old);
  return (
    narrow === true &&
    suggestion !== undefined &&
    wordingOf(suggestion.fact) === wordingOf(fact) &&
    !isRespelling(suggestion.fact, fact)
  );
}

/** The store has verified the one word that is new, so the fact keeps its standing. */
function asMended(draft: Draft, { origin, actor, vouched, confidence }: MemoryRecord): Draft {
  return { ...draft, isNarrow: true, record: { ...draft.record, origin, actor, vouched, confidence } };
}

async function flagDenied(call: Call, old: MemoryRecord, { record, notices }: Draft): Promise<void> {
  const { deniedClaims } = await import("../repair/evidence.js");
  for (const { one, evidence, isTold } of deniedClaims(await inspectorFor(call), old, record.fact)) {
    record.checks = mergeChecks(record.checks, [one]);
    if (!isTold) notices.push({ code: "claim-false", message: `It looks false already: ${evidence}` });
  }
}

/** `old` has been inspected. With `call.mends`, the correction is known to be narrow. */
export async function applyCorrection(
  unattested: Call,
  old: MemoryRecord,
  { quote, flagIfFalse, ...given }: Correction,
): Promise<WriteResult> {
  const input = {
    ...givenIn(old),
    ...given,
    kind: given.kind ?? old.kind,
    scope: fromScopeKey(old.scope),
    tier: old.tier,
  };
  const carried = given.checks
    ? { checks: [], notices: [] }
    : carriedChecks(old, given.fact, unattested.actor);
  const { failing = [], citations = [] } = hasGrounds(old)
    ? (await import("../repair/evidence.js")).groundsForCorrecting(
        unattested,
        await inspectorFor(unattested),
        old,
        given,
      )
    : {};
  const {
    call,
    draft: worded,
    attestation,
  } = await attestWrite(
    unattested,
    quote,
    (as) => draftInTurns(input, as, { checks: carried.checks, citations, corrected: old }),
    old,
  );
  worded.record.checks = mergeChecks(worded.record.checks, failing);
  const draft = await prepare(call, call.mends === old.id ? asMended(worded, old) : worded);
  draft.notices.push(...carried.notices);
  if (flagIfFalse && call.root) await flagDenied(call, old, draft);

  const written = await transactOnOne(call, function* (tx) {
    const target = yield* tx.find(old.id);
    const isProposal = target.state === "pending";
    const wasPinnedSince = draft.isNarrow && target.pinned;
    if (wasPinnedSince || (!isProposal && !["live", "expired"].includes(statusOf(target, call.now)))) {
      throw yield* staleError(tx.db, target, call.now);
    }
    // Mending a proposal also does what it proposed, as far as that is still to do.
    const proposed = yield* mapInOrder(isProposal ? (target.proposal?.corrects ?? []) : [], tx.db.get);
    const corrects = [
      target,
      ...proposed.flatMap((record) => (record && isLive(record, call.now) ? [record] : [])),
    ];
    const holdBecause =
      isProposal && !speaksForPerson(call) ? "it rewords a memory that is itself pending" : undefined;
    return yield* commit(tx, { ...draft, holdBecause }, corrects);
  });
  return withAttestation(attestation, written);
}

export const correct = defineOperation({
  input: correctInput,
  access: "anyone",
  undoable: true,
  async run({ id, ...given }, call) {
    // What a correction inherits never changes, so it can be read before the store is locked.
    const stored = await call.storage.read((db) => find(db, call, id));
    const old = (await inspecting(call, [stored]))(stored);
    const mends = isLive(old, call.now) && (await isNarrow(call, old, given)) ? id : undefined;
    return applyCorrection({ ...call, mends }, old, given);
  },
});
