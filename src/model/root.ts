import { fromScopeKey, type HandleScope, type ScopeKey } from "./scope.js";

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
