import { existsSync, statSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

/** With forward slashes on every system. */
export function relativeTo(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

/** By name alone: no link is followed. */
export function isInside(root: string, path: string): boolean {
  const steps = relativeTo(root, path);
  return steps !== ".." && !steps.startsWith("../") && !isAbsolute(steps);
}

/** Windows and a link loop both make `stat` throw, and neither is a reason to stop. */
export function kindOnDisk(path: string): "file" | "folder" | undefined {
  if (!existsSync(path)) return undefined;
  const entry = statSync(path);
  return entry.isDirectory() ? "folder" : entry.isFile() ? "file" : undefined;
}

export const isFile = (path: string) => kindOnDisk(path) === "file";

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** A path may hold line breaks, and a message is one line. */
export function showPath(path: string): string {
  return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
}
