#!/usr/bin/env node
import { createHookProgram, isHookCall, refuseHookCall } from "./commands/hook.js";
import { reportFailure } from "./failure.js";

// A reader such as `head` may leave early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  process.stderr.write(
    `stilltrue: The output cannot be written, and is incomplete: ${error.message}. [failed]\n`,
  );
  process.exit(2);
});

// Each prompt waits for the hook, so it does without the other commands.
const program =
  process.argv[2] === "hook" ? createHookProgram() : (await import("./program.js")).createProgram();
try {
  await program.parseAsync();
} catch (error) {
  if (isHookCall(program)) await refuseHookCall(error);
  else process.exitCode = await reportFailure(error, process.argv.includes("--json"));
}
