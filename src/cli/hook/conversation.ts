import type { Memory } from "../../model/memory.js";
import type { HookEvent } from "./event.js";

const MOST_SHOWN = 2000;

/** A memory that the model has seen, with the codes of the warnings that it bore. */
export interface Shown {
  id: string;
  warnings: string[];
}

/** What the hook keeps from one event of a conversation to the next. */
export interface Conversation {
  /** Null once it has ended. It may still be resumed. */
  openedAt: number | null;
  /** Where its working notes go. Null until the store has told. */
  scope: string | null;
  /** Oldest first. */
  shown: Shown[];
  hasAsked: boolean;
  /** The findings in the memory files have yet to be delivered. */
  awaitsReport: boolean;
  /** The codes of the problems that the person has been told of. */
  told: string[];
}

/** The conversation as an event leaves it, before anything is answered. */
export function advance(
  earlier: Conversation | undefined,
  { name, source }: HookEvent,
  at: number,
): Conversation {
  const known = earlier ?? {
    openedAt: at,
    scope: null,
    shown: [],
    hasAsked: false,
    awaitsReport: false,
    told: [],
  };
  if (name === "SessionEnd") return { ...known, openedAt: null };
  const open = { ...known, openedAt: known.openedAt ?? at };
  if (name === "UserPromptSubmit") return open;
  // Only a resumed conversation still has what it was shown.
  return { ...open, shown: source === "resume" ? open.shown : [], awaitsReport: true };
}

export function withShown(before: readonly Shown[], memories: readonly Memory[]): Shown[] {
  const added = memories.map(({ id, warnings }) => ({ id, warnings: warnings.map(({ code }) => code) }));
  return [...before.filter(({ id }) => !added.some((one) => one.id === id)), ...added].slice(-MOST_SHOWN);
}
