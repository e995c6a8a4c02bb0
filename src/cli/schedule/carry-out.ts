import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { StilltrueError } from "../../model/errors.js";
import { codeOf } from "../../util/errors.js";
import { programEnvironment, programPath, replaceFile } from "../../util/files.js";
import type { InstallPlan } from "./job.js";

const TIME_LIMIT = 60_000;

interface Answer {
  stdout: Buffer;
  /** What went wrong, if anything did. */
  problem?: string;
  isMissing: boolean;
}

/** In English and UTC, so that the answer can be read. */
export function ask([program = "", ...args]: readonly string[], input?: Buffer): Promise<Answer> {
  const env = { ...programEnvironment(), LC_ALL: "C", TZ: "UTC" };
  return new Promise((resolve) => {
    const options = { env, encoding: "buffer", timeout: TIME_LIMIT } as const;
    const child = execFile(programPath(program), args, options, (error, stdout, stderr) => {
      const isMissing = error?.code === "ENOENT";
      const ending = isMissing ? "it is not installed" : `it ended with ${error?.signal ?? error?.code}`;
      const problem = error
        ? String(stderr).trim().replace(/\s+/g, " ").replace(/\.$/, "") || ending
        : undefined;
      resolve({ stdout, problem, isMissing });
    });
    // It may end without reading, and its exit status then says why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

export function failureOf(command: readonly string[], problem: string): StilltrueError {
  return new StilltrueError(
    "scheduler",
    `"${command.join(" ")}" failed: ${problem}. The schedule is unchanged. Fix that, or choose another --scheduler.`,
  );
}

export async function runOrFail(command: readonly string[], input?: Buffer): Promise<void> {
  const { problem } = await ask(command, input);
  if (problem !== undefined) throw failureOf(command, problem);
}

export function readIfThere(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, "utf8") : undefined;
}

function writeJobFile(path: string, content: string): void {
  try {
    replaceFile(path, content, { mode: 0o644 });
  } catch (cause) {
    throw new StilltrueError("scheduler", `${path} cannot be written (${codeOf(cause)}). Check its folder.`, {
      cause,
    });
  }
}

interface Steps {
  /** Runs the plan's commands. */
  start(): Promise<void>;
  /** Takes away a job that was not there before. */
  remove(): Promise<unknown>;
}

/** Writes the files and starts the job. If anything fails, it puts back what was there. */
export async function installFiles(
  files: InstallPlan["files"],
  { start, remove }: Steps,
): Promise<"installed"> {
  const written: { path: string; before: string | undefined }[] = [];
  try {
    for (const { path, content } of files) {
      const before = readIfThere(path);
      writeJobFile(path, content);
      written.push({ path, before });
    }
    await start();
    return "installed";
  } catch (error) {
    if (written.length === 0) throw error;
    const isNew = written.every(({ before }) => before === undefined);
    // The first failure is the one to tell of, and it may well come again here.
    if (isNew) await Promise.allSettled([remove()]);
    for (const { path, before } of written) {
      if (before === undefined) rmSync(path, { force: true });
      else writeJobFile(path, before);
    }
    if (!isNew) await Promise.allSettled([start()]);
    throw error;
  }
}
