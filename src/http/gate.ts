import { StilltrueError } from "../model/errors.js";
import type { Identity } from "../operations/operation.js";
import type { ResultOf, Verb } from "../operations/registry.js";
import type { Runner } from "../store/connection.js";
import { answerFor } from "./answers.js";
import type { Caller } from "./callers.js";
import { forCaller } from "./failures.js";
import { REMOTE_VERBS } from "./verbs.js";

/** Each item costs far more to refuse than to send. */
const MOST_ITEMS = 10_000;

function admit({ identity }: Caller, verb: Verb, input: unknown): void {
  const exposure = REMOTE_VERBS.get(verb);
  if (!exposure) {
    throw new StilltrueError(
      "forbidden",
      `No token may call ${verb}. Use the stilltrue command on the server.`,
    );
  }
  if (exposure.effect === "writes" && identity.remote.readOnly)
    throw new StilltrueError("forbidden", `This token is read-only, so it may not call ${verb}.`);
  const withheld = exposure.withholds.find((name) => (input as Record<string, unknown>)[name]);
  if (withheld) throw new StilltrueError("forbidden", `No token may give ${withheld}. Leave it out.`);
  if (Object.values(input as object).some((value) => Array.isArray(value) && value.length > MOST_ITEMS))
    throw new StilltrueError("too-large", "A list has over 10,000 items. Send fewer at a time.");
}

/** The one way from a request to the store, for REST and MCP alike. `onFailure` hears what the caller may not. */
export function gate(store: Runner, caller: Caller, onFailure: (error: unknown) => void): Runner {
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
