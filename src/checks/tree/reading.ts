import { lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { attempt, codeOf } from "../../util/errors.js";
import { isInside } from "../../util/paths.js";
import type { Unread } from "../files.js";

export const MAX_FILE_BYTES = 2 * 1024 * 1024;

const MISSING: Unread = { problem: "missing" };
const OUTSIDE = unreadable("it lies outside the project");
const UTF8 = new TextDecoder();

function unreadable(why: string): Unread {
  return { problem: "unreadable", why };
}

function follow(realRoot: string, path: string): string | Unread {
  try {
    const real = realpathSync.native(path);
    return isInside(realRoot, real) ? real : OUTSIDE;
  } catch (error) {
    const code = codeOf(error) ?? "an error";
    if (code === "ELOOP") return unreadable("it is a loop of links");
    if (code !== "ENOENT" && code !== "ENOTDIR") return unreadable(`the system answers ${code}`);
    if (attempt(() => lstatSync(path))) return unreadable("it is a broken link");
    // What is absent from a folder outside the project is not ours to tell either.
    const parent = follow(realRoot, dirname(path));
    return typeof parent === "string" ? MISSING : parent;
  }
}

/** The real path of a file or folder, provided that it lies inside the root. */
export function locate(root: string, path: string): string | Unread {
  const realRoot = attempt(() => realpathSync.native(`${root}${sep}.`));
  if (realRoot === undefined) return unreadable("the project's folder does not exist");
  const full = resolve(root, path);
  if (path.startsWith("~/") || !isInside(root, full)) return OUTSIDE;
  return follow(realRoot, full);
}

/** Text without its BOM and with LF line endings. UTF-16 is told from UTF-8 by its mark or its zero bytes. */
function decode(bytes: Uint8Array): string | Unread {
  if (bytes[0] === 0xff || bytes[0] === 0xfe || bytes.includes(0)) return unreadable("it is not UTF-8 text");
  return UTF8.decode(bytes).replaceAll("\r\n", "\n");
}

export function readInside(root: string, path: string): string | Unread {
  const real = locate(root, path);
  if (typeof real !== "string") return real;
  try {
    // Opening a FIFO would wait for a writer.
    const stats = statSync(real);
    if (!stats.isFile()) return unreadable("it is not a regular file");
    if (stats.size > MAX_FILE_BYTES) return unreadable("it is larger than 2 MiB");
    return decode(readFileSync(real));
  } catch (error) {
    return unreadable(`the system answers ${codeOf(error) ?? "an error"}`);
  }
}
