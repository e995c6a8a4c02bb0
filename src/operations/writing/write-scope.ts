import { StilltrueError } from "../../model/errors.js";
import type { Tier } from "../../model/memory.js";
import {
  type HandleScope,
  lastingScope,
  type Scope,
  type ScopeKey,
  sees,
  toScopeKey,
} from "../../model/scope.js";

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
    'A durable memory outlives the session, which is all that this scope has. Add a user or project, or use tier "session".',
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
