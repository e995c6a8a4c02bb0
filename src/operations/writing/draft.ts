import { hashOf } from "../../compare/hash.js";
import { readStatement, type Statement } from "../../compare/statement.js";
import { wordingOf } from "../../compare/wording.js";
import { startingConfidence } from "../../model/confidence.js";
import { StilltrueError } from "../../model/errors.js";
import { type Expiry, resolveExpiry } from "../../model/expiry.js";
import type { NewRecord } from "../../model/record.js";
import { fromScopeKey } from "../../model/scope.js";
import { parseMoment } from "../../model/time/moment.js";
import { screenFields, screenScope } from "../../screen/fields.js";
import { isInstructionLike } from "../../screen/instructions.js";
import { indexTerms } from "../../search/terms.js";
import type { IndexEntry } from "../../storage/storage.js";
import type { WriteInput } from "../input/write.js";
import { type Call, requirePerson, timeZoneOf } from "../operation.js";
import { scopeOfWrite } from "./write-scope.js";

/** The caller's clock may run a little ahead of ours. */
const CLOCK_SKEW = 5000;

/** A write that is screened, dated and analysed: all that can be done before the store is locked. */
export interface Draft {
  /** It has no id yet. */
  record: NewRecord;
  expiry: Expiry;
  /** The writer said when it was said. */
  backdated: boolean;
  reason: string | null;
  statement: Statement;
  entry: IndexEntry;
}

export function frameHashOf(scope: string, { frame }: Statement): number {
  return hashOf(scope, frame);
}

function whenSaid(at: WriteInput["at"], call: Call): number {
  if (at === undefined) return call.now;
  const said = parseMoment(at, "at", call.now, timeZoneOf(call), "start");
  if (said <= call.now + CLOCK_SKEW) return Math.min(said, call.now);
  throw new StilltrueError(
    "invalid",
    "at lies in the future. Give the time when this was said, or leave it out.",
  );
}

export function draftOf(input: WriteInput, call: Call): Draft {
  const { fact, source, subject = null, key = null, reason = null, recheckOn = [], origin } = input;
  const metadata = input.metadata ? JSON.parse(JSON.stringify(input.metadata)) : {};
  screenFields({ fact, source, subject, key, reason, recheckOn, metadata }, call);
  if (input.pinned) requirePerson(call, "pin a memory");
  const scope = scopeOfWrite(call.scope, input.scope, input.tier);
  screenScope(fromScopeKey(scope));
  const confirmedAt = whenSaid(input.at, call);
  const expiry = resolveExpiry(input, confirmedAt, timeZoneOf(call));
  const statement = readStatement(fact);

  return {
    expiry,
    reason,
    statement,
    backdated: input.at !== undefined,
    entry: {
      terms: indexTerms([fact, subject, key].join("\n")),
      textHash: hashOf(scope, key, wordingOf(fact)),
      frameHash: frameHashOf(scope, statement),
    },
    record: {
      id: "",
      fact,
      subject,
      key,
      kind: input.kind,
      tier: input.tier,
      scope,
      source,
      origin,
      trigger: input.trigger,
      actor: call.actor,
      state: "live",
      confidence: startingConfidence(input.confidence, origin, call.actor),
      createdAt: call.now,
      confirmedAt,
      expiresAt: expiry.expiresAt,
      lastUsedAt: null,
      retiredAt: null,
      reviewedAt: null,
      supersededBy: null,
      depth: 0,
      pinned: input.pinned ?? false,
      vouched: call.actor === "person",
      // Each of these reaches a prompt.
      instructionLike: [fact, source, subject, key, ...recheckOn].some(
        (text) => text !== null && isInstructionLike(text),
      ),
      changedByAgent: false,
      recheck: null,
      recheckOn,
      metadata,
      proposal: null,
      request: null,
    },
  };
}
