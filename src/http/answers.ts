import type { Notice } from "../model/memory.js";
import { type HandleScope, sees, toScopeKey } from "../model/scope.js";
import type { EraseResult } from "../operations/erasing/perform.js";
import type { RememberManyResult } from "../operations/remember-many.js";
import { forCaller } from "./failures.js";

/** These notices tell their cause, which may be a path or a host of the server's. */
const WITHOUT_CAUSE: Record<string, string> = {
  "keywords-only": "Searching by keywords only: the server's embedder is not ready.",
  unfinished: "It is no longer served, but its bytes stay in the store's files until the next upkeep.",
};

function withoutCauses<Answer extends object>(answer: Answer): Answer {
  if (!("notices" in answer)) return answer;
  const notices = (answer.notices as Notice[]).map(({ code, message }) => ({
    code,
    message: WITHOUT_CAUSE[code] ?? message,
  }));
  return { ...answer, notices };
}

/** An erasure also takes narrower scopes, which the caller does not see. Its notices still count the backups. */
function ofErasure(answer: EraseResult, handle: HandleScope): EraseResult {
  const erased = answer.erased.filter(({ scope }) => sees(handle, toScopeKey(scope)));
  const unseen = answer.erased.length - erased.length;
  const narrower = { code: "narrower-scopes", message: `It also takes ${unseen} from narrower scopes.` };
  return { ...answer, erased, backups: [], notices: [...(unseen > 0 ? [narrower] : []), ...answer.notices] };
}

function ofBatch({ results }: RememberManyResult): RememberManyResult {
  return {
    results: results.map((one) => ("error" in one ? { error: forCaller(one.error) } : withoutCauses(one))),
  };
}

/** The library's answer, without what belongs to the server's machine or to another scope. */
export function answerFor(handle: HandleScope, verb: string, answer: unknown): unknown {
  if (typeof answer !== "object" || answer === null) return answer;
  if (verb === "rememberMany") return ofBatch(answer as RememberManyResult);
  return withoutCauses("backups" in answer ? ofErasure(answer as EraseResult, handle) : answer);
}
