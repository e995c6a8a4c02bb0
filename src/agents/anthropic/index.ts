import type { MemoryToolHandlers } from "@anthropic-ai/sdk/helpers/beta/memory";
import type * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import { parseInput } from "../../operations/input/parse.js";
import type { Store } from "../../store.js";
import { maskSecrets } from "../../text/screen/secrets.js";
import { retryingIfStale, Slots } from "../slots.js";
import {
  COMMANDS,
  type Command,
  createFile,
  deletePath,
  entryOfFile,
  filesIn,
  pathOfFile,
  ROOT,
  renamePath,
  textOfFile,
} from "./files.js";

// The answers and errors use the strings that the tool documents, because the model expects those.

/** In characters. A longer view is cut at the end of a line, and names the range of the rest. */
const LONGEST_VIEW = 16_000;
const LISTED_DEPTH = 2;

function noSuchPath(path: string): StilltrueError {
  return new StilltrueError("not-found", `The path ${path} does not exist. Please provide a valid path.`);
}

/** `start` is the index of the first of these lines in its file. */
function numbered(lines: string[], start: number): string[] {
  return lines.map((line, at) => `${String(start + at + 1).padStart(6)}\t${line}`);
}

function datesOf({ confirmedAt, expiresAt, warnings }: Memory): string {
  const expiry = expiresAt === null ? "" : `, expires ${expiresAt.slice(0, 10)}`;
  const warning = warnings.map(({ message }) => ` ${message}`).join("");
  return `[As of ${confirmedAt?.slice(0, 10) ?? "an unknown day"}${expiry}.${warning && ` WARNING:${warning}`}]`;
}

function viewFile(file: Memory, [first = 1, last = -1]: number[] = []): string {
  const lines = textOfFile(file).split("\n");
  const start = Math.max(first, 1) - 1;
  const end = last === -1 ? lines.length : Math.min(last, lines.length);
  if (start >= end) {
    throw new StilltrueError(
      "invalid",
      `Invalid \`view_range\` parameter: [${first}, ${last}]. It should be within the range of lines of the file: [1, ${lines.length}]`,
    );
  }
  let length = 0;
  // Only whole lines, and at least one, so that every part of a file can be seen.
  const shown = numbered(lines.slice(start, end), start).filter((line, at) => {
    length += line.length + 1;
    return at === 0 || length <= LONGEST_VIEW;
  });
  const reached = start + shown.length;
  const cut = `[Cut after line ${reached} of ${lines.length}. Use view_range [${reached + 1}, ${last}] for the rest.]`;
  return [
    `Here's the content of ${pathOfFile(file)} with line numbers:`,
    ...shown,
    "",
    ...(reached < end ? [cut] : []),
    datesOf(file),
  ].join("\n");
}

function sizeOf(bytes: number): string {
  const power = bytes < 1024 ? 0 : bytes < 1024 ** 2 ? 1 : 2;
  const size = bytes / 1024 ** power;
  return `${Number.isInteger(size) ? size : size.toFixed(1)}${"BKM"[power]}`;
}

function viewFolder(folder: string, files: Memory[]): string {
  const rows = new Map<string, { bytes: number; dates?: string }>([[folder, { bytes: 0 }]]);
  for (const file of files) {
    const bytes = Buffer.byteLength(textOfFile(file));
    const count = (path: string, dates?: string) =>
      rows.set(path, { bytes: bytes + (rows.get(path)?.bytes ?? 0), dates });
    count(folder);
    const names = pathOfFile(file)
      .slice(folder.length + 1)
      .split("/");
    for (const [depth, name] of names.slice(0, LISTED_DEPTH).entries()) {
      if (name.startsWith(".") || name === "node_modules") break;
      if (depth === names.length - 1) count(pathOfFile(file), datesOf(file));
      else count(`${[folder, ...names.slice(0, depth + 1)].join("/")}/`);
    }
  }
  return [
    `Here're the files and directories up to 2 levels deep in ${folder}, excluding hidden items and node_modules:`,
    ...[...rows]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, { bytes, dates }]) => [sizeOf(bytes), path, dates].filter(Boolean).join("\t")),
  ].join("\n");
}

async function view(slots: Slots, { path, view_range }: Command<"view">): Promise<string> {
  const file = path === ROOT ? undefined : await slots.get(path);
  if (file) return viewFile(file, view_range);
  const files = await filesIn(slots, path);
  if (files.length === 0 && path !== ROOT) throw noSuchPath(path);
  return viewFolder(path, files);
}

const SNIPPET_MARGIN = 2;

