import type { Check } from "../../model/check.js";
import type { Memory } from "../../model/memory.js";
import type { KnownReason, ReviewItem, Suggestion } from "../../model/review.js";
import { groupBy } from "../../util/collections.js";
import { counted, dated, oneLine } from "./values.js";

/** One call on the store. `undo(id)` takes it back. */
export type Step =
  | { verb: "approve" | "reject" | "restore"; id: string }
  | { verb: "confirm"; id: string; checks?: Check[] }
  | { verb: "dismiss"; id: string; reasons: KnownReason[] }
  | ({ verb: "correct"; id: string } & Suggestion & typeof TAKEN)
  | { verb: "forget"; id: string; reason: string; supersededBy?: string | undefined };

export interface Choice {
  key: string;
  label: string;
  /** In order. */
  steps: Step[];
  /** The words that it keeps, where those are not the card's own. */
  keeps?: string;
}

export const TAKE = { key: "t", label: "take the suggestion" };
export const EDIT = { key: "e", label: "edit" };
export const UNDO = { key: "u", label: "undo" };
export const SKIP = { key: "s", label: "skip" };

const TAKEN = { source: "review", origin: "user" } as const;

/** What a person's edit gives to `correct`, beside the fact. */
export const EDITED = { ...TAKEN, flagIfFalse: true } as const;

export function isEditable({ status }: Memory): boolean {
  return status === "live" || status === "pending";
}

const disputes = ({ warnings }: Memory, { id }: Memory) =>
  warnings.some(({ code, message }) => code === "conflict" && message.includes(` ${id}.`));

const rivalsIn = ({ memory, related }: ReviewItem) => related.filter((other) => disputes(memory, other));

const PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];
/** For each side of a conflict in turn. These letters have no other use in a review. */
const SIDE_KEYS = "ynmlihgdv";

function sideName(place: number, sides: number): string {
  if (place === 1 && sides === 2) return "the other";
  return place < PLACES.length ? `the ${PLACES[place]}` : `number ${place + 1}`;
}

function forget({ id }: Memory, successor?: Memory): Step {
  return { verb: "forget", id, reason: "in review", supersededBy: successor?.id };
}

/** The side that is true retires only those that it is at odds with. */
function sidesOf(item: ReviewItem): Choice[] {
  const sides = [item.memory, ...rivalsIn(item)];
  return sides.map((winner, place) => ({
    key: SIDE_KEYS.charAt(place),
    label: `${sideName(place, sides.length)} is true`,
    keeps: winner.fact,
    steps: [
      ...sides
        .filter((other) => disputes(winner, other) || disputes(other, winner))
        .map((loser) => forget(loser)),
      { verb: "confirm", id: winner.id },
    ],
  }));
}

/** The answers that fit an item. `y` always agrees with the card, and `n` never does. */
export function choicesFor(item: ReviewItem): Choice[] {
  const { memory, reasons, related, suggestion } = item;
  const { id } = memory;
  const final = (key: string, label: string, verb: "approve" | "reject" | "confirm"): Choice => ({
    key,
    label,
    steps: [{ verb, id }],
  });
  // An answer is to the question that the card asks. The memory's other reasons get a card of their own.
  const leaving = (key: string, label: string, ...reasons: KnownReason[]): Choice => ({
    key,
    label,
    steps: [{ verb: "dismiss", id, reasons }],
  });
  const forgetting = (label: string, successor?: Memory): Choice => ({
    key: "n",
    label,
    steps: [forget(memory, successor)],
  });

  switch (reasons[0]) {
    case "check-failed":
    case "evidence-changed":
      return [
        ...(suggestion
          ? [
              {
                ...TAKE,
                keeps: suggestion.fact,
                steps: [{ verb: "correct", id, ...suggestion, ...TAKEN } as const],
              },
            ]
          : []),
        final("y", "still true", "confirm"),
        forgetting("no longer true"),
        leaving("f", "leave it flagged", "check-failed", "evidence-changed"),
      ];
    case "pending":
      return [final("y", "approve", "approve"), final("n", "reject", "reject")];
    case "agent-change":
      return [final("y", "keep the change", "approve"), final("n", "bring mine back", "reject")];
    case "conflict": {
      const sides = sidesOf(item);
      return [...sides, leaving("b", `${sides.length > 2 ? "all" : "both"} are true`, "conflict")];
    }
    case "duplicate":
      return [leaving("y", "keep both", "duplicate"), forgetting("forget the first", related[0])];
    default:
      return [
        final("y", "still true", "confirm"),
        forgetting("no longer true"),
        leaving("f", "fine as it is", "recheck"),
      ];
  }
}

/** These cards have the same keys, so one answer can serve them all. */
export const isAboutFiles = ({ reasons: [first] }: ReviewItem) =>
  first === "check-failed" || first === "evidence-changed";

/** Choices with one key as one, which says how many it serves. */
export function joined(choices: readonly Choice[]): Choice[] {
  return [...groupBy(choices, ({ key }) => key)]
    .sort(([a], [b]) => Number(b === TAKE.key) - Number(a === TAKE.key))
    .map(([key, each]) => ({
      key,
      label: `${each[0]?.label} (${each.length})`,
      steps: each.flatMap(({ steps }) => steps),
    }));
}

export const WHY: Record<string, string> = {
  "check-failed": "A check fails",
  pending: "Pending your approval",
  conflict: "Conflicts with another memory",
  "agent-change": "An agent changed what you said",
  "evidence-changed": "What it rested on has changed",
  recheck: "An event calls for a recheck",
  "low-confidence": "Low confidence",
  unconfirmed: "Not confirmed for over 90 days",
  duplicate: "Duplicate of another memory",
  unused: "Not used for 180 days",
};

const RELATED: Record<string, string> = {
  pending: "It would replace",
  "agent-change": "In its place",
  duplicate: "The other",
};

export function requestInWords({ verb, reason, expiresAt }: NonNullable<ReviewItem["request"]>): string {
  const end =
    expiresAt === undefined
      ? ""
      : expiresAt === null
        ? ", with no expiry"
        : `, to expire ${dated(expiresAt)}`;
  return oneLine(`An agent asks to ${verb} it${end}${reason === null ? "." : `: ${reason}`}`);
}

/** Why an item waits, most urgent first. */
export function reasonsInWords({ memory, reasons }: ReviewItem): string[] {
  return reasons.map((reason) =>
    reason === "unconfirmed" && memory.confirmedAt === null ? "Came with no date" : (WHY[reason] ?? reason),
  );
}

/** What one of an item's related memories is to it. */
export function relationInWords(item: ReviewItem, other: Memory): string {
  const { reasons, request } = item;
  if (other.status === "pending" && (request || reasons[0] !== "pending"))
    return "A correction that waits for approval";
  const rivals = rivalsIn(item);
  if (reasons[0] === "conflict" && rivals.includes(other)) {
    const name = sideName(rivals.indexOf(other) + 1, rivals.length + 1);
    return name.charAt(0).toUpperCase() + name.slice(1);
  }
  return (
    (!request && RELATED[reasons[0] ?? ""]) || (rivals.includes(other) ? "In conflict with it" : "Related")
  );
}

/** What waits besides a person's part. */
export function othersInWords(others: number): string {
  return `${counted(others, "other")} ${others === 1 ? "does" : "do"} not need a person: an agent can settle ${others === 1 ? "it" : "them"} from the files, or ${others === 1 ? "it is" : "they are"} only old.`;
}
