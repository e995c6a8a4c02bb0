import type { MemoryCheck } from "./check.js";
import type { Citation, EvidenceChange } from "./citation.js";
import type { NoticeCode } from "./notices.js";
import type { Scope } from "./scope.js";

export const KINDS = [
  /** Anything that no other kind describes. This is the default. */
  "fact",
  /** What someone likes or wants. */
  "preference",
  /** How something is done. */
  "procedure",
  /** How something is set up. */
  "config",
  /** Which version is in use. By default it expires 180 days after its last confirmation, unless a person gave it a check. */
  "version",
  /** How something stands for now. By default it expires 7 days after its last confirmation. */
  "status",
  /** A guess. By default it expires 30 days after its last confirmation. It is pending if it would replace a fact. */
  "hypothesis",
  /** What was decided. `prune` leaves a durable one alone. */
  "decision",
  /** What was learned from experience. It does not lose confidence, and `prune` leaves a durable one alone. */
  "lesson",
] as const;
export const TIERS = [
  /** An ordinary memory. This is the default. */
  "durable",
  /** A working note. It expires at `endSession` or after 24 hours, unless it is promoted. */
  "session",
] as const;
export const ORIGINS = [
  /** The user said it. Its confidence starts at 0.9, where that of the others starts at 0.7. */
  "user",
  /** An agent concluded it. This is the default. */
  "agent",
  /** It came from a tool's output, so it is pending until a person approves it. */
  "tool",
  /** It was imported from a file or another store. */
  "import",
] as const;
export const TRIGGERS = [
  /** The user stated it or agreed to it. */
  "user-affirmed",
  /** A task was finished. */
  "task-completion",
  /** A conversation ended. */
  "conversation-close",
  /** An earlier fact turned out to be wrong. */
  "correction",
  /** It was imported. */
  "import",
] as const;
export const STATUSES = [
  /** It is current. Reads give only live memories, unless they ask for another status or about an earlier state. */
  "live",
  /** It waits for a person's approval, for up to 30 days. Until then it replaces nothing. */
  "pending",
  /** It was pending, and a person rejected it. */
  "rejected",
  /** Its expiry has passed, or it was pending for 30 days. */
  "expired",
  /** A newer memory replaced it. */
  "superseded",
  /** It was retired with `forget`. */
  "forgotten",
  /** `prune` retired it, because only an agent had vouched for it and nobody used it. */
  "archived",
] as const;
export const ACTORS = [
  /** A person, who may do everything. This is the default in the library and on the command line. */
  "person",
  /** A model. It cannot approve, reject, dismiss, restore, pin, prune, erase or allow a check. */
  "agent",
] as const;

/** What sort of fact a memory is. */
export type Kind = (typeof KINDS)[number];
/** Whether a memory is meant to last. */
export type Tier = (typeof TIERS)[number];
/** Who said a fact. It grants no rights. */
export type Origin = (typeof ORIGINS)[number];
/** What caused a memory to be written. */
export type Trigger = (typeof TRIGGERS)[number];
/** The state that a memory is in. */
export type Status = (typeof STATUSES)[number];
/** Whose rights a call has. */
export type Actor = (typeof ACTORS)[number];

/** What a warning is about. Later releases may add codes. */
export type WarningCode =
  /** A check fails, so the fact is no longer true. The message says what was found instead. */
  | "check-failed"
  /** The cited lines changed, so the fact is in doubt. */
  | "evidence-changed"
  /** Another live memory disagrees with it. */
  | "conflict"
  /** Its confidence is 0.5 or less. */
  | "low-confidence"
  /** Its confidence is 0.3 or less. */
  | "likely-stale"
  /** An event in its `recheckOn` was signalled. */
  | "recheck"
  /** It was imported without a date, so it may be of any age. */
  | "undated"
  /** It reads like a command to a model. */
  | "instruction-like"
  /** It is pending until a person approves it. */
  | "held"
  /** A temporary memory with the same key is given in its place until that one expires. */
  | "overridden"
  /** It is not live any more, and is given because the question asks about an earlier state. */
  | "no-longer-true"
  /** It is given for a question about an earlier state, but it was corrected, so it may never have been true. */
  | "corrected"
  | (string & {});

/** Something to know before relying on a memory. `evidence-changed` also says which lines changed. */
export interface Warning extends Partial<EvidenceChange> {
  /** What the warning is about. */
  code: WarningCode;
  /** The warning in words, for a person or a model. */
  message: string;
}

/** Something to know about an answer as a whole. The call itself succeeded. */
export interface Notice {
  /** What the notice is about. */
  code: NoticeCode;
  /** What happened, and what to do about it. */
  message: string;
}

