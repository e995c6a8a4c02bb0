import { StilltrueError } from "../model/errors.js";
import { isRefusal, publicCodeOf } from "./failures.js";

/** One request. Nothing that the caller wrote is in it: no path, header or body. */
export interface LogEntry {
  time: string;
  method: string;
  /** One of the server's own routes, or `other`. */
  route: string;
  status: number;
  ms: number;
  address?: string | undefined;
  tokenId?: string | undefined;
  /** The code of the error. */
  error?: string;
  /** Of a failure that is not the caller's fault. */
  cause?: string | undefined;
}

export function aboutFailure(error: unknown): Pick<LogEntry, "error" | "cause"> {
  if (isRefusal(error)) return { error: error.code };
  if (error instanceof StilltrueError) return { error: publicCodeOf(error), cause: error.message };
  if (!(error instanceof Error)) return { error: "failed" };
  // Another program's message may quote the data, so only its kind and its place are told.
  const place = error.stack?.replace(error.message, "").match(/^ +(at .*)/m)?.[1];
  return {
    error: "failed",
    cause: [error.name, "code" in error && error.code, place].filter(Boolean).join(" "),
  };
}