/** If another process edits the file meanwhile, the change is made anew to what it wrote. */
function edit(
  slots: Slots,
  path: string,
  change: (text: string) => { text: string; answer: string },
): Promise<string> {
  return retryingIfStale(async () => {
    const file = await slots.get(path);
    if (!file) {
      if (path !== ROOT && (await filesIn(slots, path)).length === 0) throw noSuchPath(path);
      throw new StilltrueError(
        "invalid",
        `The path ${path} is a directory. Please provide the path of a file.`,
      );
    }
    const before = textOfFile(file);
    const { text, answer } = change(before);
    if (text !== before)
      await slots.replace(file, { ...entryOfFile(path, text), expires: file.expiresAt ?? undefined });
    return answer;
  });
}

const breaksIn = (text: string) => text.split("\n").length - 1;

/** The number of the line on which each occurrence starts, given the pieces between them. */
function linesOfOccurrences(pieces: string[], sought: string): number[] {
  const step = breaksIn(sought);
  let line = 1 - step;
  return pieces.slice(0, -1).map((piece) => {
    line += step + breaksIn(piece);
    return line;
  });
}

function replaceText(slots: Slots, { path, old_str, new_str }: Command<"str_replace">): Promise<string> {
  const refusal = (why: string) => new StilltrueError("invalid", `No replacement was performed${why}`);
  return edit(slots, path, (before) => {
    if (old_str === "" && before !== "") throw refusal(", old_str is empty. Use insert to add text.");
    const pieces = old_str === "" ? ["", ""] : before.split(old_str);
    const lines = linesOfOccurrences(pieces, old_str);
    const [line] = lines;
    if (line === undefined) throw refusal(`, old_str \`${old_str}\` did not appear verbatim in ${path}.`);
    if (lines.length > 1) {
      const where = [...new Set(lines)].join(", ");
      throw refusal(
        `. Multiple occurrences of old_str \`${old_str}\` in lines: ${where}. Please ensure it is unique`,
      );
    }
    const text = pieces.join(new_str);
    const start = Math.max(0, line - 1 - SNIPPET_MARGIN);
    const snippet = numbered(text.split("\n").slice(start, line + SNIPPET_MARGIN), start).join("\n");
    return {
      text,
      answer: `The memory file has been edited. Here is the snippet showing the change (with line numbers):\n${snippet}`,
    };
  });
}

function insert(slots: Slots, { path, insert_line, insert_text }: Command<"insert">): Promise<string> {
  return edit(slots, path, (before) => {
    const lines = before.split("\n");
    if (insert_line < 0 || insert_line > lines.length) {
      throw new StilltrueError(
        "invalid",
        `Invalid \`insert_line\` parameter: ${insert_line}. It should be within the range of lines of the file: [0, ${lines.length}]`,
      );
    }
    return {
      text: lines.toSpliced(insert_line, 0, insert_text.replace(/\n$/, "")).join("\n"),
      answer: `The file ${path} has been edited.`,
    };
  });
}

/** The tool's own messages repeat the path and the text that were asked for. */
function withoutSecrets(error: unknown): never {
  if (!(error instanceof StilltrueError)) throw error;
  const masked = maskSecrets(error.message);
  throw masked === error.message ? error : new StilltrueError(error.code, masked);
}

/**
 * The six commands of Anthropic's memory tool, on files kept in the scope of a stilltrue handle. They always act
 * as an agent, and run in the order in which they were called.
 *
 * A file is a memory whose key is its path, and has at most 100 KB. A change either takes effect or throws a
 * `StilltrueError`, with the code `held` if it is pending. In a loop of your own, call `handlers[input.command](input)`,
 * and send an error's message back with `is_error: true`.
 *
 * @example
 * const tools = [betaMemoryTool(memoryToolHandlers(store))];
 */
export function memoryToolHandlers(store: Store): MemoryToolHandlers {
  const slots = new Slots(store, { source: "Anthropic's memory tool", content: "file", key: "path" });
  const handler =
    <Schema extends z.ZodObject>(
      schema: Schema,
      run: (slots: Slots, command: z.output<Schema>) => Promise<string>,
    ) =>
    (command: unknown) =>
      slots.inTurn(ROOT, async () => run(slots, parseInput(schema, command))).catch(withoutSecrets);
  const handlers: MemoryToolHandlers = {
    view: handler(COMMANDS.view, view),
    create: handler(COMMANDS.create, createFile),
    str_replace: handler(COMMANDS.str_replace, replaceText),
    insert: handler(COMMANDS.insert, insert),
    delete: handler(COMMANDS.delete, deletePath),
    rename: handler(COMMANDS.rename, renamePath),
  };
  // The SDK looks a command up by the model's word, and must not find "constructor".
  return Object.assign(Object.create(null), handlers);
}
