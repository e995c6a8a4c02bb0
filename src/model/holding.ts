import type { Actor } from "./memory.js";
import type { NewRecord } from "./record.js";
import { type HandleScope, isWiderThanOwn, type ScopeKey } from "./scope.js";

export interface Rights {
  actor: Actor;
  scope: HandleScope;
  agentWrites: "allow" | "hold";
}

/** The library acts as a person by default, also when it passes on an agent's text. So both must say so. */
export function isPersonsOwnWords({ actor, origin }: Pick<NewRecord, "actor" | "origin">): boolean {
  return actor === "person" && origin === "user";
}

export function isImported({ origin, trigger }: Pick<NewRecord, "origin" | "trigger">): boolean {
  return origin === "import" || trigger === "import";
}

/** Why a change in this scope must wait for a person, if it must. */
export function whyHoldChange(rights: Rights, scope: ScopeKey): string | undefined {
  if (rights.actor === "person") return undefined;
  if (isWiderThanOwn(rights.scope, scope)) return "it reaches beyond the agent's own scope";
  return rights.agentWrites === "hold" ? "this store holds what agents write" : undefined;
}

/** Why a new memory must wait for a person, if it must. */
export function whyHoldWrite(rights: Rights, record: NewRecord): string | undefined {
  if (record.origin === "tool") return "it comes from tool output";
  if (record.instructionLike && !isPersonsOwnWords(record)) {
    return "it reads like a command to the model, or claims a permission";
  }
  return whyHoldChange(rights, record.scope);
}
