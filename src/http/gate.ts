import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { type HandleScope, sees, toScopeKey } from "../model/scope.js";
import type { VerbRunner } from "../operations/connection.js";
import type { Affected, EraseResult } from "../operations/erase/perform.js";
import type { Identity } from "../operations/operation.js";
import type { InputOf, ResultOf, Verb } from "../operations/registry.js";
import type { RememberManyResult } from "../operations/write/remember.js";
import { memories } from "../text/display/values.js";
import { forCaller } from "./failures.js";
import type { Caller } from "./requests.js";
import { refuseOtherScopes } from "./service.js";

export interface Exposure<Field extends string = string> {
  effect: "reads" | "writes";
  summary: string;
  /** Fields that reach the machine, or that JSON cannot carry. */
  withholds: readonly Field[];
}

const exposure =
  (effect: Exposure["effect"]) =>
  <Field extends string = never>(summary: string, ...withholds: Field[]): Exposure<Field> => ({
    effect,
    summary,
    withholds,
  });
const reads = exposure("reads");
const writes = exposure("writes");

/** It touches the machine or the whole store, or runs too long for a request. */
const LOCAL = "local";

/** Every verb must be listed here, so that none is exposed, or open to a read-only token, by accident. */
const VERBS: { [Name in Verb]: Exposure<keyof InputOf<Name> & string> | typeof LOCAL } = {
  identity: reads("The caller's scope and rights."),
  recall: reads("The live memories that best match a question."),
  context: reads("The memories that bear on a question, as a block of text for a prompt."),
  get: reads("One memory, in any status."),
  resolveId: reads("The whole id that starts with a prefix."),
  list: reads("Memories, filtered and sorted, a page at a time."),
  history: reads("Every version of a memory, and all that happened to them."),
  review: reads("The review queue, most urgent first."),
  stats: reads("How many memories have each status, and how many are in the review queue."),
  health: reads("How old the memories are, which expire soon, and which were written recently."),
  scopes: reads("The scopes that the caller sees, with their counts."),
  curve: reads("A memory's confidence over time."),
  profile: reads("The facts about the user that context adds when it is asked for the profile."),
  digest: reads("What was recently stored, left pending or superseded."),
  export: reads("The user's own memories, as the text of a file."),

  remember: writes("Stores one fact."),
  rememberMany: writes("Stores many facts. One bad input does not stop the others."),
  learn: writes("Stores what the user said about themselves in a conversation."),
  capture: writes("Finds facts in the user's turns of a conversation, and stores them as pending."),
  correct: writes("Replaces a memory with a corrected one. The old one is then superseded."),
  confirm: writes("Says that a memory is still true."),
  forget: writes("Forgets a memory. It stays in the history, and can be restored."),
  promote: writes("Turns a working note into a durable memory."),
  endSession: writes("Makes the working notes of the caller's scope expire."),
  signal: writes("Reports an event, and sends the memories that name it to review."),
  verify: writes(
    "Reports whether the checks hold. It runs no command check and no http check.",
    "timeout",
    "onProgress",
  ),
  repair: writes(
    "Corrects facts in which only a path, name, number or version has changed, if the server has the project's files.",
  ),
  answer: writes("Answers the question that context asked."),
  approve: writes("Approves a pending memory, or an agent's change."),
  reject: writes("Rejects a pending memory, or an agent's change."),
  dismiss: writes("Takes a memory out of the review queue without changing it."),
  restore: writes("Makes a retired memory live again."),
  undo: writes("Undoes a person's last decision on a memory."),
  pin: writes("Keeps a memory in every context, and stops its confidence from falling with age."),
  unpin: writes("Unpins a memory, so that it ages again."),
  prune: writes("Deletes expired working notes, and archives unused memories that only an agent stated."),
  erase: writes("Erases a memory and all its versions, for good.", "scrubBackups"),
  eraseScope: writes("Erases all memories of the caller's scope, for good.", "scrubBackups"),
  redact: writes("Redacts a text from the memories that contain it, for good.", "scrubBackups"),

  allow: LOCAL,
  backup: LOCAL,
  listBackups: LOCAL,
  scrubBackups: LOCAL,
  maintain: LOCAL,
  embed: LOCAL,
  consolidate: LOCAL,
  importItems: LOCAL,
  load: LOCAL,
  createToken: LOCAL,
  listTokens: LOCAL,
  findToken: LOCAL,
  revokeToken: LOCAL,
};

