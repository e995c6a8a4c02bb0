import { wordingOf } from "../compare/wording.js";
import { ofLineage, ofWords } from "../erasure/fingerprints.js";
import type { Notice } from "../model/memory.js";
import type { MemoryRecord } from "../model/record.js";
import { fromScopeKey, lastingScope, type ScopeKey, sees, toScopeKey } from "../model/scope.js";
import type { Reader } from "../storage/storage.js";
import { ready, type Work } from "../storage/work.js";
import { type Blank, blankErasure, erasureOf, erasuresOfText } from "./erasing/erasures.js";
import { erasingInput, type Plan, performErasure } from "./erasing/perform.js";
import { removalFor } from "./erasing/removal.js";
import { isFencedOff, refuseIfFencedOff } from "./fence.js";
import * as field from "./input/fields.js";
import { type Call, defineOperation } from "./operation.js";
import { find } from "./reading/find.js";
import { scan } from "./reading/scan.js";

const MOST_NAMED = 5;

/** A working note that was promoted has a twin in the scope that outlasts its session. */
function homeOf(scope: ScopeKey): ScopeKey {
  const lasting = lastingScope(fromScopeKey(scope));
  return lasting ? toScopeKey(lasting) : scope;
}

/** What no pointer joins to these versions: the same words written another time, and proposed corrections. */
function* copiesOf(db: Reader, { now }: Call, versions: readonly MemoryRecord[], home: ScopeKey) {
  const ids = new Set(versions.map(({ id }) => id));
  const wordings = new Set(versions.map(({ fact }) => wordingOf(fact)));
  const isCopy = ({ id, fact, proposal }: MemoryRecord) =>
    !ids.has(id) && (wordings.has(wordingOf(fact)) || proposal?.corrects.some((target) => ids.has(target)));
  const copies: MemoryRecord[] = [];
  for (const scope of yield* db.scopes()) {
    if (homeOf(scope) !== home) continue;
    yield* scan(db, { scope: "all", now }, { status: "all", scope }, (page) =>
      ready(copies.push(...page.filter(isCopy))),
    );
  }
  return copies;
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
  const ids = rewrites.map(({ record }) => record.id).filter((id) => !erased.has(id));
  if (ids.length === 0) return [];
  const more = ids.length > MOST_NAMED ? ` and ${ids.length - MOST_NAMED} more` : "";
  const message = `Its words also stand in ${ids.slice(0, MOST_NAMED).join(", ")}${more}. "stilltrue redact" takes them out there.`;
  return [{ code: "quoted-elsewhere", message }];
}

function* decide(db: Reader, call: Call, id: string): Work<Plan> {
  const record = yield* find(db, call, id);
  refuseIfFencedOff(call, record.scope);
  // A pointer set by hand may lead into another scope.
  const versions = (yield* db.versions(record)).filter(
    ({ scope }) => sees(call.scope, scope) && !isFencedOff(call, scope),
  );
  const copies = yield* copiesOf(db, call, versions, homeOf(record.scope));
  const deletes = [...versions, ...copies].sort((a, b) => a.seq - b.seq);
  const blank = yield* blankErasure(db, call.now);
  const fingerprints = [
    ...versions.flatMap((version) => ofLineage(blank.key, version)),
    ...deletes.map((one) => ofWords(blank.key, one)),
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
  run: ({ id, ...options }, call) => performErasure(call, options, (db) => decide(db, call, id)),
});
