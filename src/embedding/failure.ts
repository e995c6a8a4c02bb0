import { StilltrueError } from "../model/errors.js";

export function noModel(message: string, cause?: unknown): StilltrueError {
  return new StilltrueError("no-model", message.replace(/\s+/g, " "), cause ? { cause } : undefined);
}

/** A system error's code, such as ENOENT, or else the message. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return "code" in error && typeof error.code === "string" ? error.code : error.message;
}
