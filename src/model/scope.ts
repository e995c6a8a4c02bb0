export const SCOPE_FIELDS = ["user", "project", "agent", "session"] as const;

export type ScopeFields = { [Field in (typeof SCOPE_FIELDS)[number]]?: string };

/** Whom a memory belongs to. A handle sees it only if each of these fields equals its own, so all see `"shared"`. */
export type Scope = ScopeFields | "shared";

/** What a handle sees. `"all"` is for a person's upkeep across every scope. */
export type HandleScope = Scope | "all";

/** A scope as storage holds it: equal scopes have equal keys. */
export type ScopeKey = string;

function entriesOf(scope: Scope): [string, string][] {
  if (scope === "shared") return [];
  return SCOPE_FIELDS.flatMap((field) => (scope[field] === undefined ? [] : [[field, scope[field]]]));
}

function keyOf(entries: [string, string][]): ScopeKey {
  return entries.length === 0 ? "shared" : JSON.stringify(Object.fromEntries(entries));
}

export function toScopeKey(scope: Scope): ScopeKey {
  return keyOf(entriesOf(scope));
}

export function fromScopeKey(key: ScopeKey): Scope {
  return key === "shared" ? key : (JSON.parse(key) as ScopeFields);
}

/** The scope itself and every wider one: all that a handle with this scope sees. */
export function scopesSeenFrom(scope: Scope): ScopeKey[] {
  const subsets: [string, string][][] = [[]];
  for (const entry of entriesOf(scope)) subsets.push(...subsets.map((subset) => [...subset, entry]));
  return subsets.map(keyOf);
}

/** The scopes whose erasure takes this one's memories along. Erasing `shared` takes only its own. */
export function enclosingScopes(scope: ScopeKey): ScopeKey[] {
  return scopesSeenFrom(fromScopeKey(scope)).filter((wider) => wider !== "shared" || scope === "shared");
}

export function sees(handle: HandleScope, scope: ScopeKey): boolean {
  return handle === "all" || scopesSeenFrom(handle).includes(scope);
}

/** Each pair of visible scopes in which, on one key, the second hides the first. */
export function shadowingPairs(handle: Scope): [wider: ScopeKey, narrower: ScopeKey][] {
  return scopesSeenFrom(handle).flatMap((narrower) =>
    scopesSeenFrom(fromScopeKey(narrower))
      .filter((wider) => wider !== narrower)
      .map((wider): [ScopeKey, ScopeKey] => [wider, narrower]),
  );
}

/** Where a handle's durable memories go. A handle with only a session has no such place. */
export function lastingScope(handle: Scope): Scope | undefined {
  if (handle === "shared") return handle;
  const { session: _session, ...lasting } = handle;
  return Object.keys(lasting).length > 0 ? lasting : undefined;
}

/** Whether a visible scope reaches people or projects beyond those the handle writes for. */
export function isWiderThanOwn(handle: HandleScope, scope: ScopeKey): boolean {
  if (handle === "all") return false;
  const lasting = lastingScope(handle);
  return scope !== toScopeKey(handle) && (lasting === undefined || scope !== toScopeKey(lasting));
}

/** Where an import puts what mem0 had deleted, since its log does not say whose that was. */
export const UNKNOWN_OWNER = { user: "mem0:unknown" };

/** A folder, and the project whose files it holds. */
export interface Root {
  path: string;
  project: string | undefined;
}

export function projectOf(scope: HandleScope): string | undefined {
  return typeof scope === "string" ? undefined : scope.project;
}

/** Another project's memory would fail here for no fault of its own. */
export function mayJudge(root: Root, scope: ScopeKey): boolean {
  const project = projectOf(fromScopeKey(scope));
  return project === undefined || project === root.project;
}

/** A shared or user-wide fact must not be tied, unasked, to one project's files. */
export function mayDerive(root: Root, scope: ScopeKey): boolean {
  return projectOf(fromScopeKey(scope)) === root.project;
}
