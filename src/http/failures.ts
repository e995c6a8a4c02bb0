import type { ContentfulStatusCode } from "hono/utils/http-status";
import { StilltrueError } from "../model/errors.js";

/** The caller's own faults. Their messages speak only of the request, and of what the caller may see. */
const REFUSALS: Record<string, ContentfulStatusCode> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "method-not-allowed": 405,
  ambiguous: 409,
  stale: 409,
  held: 409,
  erased: 409,
  "too-large": 413,
  secret: 422,
  "personal-data": 422,
  "rate-limited": 429,
};

const OUTAGES: Record<string, [ContentfulStatusCode, string]> = {
  locked: [503, "The store is busy, so nothing was written. Try again."],
  unavailable: [
    503,
    "The database did not answer. If this was a write, check whether it was stored before you try again.",
  ],
  closed: [503, "The server is stopping. Try again."],
  "disk-full": [507, "The server's disk is full, so nothing was written."],
};

export const httpStatusOf = ({ code }: StilltrueError) => REFUSALS[code] ?? OUTAGES[code]?.[0] ?? 500;

/** A `forbidden` with a cause is the database's refusal of the server, and no fault of the caller's. */
export const publicCodeOf = ({ code, cause }: StilltrueError) =>
  code === "forbidden" && cause ? "unavailable" : code;

export const isRefusal = (error: unknown): error is StilltrueError =>
  error instanceof StilltrueError && publicCodeOf(error) in REFUSALS;

/** Only a refusal keeps its message. Any other may name a path or a host of the server's, and goes to the log alone. */
export function forCaller(error: unknown): StilltrueError {
  if (isRefusal(error)) return error;
  const code = error instanceof StilltrueError ? publicCodeOf(error) : "failed";
  return new StilltrueError(code, OUTAGES[code]?.[1] ?? "The server failed. The cause is in its log.");
}
