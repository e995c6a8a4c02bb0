import type {
  ListNamespacesOperation,
  MatchCondition,
  SearchOperation,
} from "@langchain/langgraph-checkpoint";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import type { Slots } from "../slots.js";
import { addressOf, keyPrefixOf } from "./address.js";
import { compileFilter } from "./filter.js";
import { itemOf, type StilltrueItem } from "./item.js";
import { checked } from "./namespace.js";

function checkCounts(counts: Record<string, number | undefined>): void {
  for (const [name, count = 0] of Object.entries(counts)) {
    if (!(count >= 0 && Math.floor(count) === count))
      throw new StilltrueError("invalid", `${name} must be a whole number, 0 or more.`);
  }
}

/** Those that match the query come first. The rest follow with no score, as unindexed ones do in `InMemoryStore`. */
export async function search(slots: Slots, operation: SearchOperation): Promise<StilltrueItem[]> {
  const { namespacePrefix, filter, query, limit = 10, offset = 0 } = operation;
  checkCounts({ limit, offset });
  const prefix = keyPrefixOf(checked(namespacePrefix));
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
  for await (const { key } of slots.under(keyPrefixOf(checked(beforeWildcard)))) {
    const namespace = addressOf(key)?.namespace;
    if (namespace && matchConditions.every((condition) => meets(namespace, condition)))
      names.add(namespace.slice(0, maxDepth).join(":"));
  }
  return [...names]
    .sort((a, b) => a.localeCompare(b))
    .slice(offset, offset + limit)
    .map((name) => name.split(":"));
}
