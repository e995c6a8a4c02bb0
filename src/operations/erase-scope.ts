import { ofScope, ofWords } from "../erasure/fingerprints.js";
import { StilltrueError } from "../model/errors.js";
import { enclosingScopes, type HandleScope, type Scope, type ScopeKey, toScopeKey } from "../model/scope.js";
import type { Reader } from "../storage/storage.js";
import { mapInOrder, type Work } from "../storage/work.js";
import { blankErasure, erasureOf } from "./erasing/erasures.js";
import { erasingInput, type Plan, performErasure } from "./erasing/perform.js";
import * as field from "./input/fields.js";
import { defineOperation } from "./operation.js";
import { selectAll } from "./reading/scan.js";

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

function* decide(db: Reader, target: ScopeKey, now: number): Work<Plan> {
  const scopes = (yield* db.scopes()).filter((scope) => enclosingScopes(scope).includes(target));
  const found = yield* mapInOrder(scopes, (scope) =>
    selectAll(db, { scope: "all", now }, { status: "all", scope }),
  );
  const deletes = found.flat().sort((a, b) => a.seq - b.seq);
  const blank = yield* blankErasure(db, now);
  const fingerprints = [ofScope(blank.key, target), ...deletes.map((record) => ofWords(blank.key, record))];
  return { deletes, rewrites: [], erasures: [erasureOf(blank, "scope", fingerprints)], texts: [] };
}

export const eraseScope = defineOperation({
  input: erasingInput.extend({
    scope: field.scope("shared").optional().describe("By default the handle's own."),
  }),
  access: "person",
  run({ scope, ...options }, call) {
    const target = targetOf(call.scope, scope);
    return performErasure(call, options, (db) => decide(db, target, call.now));
  },
});
