import { isDeepStrictEqual } from "node:util";
import {
  type Item,
  type ListNamespacesOperation,
  type MatchCondition,
  type SearchOperation,
  validateNamespace,
} from "@langchain/langgraph-checkpoint";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import { isFields } from "../../util/json.js";
import type { Slots } from "../slots.js";
import { addressOf, itemOf, keyPrefixOf, type StilltrueItem } from "./items.js";

type Test = (stored: unknown, given: unknown) => boolean;

/** A stored `Date` has become its ISO text, so one in a filter must too. */
const asStored = (given: unknown) => (given instanceof Date ? given.toJSON() : given);

const equals: Test = (stored, given) => stored === given || isDeepStrictEqual(stored, asStored(given));
const isAmong: Test = (stored, given) => Array.isArray(given) && given.some((one) => equals(stored, one));

/** By `Number()`, as in `InMemoryStore`. Two texts that are not numbers, such as ISO dates, go by their characters. */
function difference(stored: unknown, given: unknown): number {
  const asNumber = (value: unknown) =>
    typeof value === "object" && value !== null ? Number.NaN : Number(value);
  const [a, b] = [asNumber(stored), asNumber(given)];
  if (typeof stored === "string" && typeof given === "string" && Number.isNaN(a) && Number.isNaN(b))
    return Number(stored > given) - Number(stored < given);
  return a === b ? 0 : a - b;
}

const OPERATORS = new Map<string, Test>([
  ["$eq", equals],
  ["$ne", (stored, given) => !equals(stored, given)],
  ["$gt", (stored, given) => difference(stored, asStored(given)) > 0],
  ["$gte", (stored, given) => difference(stored, asStored(given)) >= 0],
  ["$lt", (stored, given) => difference(stored, asStored(given)) < 0],
  ["$lte", (stored, given) => difference(stored, asStored(given)) <= 0],
  ["$in", isAmong],
  ["$nin", (stored, given) => !isAmong(stored, given)],
  ["$exists", (stored, given) => (stored !== undefined) === Boolean(given)],
]);

function testsOf(condition: unknown): ((stored: unknown) => boolean)[] {
  const isRecord = isFields(condition) && !(condition instanceof Date);
  const entries = isRecord ? Object.entries(condition) : [];
  if (!isRecord || (entries.length > 0 && !entries.some(([name]) => name.startsWith("$"))))
    return [(stored) => equals(stored, condition)];
  return entries.map(([name, given]) => {
    const test = OPERATORS.get(name);
    if (test) return (stored) => test(stored, given);
    throw new StilltrueError(
      "invalid",
      `The filter has an unknown operator. The operators are: ${[...OPERATORS.keys()].join(", ")}.`,
    );
  });
}

function compileFilter(filter: Record<string, unknown> | undefined): (value: Item["value"]) => boolean {
  const fields = Object.entries(filter ?? {}).map(([name, condition]) => ({
    name,
    tests: testsOf(condition),
  }));
  return (value) =>
    fields.every(({ name, tests }) =>
      tests.every((test) => test(Object.hasOwn(value, name) ? value[name] : undefined)),
    );
}

function checkCounts(counts: Record<string, number | undefined>): void {
  for (const [name, count = 0] of Object.entries(counts)) {
    if (!(count >= 0 && Math.floor(count) === count))
      throw new StilltrueError("invalid", `${name} must be a whole number, 0 or more.`);
  }
}

/** Those that match the query come first. The rest follow with no score, as unindexed ones do in `InMemoryStore`. */
export async function searchItems(slots: Slots, operation: SearchOperation): Promise<StilltrueItem[]> {
  const { namespacePrefix, filter, query, limit = 10, offset = 0 } = operation;
  checkCounts({ limit, offset });
  const prefix = keyPrefixOf(validNamespace(namespacePrefix));
  const passes = compileFilter(filter);
  if (limit === 0) return [];

  const expected = offset + limit;
  const found: StilltrueItem[] = [];
  const seen = new Set<string | null>();
  const gather = async (memories: AsyncIterable<Memory>, isRanked: boolean) => {
    for await (const memory of memories) {
      const item =
        seen.has(memory.key) || !memory.key?.startsWith(prefix) ? undefined : itemOf(slots, memory);
      seen.add(memory.key);
      if (item && passes(item.value))
        found.push(isRanked ? { ...item, score: 1 / (found.length + 1) } : item);
      if (found.length === expected) return;
    }
  };
  if (query?.trim()) await gather(slots.matching(prefix, query, expected), true);
  if (found.length < expected) await gather(slots.under(prefix, { expected, markUsed: true }), false);
  return found.slice(offset);
}

function meets(namespace: string[], { matchType, path }: MatchCondition): boolean {
  const start = matchType === "prefix" ? 0 : namespace.length - path.length;
  return (
    path.length <= namespace.length && path.every((label, at) => [namespace[start + at], "*"].includes(label))
  );
}

export async function listNamespaces(slots: Slots, operation: ListNamespacesOperation): Promise<string[][]> {
  const { matchConditions = [], maxDepth, limit = 100, offset = 0 } = operation;
  checkCounts({ limit, offset, maxDepth });
  if (matchConditions.some(({ matchType }) => matchType !== "prefix" && matchType !== "suffix"))
    throw new StilltrueError("invalid", 'matchType must be "prefix" or "suffix".');
  const path = matchConditions.find(({ matchType }) => matchType === "prefix")?.path ?? [];
  const beforeWildcard = path.includes("*") ? path.slice(0, path.indexOf("*")) : path;

  const names = new Set<string>();
  for await (const { key } of slots.under(keyPrefixOf(validNamespace(beforeWildcard)))) {
    const namespace = addressOf(key)?.namespace;
    if (namespace && matchConditions.every((condition) => meets(namespace, condition)))
      names.add(namespace.slice(0, maxDepth).join(":"));
  }
  return [...names]
    .sort((a, b) => a.localeCompare(b))
    .slice(offset, offset + limit)
    .map((name) => name.split(":"));
}

export function validNamespace(namespace: string[]): string[] {
  validateNamespace(namespace, { allowEmpty: true, allowReservedRoot: true });
  return namespace;
}