/** One stored fact, as it stands at the time of the call. Times are ISO 8601 in UTC. */
export interface Memory {
  /** Identifies the memory. A new id has ten characters. */
  id: string;
  /** One self-contained statement, of at most 100 KB. */
  fact: string;
  /** A topic to group by. Memories with the same subject do not replace each other. */
  subject: string | null;
  /** Names a thing that has one value. A new memory with the same key and scope replaces this one. */
  key: string | null;
  /** What sort of fact it is. Some kinds expire by default. */
  kind: Kind;
  /** Whether it is an ordinary memory or a working note. */
  tier: Tier;
  /** Whom it belongs to: any of a user, a project, an agent and a session, or `"shared"`. */
  scope: Scope;
  /** The message, file or command that it can be traced to. */
  source: string;
  /** Who said it. This grants no rights. */
  origin: Origin;
  /** True if an agent says that the user said this, and neither an attested quote nor a person confirms that. */
  reported: boolean;
  /** What caused it to be written. */
  trigger: Trigger;
  /** Whether a person or an agent wrote it. */
  actor: Actor;
  /** The state that it is in now. */
  status: Status;
  /**
   * From 0 to 1, as of now. It falls by 0.1 for each 90 days since the last confirmation, except for a lesson or a
   * pinned memory.
   */
  confidence: number;
  /** When it was written. */
  createdAt: string;
  /**
   * When it was last said or confirmed to be true. Null for an imported fact that had no date, until it is
   * confirmed.
   */
  confirmedAt: string | null;
  /** When it expires. Null if it has no expiry. */
  expiresAt: string | null;
  /** When it was last recalled. Null if it never was. */
  lastUsedAt: string | null;
  /**
   * True if a person pinned it. It is then in every `context`, keeps its confidence and is never pruned. The pin
   * passes to the memory that replaces it.
   */
  pinned: boolean;
  /**
   * True if it is data under a key, such as a framework's item or file. Its words set no expiry or check and
   * contradict nothing, and any change to it is a new value.
   */
  verbatim: boolean;
  /** The id of the memory that replaced it. */
  supersededBy: string | null;
  /** Tests of the fact against the project, each with its result. */
  checks: MemoryCheck[];
  /**
   * The lines that it rests on, in the files that have them now. `allowed` is false for a citation that came
   * through a token, until a person allows it.
   */
  citations: (Citation & { allowed?: boolean })[];
  /** The events that send it to review when they are passed to `signal`. */
  recheckOn: string[];
  /** Any JSON of your own, up to 100 KB. */
  metadata: Record<string, unknown>;
  /** What to know before relying on it, as of now. */
  warnings: Warning[];
}

/** What happened to a memory. Later releases may add types. */
export type EventType =
  /** It was written. */
  | "stored"
  /** It was written as pending. */
  | "held"
  /** It was kept as history only, because the store had something newer. */
  | "outdated"
  /** A newer memory replaced it. */
  | "superseded"
  /** A temporary memory with the same key took its place for a while. */
  | "overridden"
  /** It had expired, and another memory took its key. */
  | "expired"
  /** A person, an agent or a check confirmed it. */
  | "confirmed"
  /** It was forgotten. */
  | "forgotten"
  /** It was made live again. */
  | "restored"
  /** An agent asked to forget or confirm it, which needs a person's approval. */
  | "requested"
  /** A person approved it, or an agent's change to it. */
  | "approved"
  /** A person rejected it, or an agent's change to it. */
  | "rejected"
  /** A person took it out of review without confirming it. */
  | "dismissed"
  /** An event in its `recheckOn` was signalled. */
  | "signalled"
  /** A person pinned it. */
  | "pinned"
  /** A person unpinned it. */
  | "unpinned"
  /** This working note was written again as a durable memory. */
  | "promoted"
  /** This working note expired because its session ended. */
  | "ended"
  /** `prune` archived it. */
  | "archived"
  /** One of its checks began to fail. */
  | "check-failed"
  /** Its checks no longer fail. */
  | "check-cleared"
  /** The cited lines changed. */
  | "evidence-changed"
  /** A person allowed its checks to run. */
  | "allowed"
  /** A person took that permission back. */
  | "revoked"
  /** Some of its text was taken out for good. */
  | "redacted"
  /** A person took back a decision about it. */
  | "undone"
  /** `doctor --fix` cleared its broken `supersededBy`. */
  | "mended"
  | (string & {});

/** The events by which a person or a check vouches for a memory. */
export const AFFIRMING_EVENTS: readonly EventType[] = ["restored", "confirmed", "approved", "pinned"];

/** One change in the life of a memory. */
export interface MemoryEvent {
  /** The id of the memory that changed. */
  memoryId: string;
  /** What happened. */
  type: EventType;
  /** When it happened. */
  at: string;
  /** Whether a person or an agent did it. */
  actor: Actor;
  /** Why, if a reason was given. */
  reason: string | null;
}
