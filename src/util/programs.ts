import { type ChildProcess, spawn } from "node:child_process";
import { programEnvironment, programPath } from "./files.js";
import { Output } from "./output.js";

/** A problem completes a sentence that starts with the program's name. */
export type Ending = { exitCode: number; outputs: [out: Output, errors: Output] } | { problem: string };

interface RunOptions {
  cwd: string;
  /** Laid over this process's variables. One that is undefined is taken out. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** Its input stays open until what it has printed passes this. A server drops its work when the input ends. */
  until?: (printed: string) => boolean;
  signal: AbortSignal | undefined;
  /** Completes "did not end …", once the signal has ended it. */
  limitInWords: string;
}

/** On Windows only the program itself is ended, and not what it has started. */
const HAS_GROUPS = process.platform !== "win32";

function endGroup(child: ChildProcess): void {
  try {
    if (HAS_GROUPS && child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch {
    // Nothing of it is left.
  }
}

function notStarted({ code }: NodeJS.ErrnoException): Ending {
  return { problem: code === "ENOENT" ? "was not found" : `could not be started (${code})` };
}

/** Runs a program with no shell, and leaves nothing of its process group behind. It never rejects. */
export function runProgram(
  [program = "", ...args]: readonly string[],
  { cwd, env, input, until, signal, limitInWords }: RunOptions,
): Promise<Ending> {
  const late = { problem: `did not end ${limitInWords}` };
  return new Promise<Ending>((resolve) => {
    if (signal?.aborted) return resolve(late);
    const child = spawn(programPath(program), args, {
      cwd,
      env: { ...programEnvironment(), ...env },
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    const end = () => endGroup(child);
    const finish = (ending: Ending) => {
      signal?.removeEventListener("abort", abort);
      process.off("exit", end);
      // A process that left the group may still hold the pipes.
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe?.destroy();
      resolve(ending);
    };
    const abort = () => {
      if (child.exitCode === null) end();
      finish(late);
    };
    signal?.addEventListener("abort", abort);
    process.once("exit", end);
    child.once("error", (error) => finish(notStarted(error)));
    // What it left running in the background would keep the pipes open.
    child.once("exit", end);
    // Its exit status tells of a program that ended without reading.
    child.stdin?.on("error", () => {}).write(input ?? "");
    if (!until) child.stdin?.end();
    const [out, errors] = [new Output(), new Output()];
    child.stdout?.on("data", (chunk: Buffer) => {
      out.add(chunk);
      if (until && (out.isCut || until(out.text))) child.stdin?.end();
    });
    child.stderr?.on("data", (chunk: Buffer) => errors.add(chunk));
    child.once("close", (exitCode, cause) =>
      finish(exitCode === null ? { problem: `was ended by ${cause}` } : { exitCode, outputs: [out, errors] }),
    );
  }).catch(notStarted);
}
