import * as z from "zod";
import { KINDS, STATUSES, TIERS } from "../../model/memory.js";
import { SCOPE_FIELDS, type ScopeFields } from "../../model/scope.js";

export const MAX_FACT_BYTES = 100 * 1024;
const MAX_METADATA_BYTES = 100 * 1024;
const MAX_METADATA_DEPTH = 32;

/** Text that every database stores unchanged. */
export function text(maxLength: number) {
  return z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .overwrite((value) => value.toWellFormed())
    .refine((value) => !value.includes("\0"), "contains a NUL character: give text, saved as UTF-8");
}

export const fact = text(MAX_FACT_BYTES)
  .refine((value) => Buffer.byteLength(value) <= MAX_FACT_BYTES, "is over 100 KB: split it into single facts")
  .describe("One self-contained fact, at most 100 KB.");
export const id = text(200).describe("The id of a memory.");
export const label = text(200);
export const key = text(1000);
export const reason = text(2000);
export const quote = text(10_000).describe("The user's own sentence that says so, word for word.");
export const kind = z.enum(KINDS);
export const tier = z.enum(TIERS);
export const LONGEST_QUERY = 10_000;
export const query = text(LONGEST_QUERY).describe("A question or keywords, at most 10,000 characters.");

const date = z
  .date()
  .refine(
    (value) => value.getUTCFullYear() >= 0 && value.getUTCFullYear() <= 9999,
    "must lie in the years 0 to 9999",
  );
export const when = z.union([text(200), date], "must be a valid Date, or text such as 2027-03-31");

export const status = z.union(
  [z.enum([...STATUSES, "all"]), z.array(z.enum(STATUSES)).min(1)],
  `must be "all", or one or more of: ${STATUSES.join(", ")}`,
);

function isScopeFields(value: unknown): value is ScopeFields {
  if (typeof value !== "object" || value === null) return false;
  const entries = Object.entries(value);
  const isField = (name: string) => SCOPE_FIELDS.some((field) => field === name);
  return entries.length > 0 && entries.every(([name, held]) => isField(name) && key.safeParse(held).success);
}

/** An empty scope, or an empty value in one, must never quietly mean "everyone". */
export function scope<const Word extends string = never>(...words: Word[]) {
  return z
    .custom<ScopeFields | Word>(
      (value) => words.some((word) => word === value) || isScopeFields(value),
      `must ${words.length > 0 ? `be "${words.join('", "')}", or ` : ""}have one or more of ${SCOPE_FIELDS.join(", ")}, each with a value that is not empty`,
    )
    .overwrite((value) => (typeof value === "string" ? value : { ...value }));
}

export function isJson(value: unknown, depth = MAX_METADATA_DEPTH): boolean {
  if (typeof value === "bigint" || typeof value === "function" || typeof value === "symbol") return false;
  if (typeof value !== "object" || value === null) return true;
  if (depth === 0 || value instanceof Map || value instanceof Set) return false;
  return Object.values(value).every((inner) => isJson(inner, depth - 1));
}

export const metadata = z
  .record(z.string(), z.unknown())
  .refine((value) => isJson(value), {
    error: `must be plain JSON, nested at most ${MAX_METADATA_DEPTH} deep`,
    abort: true,
  })
  .refine(
    (value) => Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES,
    "is over 100 KB: shorten it",
  );

export function callback<Callback>() {
  return z.custom<Callback>((value) => typeof value === "function", "must be a function");
}

export function iterable<Items>(problem: string) {
  const isIterable = (items: unknown) =>
    typeof items === "object" &&
    items !== null &&
    (Symbol.iterator in items || Symbol.asyncIterator in items);
  return z.custom<Items>(isIterable, problem);
}
