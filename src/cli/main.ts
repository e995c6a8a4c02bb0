#!/usr/bin/env node
import { isHookCall, refuseHookCall } from "./commands/hook.js";
import { reportFailure } from "./failure.js";
import { createProgram } from "./program.js";

// A reader such as `head` may leave early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const program = createProgram();
try {
  await program.parseAsync();
} catch (error) {
  if (isHookCall(program)) await refuseHookCall(error);
  else process.exitCode = await reportFailure(error, process.argv.includes("--json"));
}
