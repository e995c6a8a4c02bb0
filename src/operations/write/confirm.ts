import * as z from "zod";
import { hintAfter, withFindings } from "../../model/attached-checks.js";
import type { AttachedCitation } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import { wordsIn } from "../../model/fields.js";
import { isPersons, speaksForPerson, whyHoldChange } from "../../model/holding.js";
import type { Memory, Notice } from "../../model/memory.js";
import { authorOf } from "../../model/privacy.js";
import type { MemoryRecord, RequestedChange } from "../../model/record.js";
import { isWiderThanOwn } from "../../model/scope.js";
import type { Work } from "../../storage/work.js";
import { parseExpiry } from "../../text/dates/parse.js";
import { screenFields } from "../../text/screen/fields.js";
import { checksInput, citationsInput } from "../input/checks.js";
import * as field from "../input/fields.js";
import { type WriteInput, writeInput } from "../input/write.js";
import { findLive } from "../lookup.js";
import { type Call, defineOperation, requirePerson, timeZoneOf } from "../operation.js";
import { type Changed, type Transaction, transactOnOne } from "../transaction.js";
import { findingsById, inspectorFor } from "../verify/inspect.js";
import { applyConfirmation } from "./apply.js";
import { attestConfirmation, withAttestation } from "./attest.js";
import { givenChecks, givenCitations, readsLikeCommand } from "./draft.js";
import { NOT_CITED, waitingOf } from "./prepare.js";

/** Leaves the memory as it is, and asks a person. What a person has refused is not asked again. */
export function* requestChange(
  tx: Transaction,
  record: MemoryRecord,
  change: RequestedChange,
): Work<Changed<"pending" | "rejected">> {
  const { scope, now } = tx.call;
  if (record.request?.rejected && record.request.verb === change.verb)
    return yield* tx.answer("rejected", record);
  const author = isWiderThanOwn(scope, record.scope) ? authorOf(scope, record.scope) : undefined;
  const request = { ...change, at: now, rejected: false, author };
  // History outlives the author, so it gets no words from a narrower scope.
  const reason = change.reason === null || author ? change.verb : `${change.verb}: ${change.reason}`;
  return yield* tx.answer("pending", yield* tx.change(record, { request }, "requested", reason));
}

/** `pending`: an agent's request waits for a person. `rejected`: a person has refused that request before. */
export type ConfirmResult = Changed<"confirmed" | "pending" | "rejected"> & {
  /** Given with a `quote`: whether it made this count as the person's own word. */
  attested?: boolean;
  /** `doubt-stands` if an agent's confirmation left a warning, and `unwatched` if no cited lines are left. */
  notices: Notice[];
};

function mustWait(call: Call, record: MemoryRecord, expiresAt: number | null | undefined): boolean {
  if (call.actor === "person") return false;
  if (expiresAt === undefined) return isWiderThanOwn(call.scope, record.scope);
  const [end, stated] = [expiresAt ?? Number.POSITIVE_INFINITY, record.expiresAt ?? Number.POSITIVE_INFINITY];
  // An earlier end would retire a person's memory with no undo in review, and an override's later one hide another.
  const takesOut = end < stated ? isPersons(record) : end > stated && record.depth > 0;
  // A quote attests the fact, and not a new expiry.
  return takesOut || whyHoldChange({ ...call, attested: false }, record.scope) !== undefined;
}

const UNWATCHED: Notice = {
  code: "unwatched",
  message:
    "No lines were found that support it now, so a later change will not be noticed. To have it watched, confirm it with citations.",
};

/** Tells an agent that its confirmation has not cleared a warning. */
function whatStands({ warnings }: Memory, lacked: readonly string[] = []): Notice[] {
  const has = (code: string) => warnings.some((warning) => warning.code === code);
  const message = has("check-failed")
    ? "A check still proves it false, and no confirmation by an agent clears that. Correct the fact, or tell the user."
    : `The warning that its cited lines changed is still there. To clear it, cite committed code or configuration, not comments, with ${lacked.map((one) => JSON.stringify(one)).join(" and ") || "the fact's own words"}. If there is none, correct the fact.`;
  return has("check-failed") || has("evidence-changed") ? [{ code: "doubt-stands", message }] : [];
}

