import { posix } from "node:path";
import * as z from "zod";
import { MOST_CHECKS } from "../../model/attached-checks.js";
import { RUNNERS } from "../../model/check.js";
import * as field from "./fields.js";

const LONGEST_TEXT = 2000;

function staysInside(path: string): boolean {
  const plain = posix.normalize(path.replaceAll("\\", "/"));
  return !/^(?:\/|[a-z]:\/|~(?:\/|$)|\.\.(?:\/|$))/i.test(plain);
}

function isWebAddress(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

const path = field
  .text(1000)
  .refine(staysInside, "must be relative to the project's root, and stay inside it");

/** Spaces count here, so it is not trimmed. */
const exactText = z
  .string()
  .max(LONGEST_TEXT)
  .refine((value) => !value.includes("\0"), "holds a NUL character: give text");
const wanted = exactText.min(1);

const equals = z.custom<unknown>(
  (value) => value !== undefined && field.isJson(value) && JSON.stringify(value).length <= LONGEST_TEXT,
  `is required, as plain JSON of at most ${LONGEST_TEXT} characters`,
);

function expectation(codeField: "exitCode" | "status", meaning: string, least: number, most: number) {
  const code = z.int().min(least).max(most);
  const both = z.strictObject({ contains: wanted.optional(), [codeField]: code.optional() });
  return z
    .union([wanted, code, both], `must be text to find, ${meaning}, or { contains, ${codeField} }`)
    .optional();
}

/** What an answer adds to a check is let through, so that a memory's list can be passed back. */
function check<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.strictObject({
    type: z.literal(type),
    ...shape,
    derived: z.boolean().optional(),
    result: z.string().optional(),
    evidence: z.string().optional(),
    allowed: z.boolean().optional(),
  });
}

const anyCheck = z.discriminatedUnion(
  "type",
  [
    check("path", { path }),
    check("text", { path, contains: wanted }),
    check("symbol", { name: field.label, path: path.optional() }),
    check("value", { path, pointer: exactText, equals }),
    check("script", { name: field.label, path: path.optional(), runner: z.enum(RUNNERS).optional() }),
    check("dependency", { name: field.label, version: field.label.optional(), path: path.optional() }),
    check("command", {
      argv: z
        .array(exactText)
        .max(100)
        .refine(([program]) => Boolean(program?.trim()), 'must name a program, as in ["node", "--version"]'),
      expect: expectation("exitCode", "an exit code", 0, 255),
    }),
    check("http", {
      url: field
        .text(LONGEST_TEXT)
        .refine(isWebAddress, "must start with http:// or https://, and name a host"),
      expect: expectation("status", "a status", 100, 599),
    }),
  ],
  "must be one of: path, text, symbol, value, script, dependency, command, http",
);

export const checksInput = z.array(anyCheck).max(MOST_CHECKS);

export type CheckInput = z.output<typeof anyCheck>;
