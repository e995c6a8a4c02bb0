import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, type Stats } from "node:fs";
import { heedDeadline } from "../util/deadline.js";
import { attempt } from "../util/errors.js";
import { MAX_FILE_BYTES } from "./reading.js";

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
