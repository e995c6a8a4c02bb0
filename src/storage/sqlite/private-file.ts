import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import { showPath } from "../../util/paths.js";
import { isNoFile, isNoStore } from "./failures.js";

export const SMALLEST_DATABASE = 512;

/** One level at a time, since a umask can take away even the owner's right to make the next. */
function createFolder(path: string): void {
  if (existsSync(path) || path === dirname(path)) return;
  createFolder(dirname(path));
  if (mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined) chmodSync(path, 0o700);
}

/** SQLite gives its log and index files the mode of the main file, so that must be private from the start. */
export function preparePrivateFile(path: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so an existing file is never opened here.
  if (!existsSync(path)) {
    createFolder(dirname(resolve(path)));
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  }
  const file = statSync(path);
  if (!file.isFile()) throw new StilltrueError("not-a-store", isNoFile(showPath(path)));
  if (file.size === 0) chmodSync(path, 0o600);
  // SQLite takes a file of one byte for an empty one, and would write over it.
  else if (file.size < SMALLEST_DATABASE) throw new StilltrueError("not-a-store", isNoStore(showPath(path)));
}
