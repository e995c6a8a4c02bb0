import type { Memory } from "../../model/memory.js";
import type { ReviewItem } from "../../operations/review.js";
import type { Store } from "../../store/store.js";

export interface Choice {
  key: string;
  label: string;
  /** Gives the ids that it decided on, in order. */
  decide(): Promise<string[]>;
}

/** The answers that fit an item. `y` always agrees with the card, and `n` never does. */
export function choicesFor(store: Store, { memory, reasons, related }: ReviewItem): Choice[] {
  const { id } = memory;
  const final = (key: string, label: string, verb: "approve" | "reject" | "confirm" | "dismiss"): Choice => ({
    key,
    label,
    decide: () => store[verb](id).then(() => [id]),
  });
  const forgetting = (label: string, successor?: Memory): Choice => ({
    key: "n",
    label,
    decide: () => store.forget(id, { reason: "in review", supersededBy: successor?.id }).then(() => [id]),
  });
  const rivals = related.filter(({ warnings }) => warnings.some(({ code }) => code === "conflict"));

  async function overruleRivals(): Promise<string[]> {
    for (const rival of rivals) await store.forget(rival.id, { reason: "in review" });
    await store.confirm(id);
    return [...rivals.map((rival) => rival.id), id];
  }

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
        { key: "y", label: "the first is true", decide: overruleRivals },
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
