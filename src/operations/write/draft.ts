import { startingConfidence } from "../../model/ageing.js";
import { type AttachedCheck, type Findings, mergeChecks } from "../../model/attached-checks.js";
import { type Check, isFileCheck } from "../../model/check.js";
import type { AttachedCitation, Citation } from "../../model/citation.js";
import type { Write } from "../../model/decision.js";
import { StilltrueError } from "../../model/errors.js";
import type { StatedEnd } from "../../model/expiry.js";
import { type Expiry, resolveExpiry } from "../../model/expiry.js";
import { givenIn, recordWith, wordsIn } from "../../model/fields.js";
import { folderOf } from "../../model/folder.js";
import { isImported, speaksForPerson } from "../../model/holding.js";
import type { Notice, Tier } from "../../model/memory.js";
import type { NewRecord } from "../../model/record.js";
import {
  fromScopeKey,
  type HandleScope,
  lastingScope,
  type Scope,
  type ScopeKey,
  sees,
  toScopeKey,
} from "../../model/scope.js";
import type { Vector } from "../../search/vectors.js";
import type { IndexEntry } from "../../storage/storage.js";
import { frameKeysOf } from "../../text/compare/frame-keys.js";
import { readStatement, type Statement } from "../../text/compare/statement.js";
import { expiryInWords } from "../../text/dates/ends.js";
import { parseExpiry, parseMoment } from "../../text/dates/parse.js";
import { fieldTexts, screenFields, screenScope } from "../../text/screen/fields.js";
import { isInstructionLike } from "../../text/screen/instructions.js";
import { indexTerms } from "../../text/terms.js";
import { hashOf } from "../../text/wording.js";
import { giveWay } from "../../util/turns.js";
import type { WriteInput } from "../input/write.js";
import { type Call, refuseBeyondToken, requirePerson, timeZoneOf } from "../operation.js";
import type { Nearby } from "./compare.js";

function ownScope(handle: HandleScope, tier: Tier): Scope {
  if (handle === "all") {
    throw new StilltrueError(
      "invalid",
      'A write needs one scope, and this handle has "all". Name the scope to write to.',
    );
  }
  const scope = tier === "session" ? handle : lastingScope(handle);
  if (scope) return scope;
  throw new StilltrueError(
    "invalid",
    'This scope has only a session, and a durable memory must outlive that. Add a user or project, or use tier "session".',
  );
}

export function scopeOfWrite(handle: HandleScope, named: Scope | undefined, tier: Tier): ScopeKey {
  if (named === undefined) return toScopeKey(ownScope(handle, tier));
  if (!sees(handle, toScopeKey(named))) {
    throw new StilltrueError(
      "forbidden",
      "A write may name only the handle's own scope or a wider one. Use a handle on that scope.",
    );
  }
  if (tier === "durable" && named !== "shared" && named.session !== undefined) {
    throw new StilltrueError(
      "invalid",
      'Only a working note belongs to a session. Leave the session out, or use tier "session".',
    );
  }
  return toScopeKey(named);
}

export function indexTermsOf({ fact, subject, key }: Pick<NewRecord, "fact" | "subject" | "key">): string[] {
  return indexTerms([fact, subject, key].join("\n"));
}

export function indexEntryOf(
  { fact, subject, key, scope }: Pick<NewRecord, "fact" | "subject" | "key" | "scope">,
  statement = readStatement(fact),
): IndexEntry {
  return {
    terms: indexTermsOf({ fact, subject, key }),
    textHash: hashOf(scope, key, statement.wording),
    frames: frameKeysOf(statement.frame),
  };
}

/** Whether any of a memory that can reach a prompt reads like a command to the model. */
export function readsLikeCommand(record: Partial<NewRecord>): boolean {
  const texts = Object.entries(wordsIn(record, "prompt")).flatMap(([name, words]) => fieldTexts(name, words));
  return texts.some(({ text }) => isInstructionLike(text)) || isInstructionLike(folderOf(record) ?? "");
}

/** A file with one such line, which a person has approved, can be edited elsewhere without being held each time. */
export function addsCommand(write: NewRecord, replaced: readonly NewRecord[]): boolean {
  if (!write.instructionLike || !write.verbatim) return write.instructionLike;
  const served = replaced.filter(({ state, instructionLike }) => state === "live" && instructionLike);
  const approved = new Set(served.flatMap(({ fact }) => fact.split("\n").filter(isInstructionLike)));
  const fact = write.fact
    .split("\n")
    .filter((line) => !approved.has(line))
    .join("\n");
  return readsLikeCommand({ ...write, fact });
}

/** The caller's clock may run a little ahead of ours. */
const CLOCK_SKEW = 5000;

/** A write on its way to the store. `draftOf` screens and dates it, and `prepare` adds what is slow to learn. */
export interface Draft extends Write {
  expiry: Expiry;
  notices: Notice[];
  statement: Statement;
  entry: IndexEntry;
  inheritedCitations: readonly AttachedCitation[];
  /** Its writer has settled already that it repeats nothing. */
  isNoRepeat?: boolean;
  /** What the checks of the memory that it repeats find now. */
  findings?: Findings | undefined;
  vector?: Vector | undefined;
  /** The id of the memory that it rewords. */
  corrects?: string | undefined;
  /** Some of the memories that it may be at odds with could not be found yet. */
  isUnjudged?: boolean;
  /** The memories near it, as its scope stood at that edition. */
  compared?: { edition: string; nearby: Nearby[] };
}

