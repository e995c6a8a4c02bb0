import { StilltrueError } from "../../model/errors.js";
import { wordsIn } from "../../model/fields.js";
import { lineageOf } from "../../model/lineage.js";
import type { Notice } from "../../model/memory.js";
import { maySee } from "../../model/privacy.js";
import type { MemoryRecord } from "../../model/record.js";
import {
  enclosingScopes,
  fromScopeKey,
  type HandleScope,
  lastingScope,
  type Scope,
  type ScopeKey,
  scopesSeenFrom,
  sees,
  toScopeKey,
  UNKNOWN_OWNER,
} from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import { mapInOrder, ready, type Work } from "../../storage/work.js";
import { counted } from "../../text/display/values.js";
import {
  ofContent,
  ofLineage,
  ofOneMemory,
  ofScope,
  ofSlot,
  ofTurn,
  ofWords,
  REDACTED,
  reachOfMemory,
} from "../../text/redaction.js";
import { fieldTexts } from "../../text/screen/fields.js";
import { wordingOf } from "../../text/wording.js";
import * as field from "../input/fields.js";
import { find, scan, selectAll } from "../lookup.js";
import { type Call, defineOperation, isBeyondToken, onALargeStore, refuseBeyondToken } from "../operation.js";
import { erasingInput, type Plan, performErasure } from "./perform.js";
import {
  type Blank,
  blankErasure,
  erasureOf,
  erasuresOfText,
  type Removal,
  removalFor,
  someOf,
} from "./removal.js";

/** A working note that was promoted has a twin in the scope that outlasts its session. */
function homeOf(scope: ScopeKey): ScopeKey {
  const lasting = lastingScope(fromScopeKey(scope));
  return lasting ? toScopeKey(lasting) : scope;
}

/** What no pointer joins to these versions: the same words written another time, and pending corrections. */
function* copiesOf(db: Reader, { now }: Call, versions: readonly MemoryRecord[], home: ScopeKey) {
  const ids = new Set(versions.map(({ id }) => id));
  const contentOf = ({ verbatim, key, fact }: MemoryRecord) =>
    verbatim ? JSON.stringify([key, fact]) : wordingOf(fact);
  const contents = new Set(versions.map(contentOf));
  const isCopy = (other: MemoryRecord) =>
    contents.has(contentOf(other)) ||
    (other.author !== null && other.proposal?.corrects.some((id) => ids.has(id)));
  const copies: MemoryRecord[] = [];
  for (const scope of yield* db.scopes()) {
    if (homeOf(scope) !== home) continue;
    yield* scan(db, { scope: "all", now }, { status: "all", scope }, (page) =>
      ready(copies.push(...page.filter((other) => !ids.has(other.id) && isCopy(other)))),
    );
  }
  return copies;
}

/**
 * An aside is a pending write, an override, a working note or an undone correction: it is no version of the fact beside it,
 * which must stay. Of its copies it takes only those that were never approved, and what a working note was promoted to.
 */
function goesWithAside(aside: MemoryRecord, copy: MemoryRecord): boolean {
  return copy.author !== null || (aside.tier === "session" && aside.author === null && copy.seq > aside.seq);
}

function* quotedElsewhere(
  db: Reader,
  call: Call,
  blank: Blank,
  fact: string,
  gone: readonly MemoryRecord[],
): Work<Notice[]> {
  const { rewrites } = yield* removalFor(db, erasuresOfText(blank, fact, ["all"]), call.scope);
  const erased = new Set(gone.map(({ id }) => id));
  const ids = rewrites.flatMap(({ record }) =>
    erased.has(record.id) || !maySee(call, record) ? [] : [record.id],
  );
  if (ids.length === 0) return [];
  const message = `Its words also appear in ${someOf(ids)}. Use "stilltrue redact" to remove them there.`;
  return [{ code: "quoted-elsewhere", message }];
}

