import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import type { Slots } from "../slots.js";
import { type Command, ROOT } from "./commands.js";
import { filesIn, pathOf, textOf } from "./file.js";

/** The model is told that a view ends here. */
const LONGEST_VIEW = 16_000;
const LISTED_DEPTH = 2;

export function noSuchPath(path: string): StilltrueError {
  return new StilltrueError("not-found", `The path ${path} does not exist. Please provide a valid path.`);
}

/** `start` is the index of the first of these lines in its file. */
export function numbered(lines: string[], start: number): string[] {
  return lines.map((line, at) => `${String(start + at + 1).padStart(6)}\t${line}`);
}

function datesOf({ confirmedAt, expiresAt, warnings }: Memory): string {
  const ends = expiresAt === null ? "" : `, ends ${expiresAt.slice(0, 10)}`;
  const warning = warnings.map(({ message }) => ` ${message}`).join("");
  return `[As of ${confirmedAt?.slice(0, 10) ?? "an unknown day"}${ends}.${warning && ` WARNING:${warning}`}]`;
}

function viewFile(file: Memory, [first = 1, last = -1]: number[] = []): string {
  const lines = textOf(file).split("\n");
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
    `Here's the content of ${pathOf(file)} with line numbers:`,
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
    const bytes = Buffer.byteLength(textOf(file));
    const count = (path: string, dates?: string) =>
      rows.set(path, { bytes: bytes + (rows.get(path)?.bytes ?? 0), dates });
    count(folder);
    const names = pathOf(file)
      .slice(folder.length + 1)
      .split("/");
    for (const [depth, name] of names.slice(0, LISTED_DEPTH).entries()) {
      if (name.startsWith(".") || name === "node_modules") break;
      if (depth === names.length - 1) count(pathOf(file), datesOf(file));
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

export async function view(slots: Slots, { path, view_range }: Command<"view">): Promise<string> {
  const file = path === ROOT ? undefined : await slots.get(path);
  if (file) return viewFile(file, view_range);
  const files = await filesIn(slots, path);
  if (files.length === 0 && path !== ROOT) throw noSuchPath(path);
  return viewFolder(path, files);
}
