import { StilltrueError } from "../../model/errors.js";
import { codeOf } from "../../util/errors.js";
import { showPath } from "../../util/files.js";

const LACKS_A_PART = /^no such (table|column)|has no column named|^invalid fts5 file format/;

function sqliteCodeOf(error: unknown): string {
  // SQLite has no code of its own for a schema that lacks a part.
  const lacksPart = error instanceof Error && LACKS_A_PART.test(error.message);
  return codeOf(error) === "SQLITE_ERROR" && lacksPart ? "SQLITE_CORRUPT" : (codeOf(error) ?? "");
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_(BUSY|PROTOCOL)/.test(sqliteCodeOf(error));
}

export function isRefusedRow(error: unknown): boolean {
  return /^SQLITE_CONSTRAINT/.test(sqliteCodeOf(error));
}

const noStoreAt = (path: string) => `${path} is not a stilltrue store. Name a different file.`;
const noFileAt = (path: string) =>
  `${path} cannot be opened as a file. Name a file, not a folder, in a place that you may write to.`;

export const notAStore = (path: string) => new StilltrueError("not-a-store", noStoreAt(showPath(path)));
export const notAFile = (path: string) => new StilltrueError("not-a-store", noFileAt(showPath(path)));

const EXPLANATIONS: [cause: RegExp, code: string, explain: (path: string) => string][] = [
  [
    /^SQLITE_(BUSY|PROTOCOL)/,
    "locked",
    (path) =>
      `Another process holds the write lock on ${path}, so nothing was written. Try again, or end that process.`,
  ],
  [
    // A quota or a limit on file size reaches SQLite as a failed write, not as a full disk.
    /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)$/,
    "disk-full",
    (path) =>
      `The disk or quota that holds ${path} is full, so nothing was written. Free some space and try again.`,
  ],
  [
    /^(SQLITE_READONLY|SQLITE_PERM|EACCES|EPERM|EROFS)/,
    "read-only",
    (path) => `${path} cannot be written to. Check the permissions of the file and of its folder.`,
  ],
  [/^SQLITE_NOTADB/, "not-a-store", noStoreAt],
  [/^(SQLITE_CANTOPEN|ENOTDIR|EISDIR|EEXIST|ENOENT|ENAMETOOLONG|ELOOP)/, "not-a-store", noFileAt],
  [
    /^SQLITE_CORRUPT/,
    "storage",
    (path) => `${path} is damaged. Restore a backup with "stilltrue backup restore".`,
  ],
  [
    /^SQLITE_IOERR/,
    "storage",
    (path) => `The disk failed while ${path} was in use. Check it, then try again.`,
  ],
];

export function noBinding(cause: unknown): StilltrueError {
  return new StilltrueError(
    "missing-tool",
    'The native part of better-sqlite3 is missing, or was built for another Node. Run "npm rebuild better-sqlite3 --ignore-scripts=false" where stilltrue is installed, with -g if that is global; with pnpm, "pnpm approve-builds".',
    { cause },
  );
}

/** The loader's own message lists every path that it tried. */
export function lacksBinding(error: unknown): boolean {
  if (!(error instanceof Error) || !/better[-_]sqlite3/.test(error.message)) return false;
  return "tries" in error || /DLOPEN_FAILED|MODULE_NOT_FOUND/.test(codeOf(error) ?? "");
}

/** Turns what the driver or the file system threw into our error. A fault of our own passes unchanged. */
export function explainFailure(error: unknown, path: string): unknown {
  if (lacksBinding(error)) return noBinding(error);
  const known = EXPLANATIONS.find(([cause]) => cause.test(sqliteCodeOf(error)));
  return known ? new StilltrueError(known[1], known[2](showPath(path)), { cause: error }) : error;
}
