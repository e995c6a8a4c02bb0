import type { InputOf, Verb } from "../operations/registry.js";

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

/** Every verb must stand here, so that none is exposed, or open to a read-only token, by accident. */
const VERBS: { [Name in Verb]: Exposure<keyof InputOf<Name> & string> | typeof LOCAL } = {
  identity: reads("The caller's scope and rights."),
  recall: reads("The served memories that best match a question."),
  context: reads("A block for a prompt."),
  get: reads("One memory, in any status."),
  resolveId: reads("The whole id that starts with a prefix."),
  list: reads("Memories, newest first, a page at a time."),
  history: reads("Every version of a memory, and all that happened to them."),
  review: reads("What waits for a person, most urgent first."),
  stats: reads("Counts of live and dead memories, and of the review queue."),
  health: reads("Ages, what ends soon, and what was written lately."),
  scopes: reads("The scopes that the caller sees, with their counts."),
  curve: reads("A memory's confidence over time."),
  digest: reads("What was written, held and replaced lately."),

  remember: writes("Stores one fact."),
  rememberMany: writes("Stores many facts. One bad input does not stop the others."),
  capture: writes("Proposes memories from the user's turns in a conversation."),
  correct: writes("Supersedes a memory."),
  confirm: writes("Says that a memory is still true."),
  forget: writes("Retires a memory."),
  promote: writes("Writes a working note anew as durable."),
  endSession: writes("Ends the working notes of the caller's scope."),
  signal: writes("Sends to review the memories that name an event."),
  verify: writes("What the checks say. It runs no command and no request.", "timeout", "onProgress"),
  answer: writes("Settles the question that context gave."),
  approve: writes("Accepts a held memory, or an agent's change."),
  reject: writes("Refuses a held memory, or an agent's change."),
  dismiss: writes("Takes a memory out of review as it is."),
  restore: writes("Serves a retired memory again."),
  undo: writes("Takes back a person's last decision on a memory."),
  pin: writes("Keeps a memory in every context, and from decay."),
  unpin: writes("Ends a pin."),
  prune: writes("Deletes ended working notes, and archives the unused."),
  erase: writes("Removes a memory with all its versions, for good.", "scrubBackups"),
  eraseScope: writes("Removes the caller's scope, for good.", "scrubBackups"),
  redact: writes("Removes a span of text, for good.", "scrubBackups"),

  allow: LOCAL,
  backup: LOCAL,
  listBackups: LOCAL,
  scrubBackups: LOCAL,
  maintain: LOCAL,
  embed: LOCAL,
  consolidate: LOCAL,
  importItems: LOCAL,
  load: LOCAL,
  export: LOCAL,
  createToken: LOCAL,
  listTokens: LOCAL,
  findToken: LOCAL,
  revokeToken: LOCAL,
};

export const isVerb = (name: string): name is Verb => Object.hasOwn(VERBS, name);

export const REMOTE_VERBS: ReadonlyMap<Verb, Exposure> = new Map(
  Object.entries(VERBS).flatMap(([verb, one]) => (one === LOCAL ? [] : [[verb as Verb, one] as const])),
);
