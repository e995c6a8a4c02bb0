import { DatabaseError } from "pg";
import { StilltrueError } from "../../model/errors.js";

/** The driver failed, and not the work that used it. */
export class DriverFailure extends Error {
  /** PostgreSQL's SQLSTATE, or nothing if the server gave no answer. */
  readonly state: string | undefined;

  constructor(override readonly cause: unknown) {
    super(
      cause instanceof Error ? cause.message || String((cause as { code?: string }).code) : String(cause),
    );
    this.state = cause instanceof DatabaseError ? cause.code : undefined;
  }

  /** Another writer came between. A broken unique index is one way to learn of that. */
  get isLostRace(): boolean {
    return /^(?:40001|40P01|23505)$/.test(this.state ?? "");
  }

  /** A value or a row breaks a type or a constraint. */
  get isRefusedRow(): boolean {
    return /^2[23]/.test(this.state ?? "");
  }

  get lacksTls(): boolean {
    return this.message === "The server does not support SSL connections";
  }

  /** The handshake failed, or the server's rules or a pooler admit no connection of this kind. */
  get mayBeAboutTls(): boolean {
    if (this.state === undefined) return /SSL|TLS|certificate/i.test(this.message);
    return this.state === "28000" || (this.state === "08P01" && /SSL|TLS/.test(this.message));
  }

  /** A standby refuses a write as a feature that it lacks, for being serialisable. Its words may be translated. */
  get isFromStandby(): boolean {
    const isAboutIsolation = (this.cause as DatabaseError).routine === "call_enum_check_hook";
    return this.state === "0A000" && (isAboutIsolation || /standby|recovery/.test(this.message));
  }

  /** The server is gone, starting, stopping or full. */
  get isOutage(): boolean {
    if (this.state !== undefined) return /^(?:08|57P0[1235]|53300|25P03)/.test(this.state);
    return !/SASL|password|SSL|certificate/i.test(this.message);
  }
}

export function fromDriver<Result>(work: Promise<Result>): Promise<Result> {
  return work.catch((cause: unknown) => Promise.reject(new DriverFailure(cause)));
}

const EXPLANATIONS: [state: RegExp, code: string, explain: (location: string) => string][] = [
  [
    /^(?:55P03|40001|40P01)/,
    "locked",
    (at) => `Another writer holds a lock on ${at}, so nothing was written. Try again.`,
  ],
  [
    /^28000/,
    "forbidden",
    (at) => `${at} refused the user, or this kind of connection. Check the URL and its sslmode.`,
  ],
  [/^28/, "forbidden", (at) => `${at} refused the user or the password. Check the URL.`],
  [/^3D000/, "not-a-store", (at) => `The database of ${at} does not exist. Create it with createdb.`],
  [
    /^42501/,
    "read-only",
    (at) => `The user lacks a permission on ${at}. It must own the schema, or be allowed to create it.`,
  ],
  [/^25006/, "read-only", (at) => `${at} is read-only, as a replica is. Write to the primary.`],
  [/^53100/, "disk-full", (at) => `The disk of ${at} is full, so nothing was written.`],
  [
    /^54000/,
    "invalid",
    () => "A scope and a key may have about 2,600 bytes together on PostgreSQL. Shorten them.",
  ],
  [/^57014/, "unavailable", (at) => `${at} took too long over one query, so nothing was written. Try again.`],
  [
    /^(?:42P01|42703|XX00[12])/,
    "storage",
    (at) => `${at} is damaged, or lacks a table. Run "stilltrue doctor".`,
  ],
];

/** PostgreSQL's own message is left out where it may quote a row. */
export function explainFailure(error: unknown, location: string): unknown {
  if (!(error instanceof DriverFailure)) return error;
  const { cause } = error;
  const state = error.isFromStandby ? "25006" : error.state;
  if (state === undefined && /password must be/.test(error.message))
    return new StilltrueError(
      "forbidden",
      `${location} asks for a password. Set PGPASSWORD, or put it in the URL.`,
      { cause },
    );
  if (error.isOutage || state === undefined) {
    const remedy = error.mayBeAboutTls ? " Check sslmode and sslrootcert." : "";
    const message = `${location} cannot be reached: ${error.message.trim()}.${remedy}`;
    return new StilltrueError("unavailable", message, { cause });
  }
  if (state === "0A000")
    return new StilltrueError("storage", `${location} lacks a feature: ${error.message}.`, { cause });
  const [, code, explain] = EXPLANATIONS.find(([known]) => known.test(state)) ?? [];
  const message = explain?.(location) ?? `${location} failed with SQLSTATE ${state}. See its log.`;
  return new StilltrueError(code ?? "storage", message, { cause });
}
