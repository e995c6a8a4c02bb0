import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { heedDeadline } from "../util/deadline.js";
import { attempt, codeOf } from "../util/errors.js";
import { isInside } from "../util/files.js";
import { decodeText, isBinary } from "../util/text.js";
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

const GENERATED = new Set(
  `node_modules bower_components venv site-packages __pycache__ dist build out target coverage Pods .git .hg .svn
  .venv .tox .nox .mypy_cache .pytest_cache .ruff_cache .next .nuxt .output .svelte-kit .turbo .cache .yarn
  .pnpm-store .gradle .terraform`.split(/\s+/),
);

/** For want of git's word on what is ignored. A virtualenv may have any name. */
export function looksGenerated(path: string, entries: () => string[]): boolean {
  return GENERATED.has(path.slice(path.lastIndexOf("/") + 1)) || entries().includes("pyvenv.cfg");
}

interface Walk {
  maxEntries: number;
  skips(folder: string, entries: () => string[]): boolean;
  /** Called before a folder is read. */
  entering(fullPath: string): void;
}

/** Breadth first, so that a walk cut short has seen the top of the project. It follows no links. */
export function walk(root: string, { maxEntries, skips, entering }: Walk) {
  const files: string[] = [];
  const folders = [""];
  let complete = true;
  for (const folder of folders) {
    entering(join(root, folder));
    const entries = attempt(() => readdirSync(join(root, folder), { withFileTypes: true }));
    complete &&= entries !== undefined;
    for (const entry of entries ?? []) {
      if (files.length + folders.length > maxEntries) return { files, complete: false };
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.name === ".git") continue;
      if (!entry.isDirectory()) files.push(path);
      else if (!skips(path, () => attempt(() => readdirSync(join(root, path))) ?? [])) folders.push(path);
    }
  }
  return { files, complete };
}

/** The coarsest timestamps in use, FAT's. A second write within one tick leaves the stamp as it was. */
const TICK_MS = 2000;

/** Enough about a file or folder to tell later whether it has changed. */
export interface Mark {
  path: string;
  kind: "file" | "folder" | "absent";
  stamp: string;
  /** Changed so lately that the stamp alone proves nothing. */
  fresh: boolean;
  digest?: string;
}

function statsOf(path: string): Stats | undefined {
  heedDeadline();
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
}

function isFresh(stats: Stats): boolean {
  return Date.now() - Math.max(stats.mtimeMs, stats.ctimeMs) < TICK_MS;
}

function digestOf(path: string, stats: Stats): string {
  if (stats.isDirectory()) return attempt(() => readdirSync(path).join("/")) ?? "";
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return "";
  return attempt(() => createHash("sha1").update(readFileSync(path)).digest("base64")) ?? "";
}

/** Without a digest, which costs a read, a fresh file counts as changed at the next look. */
export function mark(path: string, withDigest = true): Mark {
  const stats = statsOf(path);
  if (!stats) return { path, kind: "absent", stamp: "", fresh: false };
  const fresh = isFresh(stats);
  const digest = fresh && withDigest ? digestOf(path, stats) : undefined;
  return { path, kind: stats.isDirectory() ? "folder" : "file", stamp: stampOf(stats), fresh, digest };
}

/** Enough to tell that a file has changed, though not that it has not. */
export function hasItsStamp({ path, stamp }: Mark): boolean {
  return stampOf(statsOf(path)) === stamp;
}

export function isAsMarked(earlier: Mark): boolean {
  const stats = statsOf(earlier.path);
  if (stampOf(stats) !== earlier.stamp) return false;
  if (!stats || !earlier.fresh) return true;
  const stillFresh = isFresh(stats);
  if (earlier.digest === undefined || earlier.digest !== digestOf(earlier.path, stats)) return false;
  earlier.fresh = stillFresh;
  return true;
}
