import { StilltrueError } from "../../model/errors.js";
import { explainFailure } from "../../storage/sqlite/failures.js";

/** Gives what kept a step on this path from working, so that one bad file does not stop the work on the others. */
export async function attemptOn<Result>(
  path: string,
  step: () => Result | Promise<Result>,
): Promise<Result | StilltrueError> {
  try {
    return await step();
  } catch (error) {
    const failure = explainFailure(error, path);
    if (failure instanceof StilltrueError) return failure;
    // A failing disk or a lost mount has many codes.
    if (error instanceof Error && "code" in error) return new StilltrueError("storage", error.message);
    throw error;
  }
}

/** The same, but a tool that is missing or too old says nothing about one file, and so ends the work. */
export async function attemptToRead<Result>(
  path: string,
  step: () => Promise<Result>,
): Promise<Result | StilltrueError> {
  const outcome = await attemptOn(path, step);
  if (failed(outcome) && outcome.code === "missing-tool") throw outcome;
  return outcome;
}

export function failed(outcome: unknown): outcome is StilltrueError {
  return outcome instanceof StilltrueError;
}