/** All that a confirmation needs to know of the files, before the store is locked. */
async function lookAtFiles(call: Call, id: string, given: AttachedCitation[]) {
  if (readsLikeCommand({ citations: given }))
    throw new StilltrueError("invalid", "citations: a line reads like a command to the model. Cite others.");
  const findings = await findingsById(call, id);
  if (!call.root && given.length === 0) return { notices: [], lacked: [] };
  const record = withFindings(await call.storage.read((db) => findLive(db, call, id)), findings);
  const { evidenceForConfirming } = await import("../repair/evidence.js");
  const evidence = evidenceForConfirming(call, await inspectorFor(call), record, given);
  const waiting = waitingOf(given, record.scope);
  if (evidence) {
    const { isUnwatched, ...brought } = evidence;
    return { findings, ...brought, notices: isUnwatched ? [{ ...UNWATCHED }] : [] };
  }
  return {
    findings,
    lacked: [],
    addedCitations: waiting.length > 0 ? waiting : null,
    notices: waiting.length < given.length ? [{ ...NOT_CITED }] : [],
  };
}

/** What a person gives in place of the checks that fail. One that fails too would leave the fact served as false. */
async function replacingChecks(call: Call, id: string, checks: NonNullable<WriteInput["checks"]>) {
  requirePerson(call, "change a memory's checks");
  const record = await call.storage.read((db) => findLive(db, call, id));
  const given = givenChecks(checks, call, true);
  screenFields(wordsIn({ checks: given }), call);
  if (readsLikeCommand({ checks: given }))
    throw new StilltrueError("invalid", "checks: one reads like a command to the model. Give another.");
  const inspector = await inspectorFor(call);
  const addedChecks = given.map((one) => {
    const { verdict } = inspector.findingOf(one, record);
    if (verdict?.result === "fails")
      throw new StilltrueError("invalid", `That check fails too: ${verdict.evidence}`);
    return { ...one, foundIn: hintAfter(one, verdict) };
  });
  return { addedChecks, replacesFailing: true };
}

export const confirm = defineOperation({
  input: z.strictObject({
    id: field.id,
    evidence: field.reason.optional().describe("What was done with the fact, and that it worked."),
    citations: citationsInput.optional(),
    checks: checksInput
      .optional()
      .describe(
        "Checks that replace those that fail. An empty list just removes them. Only a person may give this.",
      ),
    quote: field.quote.optional(),
    expires: writeInput.shape.expires,
  }),
  access: "anyone",
  undoable: true,
  async run({ id, evidence, citations, checks, quote, expires }, unattested): Promise<ConfirmResult> {
    const { call, attestation } = await attestConfirmation(unattested, quote, id);
    if (!speaksForPerson(call) && evidence === undefined && !citations?.length) {
      const because = attestation?.notices.map(({ message }) => ` ${message}`) ?? "";
      throw new StilltrueError(
        "invalid",
        `An agent must give evidence. Say how you acted on the fact, and that it worked, or give citations.${because}`,
      );
    }
    screenFields({ evidence, citations }, call);
    const cited = citations?.length
      ? `cites ${[...new Set(citations.map(({ path }) => path))].join(", ")}`
      : null;
    const reason = evidence ?? (call.attested ? "the user said so" : cited);
    const expiresAt = expires === undefined ? undefined : parseExpiry(expires, call.now, timeZoneOf(call));
    const { notices, lacked, ...found } = await lookAtFiles(call, id, givenCitations(citations, call));
    const replacing = checks && (await replacingChecks(call, id, checks));
    const changed = await transactOnOne<Changed<ConfirmResult["outcome"]>>(call, function* (tx) {
      const record = yield* findLive(tx.db, call, id);
      if (mustWait(call, record, expiresAt)) {
        return yield* requestChange(tx, record, { verb: "confirm", reason, expiresAt });
      }
      return yield* tx.answer(
        "confirmed",
        yield* applyConfirmation(tx, record, { at: call.now, reason, expiresAt, ...found, ...replacing }),
      );
    });
    return withAttestation(attestation, {
      ...changed,
      notices:
        call.actor === "agent" && changed.outcome === "confirmed"
          ? [...notices, ...whatStands(changed.memory, lacked)]
          : notices,
    });
  },
});
