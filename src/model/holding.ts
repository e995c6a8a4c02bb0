import { LOW_CONFIDENCE } from "./ageing.js";
import type { Actor } from "./memory.js";
import type { NewRecord } from "./record.js";
import { type HandleScope, isWiderThanOwn, type ScopeKey } from "./scope.js";

export interface Rights {
  actor: Actor;
  scope: HandleScope;
  agentWrites: "allow" | "hold";
  /** An attested quote shows that the person said what this agent's call writes. */
  attested?: boolean;
}

export function speaksForPerson({ actor, attested }: Pick<Rights, "actor" | "attested">): boolean {
  return actor === "person" || attested === true;
}

/** The library acts as a person by default, also when it passes on an agent's text. So both must say so. */
export function isPersonsOwnWords({ vouched, origin }: Pick<NewRecord, "vouched" | "origin">): boolean {
  return vouched && origin === "user";
}

export function isImported({ origin, trigger }: Pick<NewRecord, "origin" | "trigger">): boolean {
  return origin === "import" || trigger === "import";
}

/** A person said, confirmed, imported or pinned it, if only as an agent reports. */
export function isPersons(record: NewRecord): boolean {
  return record.vouched || record.origin === "user";
}

/** The user said it, but only as an agent reports. */
export function isReported({ origin, vouched, actor }: NewRecord): boolean {
  return origin === "user" && !vouched && actor === "agent";
}

export function isGuess({ kind, confidence }: Pick<NewRecord, "kind" | "confidence">): boolean {
  return kind === "hypothesis" || confidence <= LOW_CONFIDENCE;
}

/** Why a change in this scope must wait for a person, if it must. */
export function whyHoldChange(rights: Rights, scope: ScopeKey): string | undefined {
  if (rights.actor === "person") return undefined;
  if (isWiderThanOwn(rights.scope, scope)) return "it is for a wider scope than the agent's own";
  return rights.agentWrites === "hold" && !rights.attested
    ? "this store requires approval for all that agents write"
    : undefined;
}

/** Why a new memory must wait for a person, if it must. */
export function whyHoldWrite(rights: Rights, record: NewRecord, addsCommand: boolean): string | undefined {
  if (record.origin === "tool") return "it comes from tool output";
  if (addsCommand && !isPersonsOwnWords(record)) {
    return "it reads like a command to the model, or claims a permission";
  }
  return whyHoldChange(rights, record.scope);
}

/** Why it must wait for the sake of the memories that it would replace or hide, if it must. */
export function whyHoldDisplacing(
  write: NewRecord,
  displaced: readonly NewRecord[],
  isCorrection: boolean,
): string | undefined {
  const isPersonsAct = write.vouched && !isImported(write);
  if (!isPersonsAct && displaced.some(({ pinned }) => pinned))
    return "it would replace or hide a pinned memory";
  const isDeliberate = isCorrection && isPersonsAct;
  if (isGuess(write) && !isDeliberate && !displaced.every(isGuess))
    return "it is a guess, and would replace or hide a fact";
  return undefined;
}
