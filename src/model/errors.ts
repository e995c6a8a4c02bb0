/** The call was refused because of what it asked for. */
type CallError =
  /** A field is missing, unknown, too large or unreadable. */
  | "invalid"
  /** There is no memory with that id in this scope, or no such file, backup or store. */
  | "not-found"
  /** The input could mean several things, such as an id prefix that several memories share. */
  | "ambiguous"
  /** The screen refused text that looks like a credential. */
  | "secret"
  /** The screen refused text that looks like personal data. */
  | "personal-data"
  /** The caller may not do this, for example because only a person may. PostgreSQL refusing a login also gives this. */
  | "forbidden"
  /** The memory or the store has changed since the caller read it. Read it again. */
  | "stale"
  /** The write would bring back something that a person erased. */
  | "erased"
  /** A write or a deletion through an adapter is pending until a person approves it, or a person rejected it. */
  | "held";

/** The store, a file or a model could not be used. */
type StoreError =
  /** Another process kept the write lock for all of `lockTimeout`. */
  | "locked"
  /** PostgreSQL cannot be reached, or a query timed out. */
  | "unavailable"
  /** The disk, a quota or a limit on file size refused the write. */
  | "disk-full"
  /** The file, its folder or the database cannot be written to. */
  | "read-only"
  /** The store is damaged, or the disk failed. */
  | "storage"
  /** The path or the database is not a stilltrue store. It is left untouched. */
  | "not-a-store"
  /** A later release wrote the store. It is left untouched. */
  | "newer-store"
  /** The store to copy into already has memories, tokens or erasures. */
  | "not-empty"
  /** The export is in a format that only a later release can read. */
  | "newer-export"
  /** The store has been closed. */
  | "closed"
  /** The store is too damaged to be backed up. */
  | "damaged"
  /** A backup failed its check. */
  | "bad-backup"
  /** A backup cannot be read because of its permissions. */
  | "unreadable"
  /** `pg_dump`, `pg_restore` or the native part of better-sqlite3 is missing or has the wrong version. */
  | "missing-tool"
  /** There is no working embedding model, and the call needs one. */
  | "no-model"
  /** The embedding model is still being downloaded. Try again in a moment. */
  | "model-downloading"
  /** The language model gave no usable answer. */
  | "llm-failed"
  /** The work could be done only in part, or an export is cut off. A command still prints the result that it has. */
  | "incomplete"
  /** Something unforeseen went wrong. */
  | "failed";

/** Only the HTTP server gives these. */
type ServerError =
  /** The token is missing, unknown, expired or revoked. */
  | "unauthorized"
  /** The route takes another HTTP method. */
  | "method-not-allowed"
  /** The body, or a list in it, is too large. */
  | "too-large"
  /** There were too many requests in one minute. */
  | "rate-limited";

/** Only the command line gives these. */
type CommandError =
  /** The command would have to ask first, and there is no terminal. Give `--yes`. */
  | "needs-yes"
  /** You answered no to a prompt. */
  | "declined"
  /** Another program is listening on that port. */
  | "port-in-use"
  /** The system's scheduler refused the job. */
  | "scheduler";

/** Why a call was refused or failed. Later releases may add codes. */
export type ErrorCode = CallError | StoreError | ServerError | CommandError | (string & {});

/** The error for every failure. Its message is one line with the cause and the remedy, and never contains a secret. */
export class StilltrueError extends Error {
  override readonly name = "StilltrueError";

  constructor(
    /** Says what went wrong. Unlike the message, it stays the same from one release to the next. */
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  /** The form in which `--json` and the HTTP server give the error. */
  toJSON(): { code: ErrorCode; message: string } {
    return { code: this.code, message: this.message };
  }
}