export const isVerb = (name: string): name is Verb => Object.hasOwn(VERBS, name);

export const REMOTE_VERBS: ReadonlyMap<Verb, Exposure> = new Map(
  Object.entries(VERBS).flatMap(([verb, one]) => (one === LOCAL ? [] : [[verb as Verb, one] as const])),
);

/** The library's text of these notices gives a cause, which may name a path, a host or a command of the server's. */
const WITHOUT_CAUSE: Record<string, string> = {
  "keywords-only": "Searching by keywords only: the server's embedder is not ready.",
  "not-judged": "This will be compared with the other memories later, since the server cannot do that now.",
  "llm-failed": "The server's language model failed, so the store went on without it.",
  unfinished: "It is erased, but its bytes stay in the store's files until the next upkeep.",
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
  const isSeen = ({ scope }: Affected) => sees(handle, toScopeKey(scope));
  const erased = answer.erased.filter(isSeen);
  const unseen = answer.erased.length - erased.length;
  const message = `This also erases ${memories(unseen)} in scopes that this token does not see.`;
  const notices = [...(unseen > 0 ? [{ code: "narrower-scopes", message }] : []), ...answer.notices];
  return { ...answer, erased, redacted: answer.redacted.filter(isSeen), backups: [], notices };
}

function ofBatch({ results }: RememberManyResult): RememberManyResult {
  return {
    results: results.map((one) => ("error" in one ? { error: forCaller(one.error) } : withoutCauses(one))),
  };
}

/** The library's answer, without what belongs to the server's machine or to another scope. */
function answerFor(handle: HandleScope, verb: string, answer: unknown): unknown {
  if (typeof answer !== "object" || answer === null) return answer;
  if (verb === "rememberMany") return ofBatch(answer as RememberManyResult);
  return withoutCauses("backups" in answer ? ofErasure(answer as EraseResult, handle) : answer);
}

/** Of one list in a request. A bad item costs the server far more to refuse than it costs the caller to send. */
const MOST_ITEMS = 10_000;

function admit({ identity }: Caller, verb: Verb, input: unknown): void {
  const exposure = REMOTE_VERBS.get(verb);
  if (!exposure) {
    throw new StilltrueError(
      "forbidden",
      `No token may call ${verb}. Use the stilltrue command on the server.`,
    );
  }
  if (verb === "export" && !identity.remote.service) {
    throw new StilltrueError(
      "forbidden",
      "Only a service token may call export. Use the stilltrue command on the server.",
    );
  }
  if (exposure.effect === "writes" && identity.remote.readOnly)
    throw new StilltrueError("forbidden", `This token is read-only, so it may not call ${verb}.`);
  const withheld = exposure.withholds.find((name) => (input as Record<string, unknown>)[name]);
  if (withheld) throw new StilltrueError("forbidden", `No token may give ${withheld}. Leave it out.`);
  if (Object.values(input as object).some((value) => Array.isArray(value) && value.length > MOST_ITEMS))
    throw new StilltrueError("too-large", "A list has over 10,000 items. Send fewer at a time.");
  if (identity.remote.service) refuseOtherScopes(identity.scope, input as object);
}

/** The one way from a request to the store, for REST and MCP alike. `onFailure` gets the real error, which the caller may not see. */
export function gate(store: VerbRunner, caller: Caller, onFailure: (error: unknown) => void): VerbRunner {
  return {
    async run<Name extends Verb>(verb: Name, input: unknown, { actor }: Identity) {
      // A handle may give up a person's rights, as MCP's does. It can gain nothing.
      const identity = actor === "agent" ? { ...caller.identity, actor } : caller.identity;
      try {
        admit(caller, verb, input);
        return answerFor(identity.scope, verb, await store.run(verb, input, identity)) as ResultOf<Name>;
      } catch (error) {
        onFailure(error);
        throw forCaller(error);
      }
    },
    refuseIfClosed: () => store.refuseIfClosed(),
    close: async () => {},
  };
}
