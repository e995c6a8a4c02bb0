/** Why a call was refused or failed. Later releases may add codes. */
export type ErrorCode =
  | "invalid"
  | "not-found"
  | "ambiguous"
  | "secret"
  | "personal-data"
  | "stale"
  | "erased"
  | "held"
  | "forbidden"
  | "locked"
  | "unavailable"
  | "disk-full"
  | "read-only"
  | "not-a-store"
  | "newer-store"
  | "storage"
  | "closed"
  | (string & {});

/** The one error class. Its message is one line with the cause and the remedy, and never holds a secret. */
export class StilltrueError extends Error {
  override readonly name = "StilltrueError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  toJSON(): { code: ErrorCode; message: string } {
    return { code: this.code, message: this.message };
  }
}