function* planForMemory(db: Reader, call: Call, id: string): Work<Plan> {
  const record = yield* find(db, call, id);
  refuseBeyondToken(call, record.scope);
  // A pointer set by hand may lead into another scope.
  const joined = (yield* db.versions(record)).filter(
    ({ scope }) => sees(call.scope, scope) && !isBeyondToken(call, scope),
  );
  const { versions, isAside, emptiesKey } = lineageOf(record, joined, call.now);
  const copies = yield* copiesOf(db, call, versions, homeOf(record.scope));
  const staying = new Set(isAside ? copies.filter((copy) => !goesWithAside(record, copy)) : []);
  const deletes = [...versions, ...copies.filter((copy) => !staying.has(copy))].sort((a, b) => a.seq - b.seq);

  // The fingerprints must take no more from a backup than this takes from the store.
  const blank = yield* blankErasure(db, call.now);
  const { key } = blank;
  const mayReachBack = !isAside && !(yield* db.wereUndone(versions.map(({ id }) => id)));
  const stillHeld = new Set([...staying].map((copy) => ofContent(key, copy)));
  const fingerprints = [
    ...versions.flatMap((one) => [
      ...(mayReachBack ? [ofLineage(key, one)] : []),
      ...(emptiesKey ? ofSlot(key, one) : []),
    ]),
    ...deletes.flatMap((one) => [ofOneMemory(key, one), ...ofTurn(key, one)]),
    ...deletes.map((one) => ofContent(key, one)).filter((mark) => !stillHeld.has(mark)),
  ];
  return {
    deletes,
    rewrites: [],
    erasures: [erasureOf(blank, "memory", fingerprints)],
    texts: deletes.map(({ fact }) => fact),
    notices: yield* quotedElsewhere(db, call, blank, record.fact, deletes),
  };
}

export const erase = defineOperation({
  input: erasingInput.extend({ id: field.id }),
  access: "person",
  blocks: onALargeStore,
  run: ({ id, ...options }, call) => performErasure(call, options, (db) => planForMemory(db, call, id)),
});

function targetOf(handle: HandleScope, named: Scope | undefined): ScopeKey {
  const scope = named ?? handle;
  if (scope === "all") {
    throw new StilltrueError(
      "invalid",
      'Name the scope to erase: this handle has "all". To erase everything, delete the store.',
    );
  }
  const target = toScopeKey(scope);
  if (handle === "all" || enclosingScopes(target).includes(toScopeKey(handle))) return target;
  throw new StilltrueError(
    "forbidden",
    'A handle may erase only its own scope or a narrower one. Use a handle on that scope, or on "all".',
  );
}

/** A token stands for its own user at most, so a project's token must not wipe what its members keep in it. */
function refuseOthers(handle: HandleScope, target: ScopeKey, scopes: readonly ScopeKey[]): void {
  if (handle === "all") return;
  const userOf = (scope: Scope) => (scope === "shared" ? undefined : scope.user);
  const isOwn = (scope: ScopeKey) => userOf(fromScopeKey(scope)) === userOf(handle);
  if (target === toScopeKey(handle) && scopes.every(isOwn)) return;
  throw new StilltrueError(
    "forbidden",
    "A token may erase only its own scope, and no user's memories but its own user's. Use the stilltrue command.",
  );
}

/** To revoke them unasked would cut off whoever only wanted to start afresh. */
function* aboutTokens(db: Reader, target: ScopeKey): Work<Notice[]> {
  const { length } = (yield* db.tokens()).filter(({ scope }) => enclosingScopes(scope).includes(target));
  const message = `Erasing revokes no token. The scope still has ${counted(length, "token")}, which can write to it again. Find them with "stilltrue token list", and revoke each.`;
  return length > 0 ? [{ code: "tokens-remain", message }] : [];
}

/** What mem0 had deleted is imported with no owner. Any of it may be this user's, and none of it is live, so all of it goes. */
function* deletedOfUnknownOwner(db: Reader, target: ScopeKey, now: number): Work<MemoryRecord[]> {
  const named = fromScopeKey(target);
  if (named === "shared" || named.user === undefined || named.user === UNKNOWN_OWNER.user) return [];
  const unknown = toScopeKey({ ...named, ...UNKNOWN_OWNER });
  const scopes = (yield* db.scopes()).filter((scope) => enclosingScopes(scope).includes(unknown));
  const status = ["forgotten", "superseded"] as const;
  return (yield* mapInOrder(scopes, (scope) =>
    selectAll(db, { scope: "all", now }, { status, scope }),
  )).flat();
}