function whenSaid(at: WriteInput["at"], call: Call): number {
  if (at === undefined) return call.now;
  const said = parseMoment(at, "at", call.now, timeZoneOf(call), "start");
  if (said <= call.now + CLOCK_SKEW) return Math.min(said, call.now);
  throw new StilltrueError(
    "invalid",
    "at is in the future. Give the time when this was said, or leave it out.",
  );
}

function statedEndOf(
  { expires, fact, verbatim }: WriteInput,
  saidAt: number,
  timeZone: string,
): StatedEnd | undefined {
  if (expires !== undefined) return { expiresAt: parseExpiry(expires, saidAt, timeZone) };
  return verbatim ? undefined : expiryInWords(fact, saidAt, timeZone);
}

function checksOf(input: WriteInput, call: Call): AttachedCheck[] {
  const byPerson = call.actor === "person" && input.origin !== "tool" && !isImported(input);
  return givenChecks(input.checks, call, byPerson);
}

export function givenChecks(
  checks: WriteInput["checks"],
  { remote, root }: Call,
  byPerson: boolean,
): AttachedCheck[] {
  const given = (checks ?? []).map(
    ({ derived = false, result: _result, evidence: _evidence, allowed: _allowed, ...fields }) => {
      const check: Check = JSON.parse(JSON.stringify(fields));
      const waits = remote && !root && isFileCheck(check);
      return { check, derived, vouched: byPerson && !derived, ...(waits && { fromToken: true as const }) };
    },
  );
  return mergeChecks([], given);
}

/** As they are screened. Whether the files have them is found out later. */
export function givenCitations(given: readonly Citation[] = [], { remote, root }: Call): AttachedCitation[] {
  return given.map(({ path, text }) => ({
    path,
    text,
    derived: false,
    ...(remote && !root && { fromToken: true as const }),
  }));
}

/** What a write takes over from the memory that it rewords. */
interface Inheritance {
  /** They count if the write gives none. */
  checks?: AttachedCheck[];
  /** They count beside any that it gives. */
  citations?: readonly AttachedCitation[];
  corrected?: NewRecord;
}

/** It yields between the steps that take long on a long text. */
function* drafting(input: WriteInput, call: Call, inherited: Inheritance): Generator<void, Draft> {
  const { fact, source, origin, trigger, tier, pinned, reason = null } = input;
  const checks = input.checks ? checksOf(input, call) : (inherited.checks ?? []);
  // A copy, as it will be stored, so that the caller cannot change it once it is screened.
  const given: Partial<NewRecord> = JSON.parse(JSON.stringify(givenIn(input)));
  const record = recordWith({
    ...given,
    fact,
    source,
    origin,
    trigger,
    tier,
    pinned,
    checks,
    citations: givenCitations(input.citations, call),
  });
  if (record.verbatim && record.key === null)
    throw new StilltrueError("invalid", "A verbatim memory is compared by its key alone, so give it a key.");
  screenFields({ ...wordsIn(record), reason }, call);
  yield;
  if (pinned) requirePerson(call, "pin a memory");

  const scope = scopeOfWrite(call.scope, input.scope, tier);
  if (call.actor === "person") refuseBeyondToken(call, scope);
  screenScope(fromScopeKey(scope));

  const confirmedAt = whenSaid(input.at, call);
  const expiry = resolveExpiry(
    record,
    statedEndOf(input, confirmedAt, timeZoneOf(call)),
    confirmedAt,
    inherited.corrected,
  );
  Object.assign(record, {
    scope,
    actor: call.actor,
    state: "live",
    confidence: startingConfidence(input.confidence, origin, call.actor),
    createdAt: call.now,
    confirmedAt,
    expiresAt: expiry.expiresAt,
    endsByKind: expiry.endsByKind ?? false,
    vouched: speaksForPerson(call),
    instructionLike: readsLikeCommand(record),
  } satisfies Partial<NewRecord>);

  yield;
  const statement = readStatement(fact);
  yield;
  return {
    record,
    reason,
    backdated: input.at !== undefined,
    statesChecks: input.checks !== undefined,
    declinesPin: pinned === false,
    inheritedCitations: inherited.citations ?? [],
    corrects: inherited.corrected?.id,
    expiry,
    notices: [],
    statement,
    entry: indexEntryOf(record, statement),
  };
}

export function draftOf(input: WriteInput, call: Call, inherited: Inheritance = {}): Draft {
  const steps = drafting(input, call, inherited);
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}

const LONG_FACT = 10_000;

/** As `draftOf`, but while it reads a long fact other callers are served. */
export async function draftInTurns(
  input: WriteInput,
  call: Call,
  inherited: Inheritance = {},
): Promise<Draft> {
  if (input.fact.length < LONG_FACT) return draftOf(input, call, inherited);
  const steps = drafting(input, call, inherited);
  for (;;) {
    const { done, value } = steps.next();
    await giveWay();
    if (done) return value;
  }
}
