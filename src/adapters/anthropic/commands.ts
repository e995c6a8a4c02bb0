import * as z from "zod";

const ROOT_NAME = "memories";
export const ROOT = `/${ROOT_NAME}`;

/** A folder's keys start with its path and a slash, and a key has at most 1,000 characters. */
export const MAX_PATH_LENGTH = 999;

const ENCODED_SEPARATOR = /%(?:25)*(?:2e|2f|5c|00)/i;
const UNPRINTABLE = /[\p{Cc}\p{Surrogate}\p{Zl}\p{Zp}]/u;

const namesIn = (path: string) => path.split("/").filter((name) => name !== "" && name !== ".");

/** No message repeats a path that is refused, since it could hold anything. */
const path = z
  .string()
  .max(MAX_PATH_LENGTH)
  .refine((given) => given.startsWith("/") && namesIn(given)[0] === ROOT_NAME, `must start with ${ROOT}`)
  .refine(
    (given) => !namesIn(given).includes("..") && !given.includes("\\") && !ENCODED_SEPARATOR.test(given),
    `must stay inside ${ROOT}: use no "..", backslash, or URL-encoded dot or slash`,
  )
  .refine(
    (given) => !UNPRINTABLE.test(given) && namesIn(given).every((name) => name === name.trimEnd()),
    "must hold no control character, and no name that ends in a space",
  )
  .overwrite((given) => `/${namesIn(given).join("/")}`);

const lineRange = z
  .array(z.int())
  .refine((range) => range.length === 2, "must be [start, end], with -1 as the end for the rest of the file");

/** What the model may send. The SDK only casts it. */
export const COMMANDS = {
  view: z.object({ path, view_range: lineRange.optional() }),
  create: z.object({ path, file_text: z.string() }),
  str_replace: z.object({ path, old_str: z.string(), new_str: z.string().default("") }),
  insert: z.object({ path, insert_line: z.int(), insert_text: z.string() }),
  delete: z.object({ path }),
  rename: z.object({ old_path: path, new_path: path }),
};

export type Command<Name extends keyof typeof COMMANDS> = z.output<(typeof COMMANDS)[Name]>;
