import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Notice } from "../../model/memory.js";
import { noSuchBackup } from "../../storage/bad-backup.js";
import { checkCopy } from "../../storage/copies.js";
import { attemptToRead, failed } from "./attempt.js";
import { type Found, findBackups } from "./folders.js";

export interface VerifiedBackup {
  path: string;
  ok: boolean;
  /** In any status. Null unless it is good. */
  memories: number | null;
  problem: string | null;
}

export interface VerifyBackupResult {
  /** There is a backup, and none is bad. */
  ok: boolean;
  backups: VerifiedBackup[];
  notices: Notice[];
}

async function verifyFile(path: string): Promise<VerifiedBackup> {
  const outcome = await attemptToRead(path, () => checkCopy(path));
  return failed(outcome)
    ? { path, ok: false, memories: null, problem: outcome.message }
    : { path, ok: true, memories: outcome, problem: null };
}

export async function verifyFound({ files, unreadable }: Found): Promise<VerifyBackupResult> {
  const paths = files.filter(({ kind }) => kind !== "damaged").map(({ path }) => path);
  const backups = await Promise.all(paths.map(verifyFile));
  const notices = unreadable.map(({ problem }) => ({ code: "unreadable-folder", message: problem }));
  if (backups.length === 0)
    notices.push({
      code: "no-backups",
      message: 'No backup was found. "stilltrue backup create" makes one.',
    });
  return { ok: backups.length > 0 && backups.every(({ ok }) => ok), backups, notices };
}

/** Refuses a path at which there is nothing. */
export function isFolder(path: string): boolean {
  if (existsSync(path)) return statSync(path).isDirectory();
  throw noSuchBackup(path);
}

export async function verifyPath(given: string): Promise<VerifyBackupResult> {
  const path = resolve(given);
  if (isFolder(path)) return verifyFound(await findBackups([path]));
  const backup = await verifyFile(path);
  return { ok: backup.ok, backups: [backup], notices: [] };
}
