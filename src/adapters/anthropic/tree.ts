import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import { retryingIfStale, type Slots } from "../slots.js";
import { type Command, MAX_PATH_LENGTH, ROOT } from "./commands.js";
import { entryOf, filesAt, pathOf, textOf } from "./file.js";

async function existing(slots: Slots, path: string, verb: string): Promise<Memory[]> {
  if (path === ROOT) throw new StilltrueError("invalid", `Cannot ${verb} the ${ROOT} directory itself`);
  const files = await filesAt(slots, path);
  if (files.length === 0) throw new StilltrueError("not-found", `The path ${path} does not exist`);
  // A change to a wider scope will be held, and had better be so before any other is made.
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

export async function create(slots: Slots, { path, file_text }: Command<"create">): Promise<string> {
  await checkIsFree(slots, path, "File");
  await slots.write(entryOf(path, file_text));
  return `File created successfully at: ${path}`;
}

export async function remove(slots: Slots, { path }: Command<"delete">): Promise<string> {
  const paths = (await existing(slots, path, "delete")).map(pathOf);
  for (const [done, next] of paths.entries()) {
    await changeLatest(slots, next, (file) => slots.remove(file)).catch((error: unknown) => {
      throw next === path ? error : stoppedAt(next, error, `${done} of ${paths.length} files were deleted.`);
    });
  }
  return `Successfully deleted ${path}`;
}

/** One transaction, so the file is always at one of its paths. It keeps its history, its age and its end. */
function move(slots: Slots, from: string, to: string): Promise<void> {
  return changeLatest(slots, from, (file) =>
    slots.replace(file, {
      ...entryOf(to, textOf(file)),
      at: file.confirmedAt ?? file.createdAt,
      expires: file.expiresAt ?? undefined,
    }),
  );
}

export async function rename(slots: Slots, { old_path, new_path }: Command<"rename">): Promise<string> {
  const paths = (await existing(slots, old_path, "rename")).map(pathOf);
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
