import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import { retryingIfStale, type SlotEntry, type Slots } from "../slots.js";

const ROOT_NAME = "memories";
export const ROOT = `/${ROOT_NAME}`;

/** A folder's keys start with its path and a slash, and a key has at most 1,000 characters. */
const MAX_PATH_LENGTH = 999;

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
    "must contain no control character, and no name that ends in a space",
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

const EMPTY = "(empty file)";
const STAND_IN = "\ufffd";

/** What a fact cannot hold, and what stands in for it. */
const UNSTORABLE = /[\0\ufffd\p{Surrogate}]/gu;

/**
 * The text is the fact, so that to correct or redact the memory changes the file.
 * The metadata has only what a fact would lose: the space around it, and characters that are not text.
 */
export function entryOfFile(path: string, text: string): SlotEntry {
  const body = text.trim();
  const start = text.length - text.trimStart().length;
  const lost = {
    before: text.slice(0, start),
    after: text.slice(start + body.length),
    unstorable: body.match(UNSTORABLE)?.join(""),
    empty: body === "",
  };
  return {
    key: path,
    fact: body.replace(UNSTORABLE, STAND_IN) || EMPTY,
    metadata: Object.fromEntries(Object.entries(lost).filter(([, value]) => value)),
  };
}

export function textOfFile({ fact, metadata }: Memory): string {
  const kept = (name: string) => (typeof metadata[name] === "string" ? metadata[name] : "");
  const unstorable = kept("unstorable");
  let next = 0;
  const body =
    metadata.empty && fact === EMPTY ? "" : fact.replaceAll(STAND_IN, () => unstorable[next++] ?? STAND_IN);
  return kept("before") + body + kept("after");
}

export const pathOfFile = ({ key }: Memory): string => key ?? "";

/** The files in a folder at any depth. A folder exists for as long as it has one. */
export async function filesIn(slots: Slots, folder: string): Promise<Memory[]> {
  const files: Memory[] = [];
  for await (const file of slots.under(`${folder}/`)) files.push(file);
  return files;
}

/** The file at this path, or the files in this folder. */
async function filesAt(slots: Slots, path: string): Promise<Memory[]> {
  const file = await slots.get(path);
  return file ? [file] : filesIn(slots, path);
}

async function existing(slots: Slots, path: string, verb: string): Promise<Memory[]> {
  if (path === ROOT) throw new StilltrueError("invalid", `Cannot ${verb} the ${ROOT} directory itself`);
  const files = await filesAt(slots, path);
  if (files.length === 0) throw new StilltrueError("not-found", `The path ${path} does not exist`);
  // A change to a wider scope needs approval and so throws. Those files go first, before any other is changed.
  return files.sort((a, b) => Number(slots.isInherited(b)) - Number(slots.isInherited(a)));
}

async function checkIsFree(slots: Slots, path: string, noun: string): Promise<void> {
  if (path === ROOT || (await filesAt(slots, path)).length > 0)
    throw new StilltrueError("invalid", `${noun} ${path} already exists`);
  for (let end = path.lastIndexOf("/"); end > ROOT.length; end = path.lastIndexOf("/", end - 1)) {
    const parent = path.slice(0, end);
    if (await slots.get(parent))
      throw new StilltrueError("invalid", `The path ${parent} is a file, not a directory`);
  }
}

/** The file may be another version than the one that was listed, or gone. */
function changeLatest(slots: Slots, path: string, change: (file: Memory) => Promise<unknown>): Promise<void> {
  return retryingIfStale(async () => {
    const file = await slots.get(path);
    if (file) await change(file);
  });
}

function stoppedAt(path: string, error: unknown, state: string): unknown {
  if (!(error instanceof StilltrueError)) return error;
  return new StilltrueError(error.code, `Stopped at ${path}. ${error.message} ${state}`, { cause: error });
}

/** If two processes create one path at once, the later wins, and the earlier is in its history. */
export async function createFile(slots: Slots, { path, file_text }: Command<"create">): Promise<string> {
  await checkIsFree(slots, path, "File");
  await slots.write(entryOfFile(path, file_text));
  return `File created successfully at: ${path}`;
}

export async function deletePath(slots: Slots, { path }: Command<"delete">): Promise<string> {
  const paths = (await existing(slots, path, "delete")).map(pathOfFile);
  for (const [done, next] of paths.entries()) {
    await changeLatest(slots, next, (file) => slots.remove(file)).catch((error: unknown) => {
      throw next === path ? error : stoppedAt(next, error, `${done} of ${paths.length} files were deleted.`);
    });
  }
  return `Successfully deleted ${path}`;
}

/** One transaction, so the file is always at one of its paths. It keeps its history, its age and its expiry. */
function move(slots: Slots, from: string, to: string): Promise<void> {
  return changeLatest(slots, from, (file) =>
    slots.replace(file, {
      ...entryOfFile(to, textOfFile(file)),
      at: file.confirmedAt ?? file.createdAt,
      expires: file.expiresAt ?? undefined,
    }),
  );
}

export async function renamePath(slots: Slots, { old_path, new_path }: Command<"rename">): Promise<string> {
  const paths = (await existing(slots, old_path, "rename")).map(pathOfFile);
  await checkIsFree(slots, new_path, "The destination");
  if (new_path.startsWith(`${old_path}/`))
    throw new StilltrueError("invalid", `Cannot move ${old_path} into itself`);
  const renamed = (path: string) => new_path + path.slice(old_path.length);
  if (paths.some((path) => renamed(path).length > MAX_PATH_LENGTH))
    throw new StilltrueError(
      "invalid",
      `new_path would make a path of over ${MAX_PATH_LENGTH} characters: shorten it.`,
    );

  for (const [done, next] of paths.entries()) {
    await move(slots, next, renamed(next)).catch(async (error: unknown) => {
      if (next === old_path) throw error;
      let stranded = done;
      for (const moved of paths.slice(0, done)) {
        const [undoing] = await Promise.allSettled([move(slots, renamed(moved), moved)]);
        if (undoing.status === "rejected") break;
        stranded--;
      }
      const split = `${stranded} of ${paths.length} files are now in ${new_path}, and the rest in ${old_path}.`;
      throw stoppedAt(next, error, stranded === 0 ? `All files are still in ${old_path}.` : split);
    });
  }
  return `Successfully renamed ${old_path} to ${new_path}`;
}