function* planForScope(db: Reader, target: ScopeKey, { now, remote, scope: handle }: Call): Work<Plan> {
  const scopes = (yield* db.scopes()).filter((scope) => enclosingScopes(scope).includes(target));
  const found = yield* mapInOrder(scopes, (scope) =>
    selectAll(db, { scope: "all", now }, { status: "all", scope }),
  );
  // What its agents wrote for a wider scope belongs to this one until a person approves it.
  const isTheirs = (author?: ScopeKey | null) => Boolean(author && enclosingScopes(author).includes(target));
  const elsewhere = (yield* selectAll(db, { scope: "all", now }, { status: "all", hasAuthor: true })).filter(
    ({ scope }) => !scopes.includes(scope),
  );
  const proposed = elsewhere.filter(({ author }) => isTheirs(author));
  const asked = elsewhere.filter(({ request }) => isTheirs(request?.author));
  if (remote) {
    const authors = [...proposed.map(({ author }) => author), ...asked.map(({ request }) => request?.author)];
    refuseOthers(handle, target, [...scopes, ...authors.flatMap((author) => author ?? [])]);
  }

  const ownerless = yield* deletedOfUnknownOwner(db, target, now);

  const blank = yield* blankErasure(db, now);
  const fingerprints = [
    ofScope(blank.key, target),
    ...[...found.flat(), ...ownerless].flatMap((record) => [
      ofWords(blank.key, record),
      ...ofTurn(blank.key, record),
    ]),
    ...proposed.map((record) => ofOneMemory(blank.key, record)),
  ];
  return {
    deletes: [...found.flat(), ...proposed, ...ownerless].sort((a, b) => a.seq - b.seq),
    rewrites: asked.map((record) => ({ record: { ...record, request: null }, reasons: [] })),
    erasures: [erasureOf(blank, "scope", fingerprints)],
    texts: [],
    notices: yield* aboutTokens(db, target),
  };
}

export const eraseScope = defineOperation({
  input: erasingInput.extend({
    scope: field.scope("shared").optional().describe("By default the handle's own."),
  }),
  access: "person",
  blocks: onALargeStore,
  run({ scope, ...options }, call) {
    const target = targetOf(call.scope, scope);
    return performErasure(call, options, (db) => planForScope(db, target, call));
  },
});

/** Nobody should believe that a text is gone while it stands inside a longer word. */
function* leftInsideWords(
  db: Reader,
  call: Call,
  text: string,
  { rewrites }: Removal,
  among?: MemoryRecord[],
): Work<Notice[]> {
  const rewritten = new Map(rewrites.map(({ record }) => [record.id, record]));
  const ids: string[] = [];
  const filter = { status: "all", seqs: among?.map(({ seq }) => seq) } as const;
  yield* scan(db, call, filter, (page) => {
    for (const stored of page) {
      const words = Object.values(wordsIn(rewritten.get(stored.id) ?? stored));
      if (fieldTexts("", words).some((field) => field.text.includes(text))) ids.push(stored.id);
    }
    return ready(undefined);
  });
  const message = `It is part of a longer word in ${someOf(ids)}, and stays there. To remove it there, redact the whole word.`;
  return ids.length > 0 ? [{ code: "inside-words", message }] : [];
}

function* planForText(db: Reader, call: Call, text: string, id: string | undefined): Work<Plan> {
  const blank = yield* blankErasure(db, call.now);
  const mayChange = (scope: string) => sees(call.scope, scope) && !isBeyondToken(call, scope);
  if (id === undefined) {
    const reach = call.scope === "all" ? ["all"] : scopesSeenFrom(call.scope).filter(mayChange);
    const erasures = erasuresOfText(blank, text, reach);
    const removal = yield* removalFor(db, erasures, call.scope);
    return { ...removal, erasures, texts: [text], notices: yield* leftInsideWords(db, call, text, removal) };
  }
  const record = yield* find(db, call, id);
  refuseBeyondToken(call, record.scope);
  const versions = (yield* db.versions(record)).filter(({ scope }) => mayChange(scope));
  const erasures = erasuresOfText(blank, text, versions.map(reachOfMemory));
  const removal = yield* removalFor(db, erasures, call.scope);
  // An import would bring the old wording back under a new id, which these erasures do not reach.
  const facts = new Map(removal.rewrites.map(({ record }) => [record.id, record.fact]));
  const reworded = versions.filter(({ id, fact }) => (facts.get(id) ?? fact) !== fact);
  const wordings = erasureOf(
    blank,
    "text",
    reworded.map((version) => ofWords(blank.key, version)),
  );
  const notices = yield* leftInsideWords(db, call, text, removal, versions);
  return { ...removal, erasures: [...erasures, wordings], texts: [text], notices };
}

export const redact = defineOperation({
  input: erasingInput.extend({
    text: field
      .text(10_000)
      .refine(
        (text) => !REDACTED.includes(text),
        `is part of ${REDACTED}, which takes its place: give more of it`,
      )
      .describe(
        "The text to redact, up to 10,000 characters. It is matched as whole words, in any case. A credential is matched anywhere.",
      ),
    id: field.id
      .optional()
      .describe("Only in this memory's versions. By default in all that the handle sees."),
  }),
  access: "person",
  blocks: onALargeStore,
  run: ({ text, id, ...options }, call) =>
    performErasure(call, options, (db) => planForText(db, call, text, id)),
});
