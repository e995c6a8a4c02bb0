import type { Command } from "commander";
import { addHookCommand, isHookCall, refuseHookCall } from "./commands/hook.js";
import { FAILED, reportFailure } from "./failure.js";
import { createBareProgram } from "./global-options.js";

// What the two executables run. The build joins all that these need into one script.

/** An agent waits for these at every turn, so each does without the other commands. */
async function programFor(command: string | undefined): Promise<Command> {
  const program = createBareProgram();
  if (command === "hook") addHookCommand(program);
  else if (command === "recall" || command === "context")
    (await import("./commands/read.js")).addReadingCommands(program);
  else if (command === "remember") (await import("./commands/write.js")).addWritingCommands(program);
  else return (await import("./program.js")).createProgram();
  return program;
}

export async function runCommand(): Promise<void> {
  // A reader such as `head` may leave early, which is no failure.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    process.stderr.write(
      `stilltrue: The output cannot be written, and is incomplete: ${error.message}. [failed]\n`,
    );
    process.exit(FAILED);
  });

  const program = await programFor(process.argv[2]);
  try {
    await program.parseAsync();
  } catch (error) {
    if (isHookCall(program)) await refuseHookCall(error);
    else process.exitCode = await reportFailure(error, process.argv.includes("--json"));
  }
}

export async function runHookWorker(): Promise<void> {
  return (await import("./hook/job-process.js")).serveJob();
}
