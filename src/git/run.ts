import { spawnSync } from "node:child_process";

/** A repository's own configuration can name programs for git to run, and a partial clone can fetch. */
const INERT = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never"];

/** Git's output, or undefined if it failed or is not installed. */
export function git(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", [...INERT, ...args], { cwd: folder, encoding: "utf8" });
  return status === 0 ? stdout : undefined;
}
