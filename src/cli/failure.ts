import { CommanderError } from "commander";
import { StilltrueError } from "../model/errors.js";
import { lacksBinding, noBinding } from "../storage/sqlite/failures.js";
import { oneLine, shortened } from "../text/display/values.js";

/** The exit status of a command that did its work, and found something that needs attention. */
export const FINDINGS = 1;

/** The exit status of a command that refused or failed. */
export const FAILED = 2;

function usageProblem({ message }: CommanderError): string {
  // The value that a flag was given adds nothing, and could be anything.
  const problem = message
    .replace(/^error: /, "")
    .replace(/(?:argument|value) '.*'(?= is invalid| from env)/s, "value");
  return `${shortened(problem, 300).replace(/(?<![.)])$/, ".")} See --help.`;
}

export async function explain(error: unknown): Promise<StilltrueError> {
  if (error instanceof StilltrueError) return error;
  if (lacksBinding(error)) return noBinding(error);
  const { maskSecrets } = await import("../text/screen/secrets.js");
  if (error instanceof CommanderError) {
    error.message = maskSecrets(error.message);
    return new StilltrueError("invalid", usageProblem(error));
  }
  return new StilltrueError("failed", maskSecrets(error instanceof Error ? error.message : String(error)));
}

/** Prints one line with the cause, the remedy and the code. Gives the exit status. */
export async function reportFailure(error: unknown, json: boolean): Promise<number> {
  if (error instanceof CommanderError && /help|version/.test(error.code))
    return error.exitCode === 0 ? 0 : FAILED;
  const failure = await explain(error);
  if (json) process.stdout.write(`${JSON.stringify({ error: failure })}\n`);
  process.stderr.write(`stilltrue: ${oneLine(failure.message)} [${failure.code}]\n`);
  return FAILED;
}

/** A command that could not do its job never exits 0. This is for one that has a result to print all the same. */
export async function reportUndone(cause: string | undefined): Promise<void> {
  if (cause !== undefined)
    process.exitCode = await reportFailure(new StilltrueError("incomplete", cause), false);
}
