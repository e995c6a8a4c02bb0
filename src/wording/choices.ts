import type { Memory } from "../model/memory.js";
import type { ReviewItem } from "../model/review.js";

/** One call on the store. `undo(id)` takes it back. */
export type Step =
  | { verb: "approve" | "reject" | "confirm" | "dismiss"; id: string }
  | { verb: "forget"; id: string; reason: string; supersededBy?: string | undefined };

export interface Choice {
  key: string;
  label: string;
  /** In order. */
  steps: Step[];
}

export const EDIT = { key: "e", label: "edit" };
export const UNDO = { key: "u", label: "undo" };
export const SKIP = { key: "s", label: "skip" };

/** What a person's edit gives to `correct`, beside the fact. */
export const EDITED = { source: "review", origin: "user" } as const;

export function isEditable({ status }: Memory): boolean {
  return status === "live" || status === "pending";
}

/** The answers that fit an item. `y` always agrees with the card, and `n` never does. */
export function choicesFor({ memory, reasons, related }: ReviewItem): Choice[] {
  const { id } = memory;
  const final = (key: string, label: string, verb: "approve" | "reject" | "confirm" | "dismiss"): Choice => ({
    key,
    label,
    steps: [{ verb, id }],
  });
  const forget = ({ id }: Memory, successor?: Memory): Step => ({
    verb: "forget",
    id,
    reason: "in review",
    supersededBy: successor?.id,
  });
  const forgetting = (label: string, successor?: Memory): Choice => ({
    key: "n",
    label,
    steps: [forget(memory, successor)],
  });
  const rivals = related.filter(({ warnings }) => warnings.some(({ code }) => code === "conflict"));

  switch (reasons[0]) {
    case "check-failed":
      return [
        final("y", "still true", "confirm"),
        forgetting("no longer true"),
        final("f", "leave it flagged", "dismiss"),
      ];
    case "pending":
      return [final("y", "approve", "approve"), final("n", "reject", "reject")];
    case "agent-change":
      return [final("y", "keep the change", "approve"), final("n", "bring mine back", "reject")];
    case "conflict":
      return [
        {
          key: "y",
          label: "the first is true",
          steps: [...rivals.map((rival) => forget(rival)), { verb: "confirm", id }],
        },
        forgetting("the other is true"),
        final("b", "both are true", "dismiss"),
      ];
    case "duplicate":
      return [final("y", "keep both", "dismiss"), forgetting("drop the first", related[0])];
    default:
      return [
        final("y", "still true", "confirm"),
        forgetting("no longer true"),
        final("f", "fine as it is", "dismiss"),
      ];
  }
}
