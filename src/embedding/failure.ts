import { StilltrueError } from "../model/errors.js";
import { codeOf } from "../util/errors.js";

export function noModel(message: string, cause?: unknown): StilltrueError {
  return new StilltrueError("no-model", message.replace(/\s+/g, " "), cause ? { cause } : undefined);
}

/** A system error's code, such as ENOENT, or else the message. */
export function reasonOf(error: unknown): string {
  return codeOf(error) ?? (error instanceof Error ? error.message : String(error));
}
