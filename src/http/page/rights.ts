import type { Memory } from "../../model/memory.js";
import { isWiderThanOwn, projectOf, toScopeKey } from "../../model/scope.js";
import type { Session } from "./api.js";
import { scopeName } from "./words.js";

// What a token cannot do is said before it is tried.

export function whyViewOnly({ mayDecide, readOnly }: Session): string | undefined {
  if (mayDecide) return undefined;
  return `${readOnly ? "This token is read-only" : "This is an agent's token"}, so you can look but change nothing. To make changes, ask for a person's token that may write.`;
}

/** A token can be made for any name, so a typo in it looks like a project with nothing to review. */
export function whyEmpty({ scope, scopes }: Session): string | undefined {
  const project = projectOf(scope);
  if (project === undefined || scopes.some((one) => projectOf(one.scope) === project)) return undefined;
  return `This token is for the project “${project}”, and finds no memory of a project by that name. If you expected some, ask for a token with the project's whole id: the folder's name alone is not enough.`;
}

export function whyNotChange(session: Session, memory: Pick<Memory, "scope">): string | undefined {
  const { scope, scopes } = session;
  if (!session.mayDecide || scope === "all" || !isWiderThanOwn(scope, toScopeKey(memory.scope)))
    return whyViewOnly(session);
  const whose =
    memory.scope === "shared" ? "is shared by all" : `belongs to all of ${scopeName(memory.scope, scopes)}`;
  return `This memory ${whose}, and your token changes only those of ${scopeName(scope, scopes)}. Whoever runs the server can change it with the stilltrue command.`;
}
