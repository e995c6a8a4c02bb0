import { StilltrueError } from "../../model/errors.js";
import { asUnicodeEscapes } from "../../util/escapes.js";

export interface Address {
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
