import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { StilltrueError } from "../model/errors.js";
import type { Containers } from "./text/json.js";

const BOM = "\ufeff";
const MOST_MEGABYTES = 64;

/** A file as it was read and as it is to be, both without its byte order mark. */
export interface Draft {
  /** As the host names it. */
  path: string;
  /** Where its links lead. */
  real: string;
  bom: string;
  /** Undefined if there is no such file. */
  before: string | undefined;
  text: string;
  containers: Containers;
}

/** The file need not exist, nor its folders. */
export function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  if (lstatSync(path, { throwIfNoEntry: false }))
    throw new StilltrueError("invalid", `${basename(path)} is a link that leads nowhere.`);
  return join(realPathOf(dirname(path)), basename(path));
}

export function readDraft(path: string, real: string, containers: Containers): Draft {
  const entry = statSync(real, { throwIfNoEntry: false });
  if (!entry) return { path, real, bom: "", before: undefined, text: "", containers: {} };
  if (!entry.isFile()) throw new StilltrueError("invalid", "It is not a file.");
  if (entry.size > MOST_MEGABYTES * 2 ** 20)
    throw new StilltrueError("invalid", `It is larger than ${MOST_MEGABYTES} MB.`);
  const bytes = readFileSync(real);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new StilltrueError("invalid", "It is not saved as UTF-8.");
  const whole = bytes.toString();
  const bom = whole.startsWith(BOM) ? BOM : "";
  const text = whole.slice(bom.length);
  return { path, real, bom, before: text, text, containers: { ...containers } };
}
