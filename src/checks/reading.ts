import { lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { heedDeadline } from "../util/deadline.js";
import { decodeText, isBinary } from "../util/encoding.js";
import { attempt, codeOf } from "../util/errors.js";
import { isInside } from "../util/files.js";
import type { Unread } from "./files.js";

export const MAX_FILE_BYTES = 2 * 1024 * 1024;

export const MISSING: Unread = { problem: "missing" };
const OUTSIDE = unreadable("it lies outside the project");
export const TOO_LARGE = unreadable("it is larger than 2 MiB");

export function unreadable(why: string): Unread {
  return { problem: "unreadable", why };
}

function follow(realRoot: string, path: string): string | Unread {
  try {
    // A sparse checkout has many absent files, and to throw for each is slow.
    if (!lstatSync(path, { throwIfNoEntry: false })) return absentFrom(realRoot, dirname(path));
    const real = realpathSync.native(path);
    return isInside(realRoot, real) ? real : OUTSIDE;
  } catch (error) {
    const code = codeOf(error) ?? "an error";
    if (code === "ELOOP") return unreadable("it is a loop of links");
    if (code !== "ENOENT" && code !== "ENOTDIR") return unreadable(`the system reported ${code}`);
    if (attempt(() => lstatSync(path))) return unreadable("it is a broken link");
    return absentFrom(realRoot, dirname(path));
  }
}

/** What is absent from a folder outside the project is not ours to tell either. */
function absentFrom(realRoot: string, folder: string): Unread {
  const parent = follow(realRoot, folder);
  return typeof parent === "string" ? MISSING : parent;
}

/** The real path of a file or folder, provided that it lies inside the root. */
export function locate(root: string, path: string): string | Unread {
  const realRoot = attempt(() => realpathSync.native(`${root}${sep}.`));
  if (realRoot === undefined) return unreadable("the project's folder does not exist");
  const full = resolve(root, path);
  if (path.startsWith("~/") || !isInside(root, full)) return OUTSIDE;
  return follow(realRoot, full);
}

/** With LF line endings. */
export function textOfBytes(bytes: Uint8Array): string | Unread {
  const text = isBinary(bytes) ? undefined : decodeText(bytes);
  // UTF-32, and binary data that happens to start as UTF-16 does, show only once decoded.
  return text === undefined || text.includes("\0")
    ? unreadable("it is not text")
    : text.replaceAll("\r\n", "\n");
}

export function readRealFile(real: string): string | Unread {
  heedDeadline();
  try {
    // Opening a FIFO would wait for a writer.
    const stats = statSync(real);
    if (!stats.isFile()) return unreadable("it is not a regular file");
    if (stats.size > MAX_FILE_BYTES) return TOO_LARGE;
    return textOfBytes(readFileSync(real));
  } catch (error) {
    return unreadable(`the system reported ${codeOf(error) ?? "an error"}`);
  }
}
