import { execFile, spawnSync } from "node:child_process";

/** A repository's own configuration can name programs for git to run, and a partial clone can fetch. */
const INERT = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-c", "protocol.allow=never"];

const MOST_OUTPUT = 256 * 1024 * 1024;

/** Git's output, or undefined if it failed or is not installed. */
export function git(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", [...INERT, ...args], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: MOST_OUTPUT,
  });
  return status === 0 ? stdout : undefined;
}

const TIME_LIMIT = 20_000;

export interface GitOutput {
  stdout: Buffer;
  /** False if git failed or ran out of time. What it wrote until then is still true. */
  complete: boolean;
}

/** For the long questions, of which several can be asked at once. */
export function askGit(folder: string, args: readonly string[], input = ""): Promise<GitOutput> {
  const options = { cwd: folder, encoding: "buffer", maxBuffer: MOST_OUTPUT, timeout: TIME_LIMIT } as const;
  return new Promise((resolve) => {
    const child = execFile("git", [...INERT, ...args], options, (error, stdout) =>
      resolve({ stdout, complete: error === null }),
    );
    // Git may end without reading, and its exit status then says why.
    child.stdin?.on("error", () => {}).end(input);
  });
}
