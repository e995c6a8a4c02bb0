// Only types come from LangGraph here, since an import makes these keys where it is not installed.

import type { Item, SearchItem } from "@langchain/langgraph-checkpoint";
import { parse } from "yaml";
import { StilltrueError } from "../../model/errors.js";
import type { Memory, Warning } from "../../model/memory.js";
import { isJson } from "../../operations/input/fields.js";
import { attempt } from "../../util/errors.js";
import { asUnicodeEscapes } from "../../util/escaping.js";
import type { SlotEntry, Slots } from "../slots.js";

interface Address {
  namespace: string[];
  key: string;
}

const MAX_KEY_LENGTH = 1000;

/** What a memory's key would lose or refuse, and the escape character itself. */
const FRAGILE = /[\\\0\p{Surrogate}]|\s$/gu;

/** A label holds no colon and is never empty, so two colons end the namespace. */
const MEMORY_KEY = /^langgraph:((?:[^:]+:)*):(.*)$/s;

function escapeText(text: string): string {
  return text.replace(FRAGILE, asUnicodeEscapes);
}

function unescapeText(text: string): string {
  return text.replace(/\\u([0-9a-f]{4})/g, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

function withinLimit(memoryKey: string): string {
  if (memoryKey.length <= MAX_KEY_LENGTH) return memoryKey;
  throw new StilltrueError(
    "invalid",
    "The namespace and key are too long: keep them to 1,000 characters in all.",
  );
}

/** What the keys of all items in this namespace, and in those below it, start with. */
export function keyPrefixOf(namespace: string[]): string {
  return withinLimit(`langgraph:${namespace.map((label) => `${escapeText(label)}:`).join("")}`);
}

/** As in `langgraph:users:alice::food`. */
export function memoryKeyOf({ namespace, key }: Address): string {
  if (typeof key !== "string") throw new StilltrueError("invalid", "An item's key must be a string.");
  return withinLimit(`${keyPrefixOf(namespace)}:${escapeText(key)}`);
}

export function addressOf(memoryKey: string | null): Address | undefined {
  const [, labels, key] = MEMORY_KEY.exec(memoryKey ?? "") ?? [];
  if (labels === undefined || key === undefined) return undefined;
  return { namespace: labels.split(":").slice(0, -1).map(unescapeText), key: unescapeText(key) };
}

const isBranch = (value: unknown): value is object =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

const leafText = (value: unknown) =>
  typeof value === "string" && value.trim() !== "" ? value : JSON.stringify(value);

function linesOf(branch: object, indent: string): string[] {
  return Object.entries(branch).flatMap(([name, value]) => {
    const lead = indent + (Array.isArray(branch) ? "-" : `${name}:`);
    return isBranch(value) ? [lead, ...linesOf(value, `${indent}  `)] : [`${lead} ${leafText(value)}`];
  });
}

/**
 * A value for a person to read, as `name: text` lines. Unlike in JSON or YAML, no string is escaped or indented,
 * so that search, the screen and redaction all meet it as it was written.
 */
export function textOfValue(value: unknown): string {
  return (isBranch(value) ? linesOf(value, "").join("\n") : leafText(value)).replaceAll("\0", "\ufffd");
}

/** The value that a person means by a correction: JSON, `name: text` lines, or a plain sentence. */
function valueInText(text: string, corrected: unknown): Record<string, unknown> {
  // A sentence need not be YAML.
  const parsed: unknown = attempt(() => parse(text, { logLevel: "error" }));
  if (isBranch(parsed) && !Array.isArray(parsed)) return { ...parsed };
  const fields = isBranch(corrected) ? Object.entries(corrected) : [];
  const [sole, other] = fields.filter(([, value]) => typeof value === "string");
  return sole && !other ? { ...Object.fromEntries(fields), [sole[0]]: text } : { text };
}

/** What `get` and `search` give. Its `score` is 1 divided by its rank, and not a similarity. */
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

export function entryOfItem(key: string, value: Item["value"], previous: Memory | undefined): SlotEntry {
  return { key, fact: textOfValue(value), metadata: { value, createdAt: previous && createdAtOf(previous) } };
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

/** When an item expires: in a number of minutes, as in `PostgresStore`, or what `expires` takes, such as `"7d"` or a `Date`. */
export type Ttl = number | string | Date;

/** One expiry for all items, or a function that gives each item's. */
export type DefaultTtl = Ttl | ((item: Pick<Item, "namespace" | "key" | "value">) => Ttl | null | undefined);

/** A duration and not a date, since only the store knows its clock. */
export function expiresOf(ttl: Ttl | null | undefined): string | Date | undefined {
  if (typeof ttl !== "number") return ttl ?? undefined;
  if (ttl > 0 && Number.isFinite(ttl)) return `${Math.max(ttl * 60, 0.001).toFixed(3)}s`;
  throw new StilltrueError(
    "invalid",
    'ttl must be a number of minutes above 0, or text such as "7d" or "never".',
  );
}
