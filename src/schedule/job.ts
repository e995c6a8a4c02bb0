import { hash } from "node:crypto";
import { join } from "node:path";
import { StilltrueError } from "../model/errors.js";
import { locationOf } from "../storage/database-url.js";
import { userFolders } from "../storage/local-folder.js";

export const PLAIN_NAME = "stilltrue-maintain";

/** One daily run of `maintain`, for any scheduler. */
export interface Job {
  name: string;
  /** `HH:MM` on the machine's clock. */
  at: string;
  command: string[];
  env: Record<string, string>;
  /** For a scheduler that has no journal. */
  logFile: string;
}

export interface Work {
  node: string;
  script: string;
  db: string;
  backupFolder?: string | undefined;
  keep?: number | undefined;
  purge?: boolean | undefined;
  skip?: string[] | undefined;
}

export function hashedName(db: string): string {
  return `${PLAIN_NAME}-${hash("sha256", locationOf(db)).slice(0, 8)}`;
}

export function logFileOf(name: string): string {
  return join(userFolders().log, `${name}.log`);
}

/** Counts only, since erasing cannot reach a journal or a log file. */
export function commandFor({ node, script, db, backupFolder, keep, purge, skip }: Work): string[] {
  return [
    ...[node, script, "maintain", "--db", db, "--counts-only"],
    ...(backupFolder === undefined ? [] : ["--backup-folder", backupFolder]),
    ...(keep === undefined ? [] : ["--keep", String(keep)]),
    ...(skip === undefined ? [] : ["--skip", skip.join()]),
    ...(purge ? ["--purge", "--yes"] : []),
  ];
}

/** What an installed command names, whatever a scheduler or a person has put before it. */
export function workIn(words: readonly string[]): Partial<Work> {
  const verb = words.indexOf("maintain");
  if (verb < 2) return {};
  const db = words.find((_, at) => words[at - 1] === "--db");
  return { node: words[verb - 2], script: words[verb - 1], db };
}

/** A line break would begin a new directive, and XML has no way to write the other control characters. */
export function refuseControlCharacters({ command, env, logFile }: Job): void {
  const odd = [...command, ...Object.values(env), logFile].find((text) => /\p{Cc}/u.test(text));
  if (odd === undefined) return;
  throw new StilltrueError(
    "invalid",
    `${JSON.stringify(odd)} holds a line break or another control character, which a schedule cannot. Rename it.`,
  );
}
