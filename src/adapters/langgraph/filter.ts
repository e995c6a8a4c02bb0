import { isDeepStrictEqual } from "node:util";
import type { Item } from "@langchain/langgraph-checkpoint";
import { StilltrueError } from "../../model/errors.js";

type Test = (held: unknown, given: unknown) => boolean;

/** A stored `Date` has become its ISO text, so one in a filter must too. */
const asStored = (given: unknown) => (given instanceof Date ? given.toJSON() : given);

const equals: Test = (held, given) => held === given || isDeepStrictEqual(held, asStored(given));
const isAmong: Test = (held, given) => Array.isArray(given) && given.some((one) => equals(held, one));

/** By `Number()`, as in `InMemoryStore`. Two texts that are not numbers, such as ISO dates, go by their characters. */
function difference(held: unknown, given: unknown): number {
  const asNumber = (value: unknown) =>
    typeof value === "object" && value !== null ? Number.NaN : Number(value);
  const [a, b] = [asNumber(held), asNumber(given)];
  if (typeof held === "string" && typeof given === "string" && Number.isNaN(a) && Number.isNaN(b))
    return Number(held > given) - Number(held < given);
  return a === b ? 0 : a - b;
}

const OPERATORS = new Map<string, Test>([
  ["$eq", equals],
  ["$ne", (held, given) => !equals(held, given)],
  ["$gt", (held, given) => difference(held, asStored(given)) > 0],
  ["$gte", (held, given) => difference(held, asStored(given)) >= 0],
  ["$lt", (held, given) => difference(held, asStored(given)) < 0],
  ["$lte", (held, given) => difference(held, asStored(given)) <= 0],
  ["$in", isAmong],
  ["$nin", (held, given) => !isAmong(held, given)],
  ["$exists", (held, given) => (held !== undefined) === Boolean(given)],
]);

function testsOf(condition: unknown): ((held: unknown) => boolean)[] {
  const isRecord =
    typeof condition === "object" &&
    condition !== null &&
    !Array.isArray(condition) &&
    !(condition instanceof Date);
  const entries = isRecord ? Object.entries(condition) : [];
  if (!isRecord || (entries.length > 0 && !entries.some(([name]) => name.startsWith("$"))))
    return [(held) => equals(held, condition)];
  return entries.map(([name, given]) => {
    const test = OPERATORS.get(name);
    if (test) return (held) => test(held, given);
    throw new StilltrueError(
      "invalid",
      `The filter has an unknown operator. The operators are: ${[...OPERATORS.keys()].join(", ")}.`,
    );
  });
}

export function compileFilter(
  filter: Record<string, unknown> | undefined,
): (value: Item["value"]) => boolean {
  const fields = Object.entries(filter ?? {}).map(([name, condition]) => ({
    name,
    tests: testsOf(condition),
  }));
  return (value) =>
    fields.every(({ name, tests }) =>
      tests.every((test) => test(Object.hasOwn(value, name) ? value[name] : undefined)),
    );
}
