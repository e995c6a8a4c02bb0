import type { Item, SearchItem } from "@langchain/langgraph-checkpoint";
import { StilltrueError } from "../../model/errors.js";
import type { Memory, Warning } from "../../model/memory.js";
import { isJson } from "../../operations/input/fields.js";
import type { Entry, Slots } from "../slots.js";
import { addressOf } from "./address.js";
import { textOf, valueInText } from "./value-text.js";

/** What `get` and `search` give. */
export interface StilltrueItem extends SearchItem {
  /** Present only if there is something to know before relying on it, such as its age. */
  warnings?: Warning[];
}

const MAX_DEPTH = 30;

/** A copy as JSON keeps it, so that the caller may go on changing its own. */
export function asJson(value: unknown): Item["value"] {
  if (value !== undefined && isJson(value, MAX_DEPTH)) return JSON.parse(JSON.stringify(value));
  throw new StilltrueError(
    "invalid",
    `An item's value must be JSON, nested at most ${MAX_DEPTH} deep: no Map, Set, BigInt, function or cycle.`,
  );
}

function createdAtOf({ metadata, createdAt }: Memory): string {
  const first = metadata.createdAt;
  // A redaction may have taken part of it.
  return typeof first === "string" && !Number.isNaN(Date.parse(first)) ? first : createdAt;
}

export function entryOf(key: string, value: Item["value"], previous: Memory | undefined): Entry {
  return { key, fact: textOf(value), metadata: { value, createdAt: previous && createdAtOf(previous) } };
}

export function itemOf(slots: Slots, memory: Memory): StilltrueItem | undefined {
  const address = addressOf(memory.key);
  if (!address) return undefined;
  const { fact, metadata, warnings } = memory;
  const isImported = memory.trigger === "import" && memory.verbatim && "value" in metadata;
  return {
    ...address,
    // A correction inherits the metadata, and with it the value that was wrong.
    value:
      isImported || slots.isAsWritten(memory)
        ? (metadata.value as Item["value"])
        : valueInText(fact, metadata.value),
    createdAt: new Date(createdAtOf(memory)),
    updatedAt: new Date(memory.createdAt),
    ...(warnings.length > 0 && { warnings }),
  };
}
