import { posix } from "node:path";
import * as z from "zod";
import { MOST_CHECKS } from "../../model/attached-checks.js";
import { CHECK_TYPES, type Check, type FieldSchemas } from "../../model/check.js";
import { LONGEST_CITATION, MOST_CITATIONS } from "../../model/citation.js";
import * as field from "./fields.js";

const LONGEST_TEXT = 2000;

function staysInside(path: string): boolean {
  const plain = posix.normalize(path.replaceAll("\\", "/"));
  return !/^(?:\/|[a-z]:\/|~(?:\/|$)|\.\.(?:\/|$))/i.test(plain);
}

export const pathInRoot = field
  .text(1000)
  .refine(staysInside, "must be relative to the project's root, and stay inside it");

/** A memory's own list can be passed back. */
export const citationsInput = z
  .array(
    z.strictObject({ path: pathInRoot, text: field.text(LONGEST_CITATION), allowed: z.boolean().optional() }),
  )
  .max(MOST_CITATIONS)
  .describe("The lines that the fact rests on, copied from the project's files.");

const SCHEMAS: FieldSchemas = {
  z,
  path: pathInRoot,
  label: field.label,
  text: field.text(LONGEST_TEXT),
  exactText: z
    .string()
    .max(LONGEST_TEXT)
    .refine((value) => !value.includes("\0"), "contains a NUL character: give text"),
  json: z.custom<unknown>(
    (value) => value !== undefined && field.isJson(value) && JSON.stringify(value).length <= LONGEST_TEXT,
    `is required, as plain JSON of at most ${LONGEST_TEXT} characters`,
  ),
};

/** What an answer adds to a check is let through, so that a memory's list can be passed back. */
const answered = z.object({
  derived: z.boolean().optional(),
  result: z.string().optional(),
  evidence: z.string().optional(),
  allowed: z.boolean().optional(),
});

type CheckInput = Check & z.output<typeof answered>;

const shapes: z.ZodObject[] = CHECK_TYPES.map(({ type, fields }) =>
  z.strictObject({ type: z.literal(type), ...fields(SCHEMAS), ...answered.shape }),
);

const anyCheck: z.ZodType = z.discriminatedUnion(
  "type",
  shapes as [z.ZodObject],
  `must be one of: ${CHECK_TYPES.map(({ type }) => type).join(", ")}`,
);

/** Each descriptor's fields are held to its type, which is lost in the list. */
export const checksInput = z.array(anyCheck as z.ZodType<CheckInput, CheckInput>).max(MOST_CHECKS);
