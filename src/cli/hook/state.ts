import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { mark } from "../../checks/marks.js";
import type { Finding } from "../../files/audit/finding.js";
import type { Memory, Notice } from "../../model/memory.js";
import { conversationFolder } from "../../storage/location.js";
import { attempt } from "../../util/errors.js";
import { PRIVATE, replaceFile } from "../../util/files.js";
import { DAY } from "../../util/time.js";
import { VERSION } from "../../util/version.js";
import type { GlobalOptions } from "../global-options.js";
import type { HookEvent } from "./event.js";

const KINDS = ["conversation", "report", "audit", "calls"] as const;
/** A setback is kept until it has been told. */
type Kind = (typeof KINDS)[number] | "setback";

function pathsOf(db: string, kind: Kind): string[] {
  const folder = conversationFolder(db);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.startsWith(`${kind}-`)).map((name) => join(folder, name));
}

function readState<State>(path: string, kind: Kind): State | undefined {
  // Without it, something is said or worked out twice, and no more. Only a setback must outlast an upgrade.
  const saved = attempt(() => JSON.parse(readFileSync(path, "utf8")));
  return saved?.version === VERSION || kind === "setback" ? saved?.state : undefined;
}

export function statePath(db: string, kind: Kind, owner: string, ending = "json"): string {
  return join(conversationFolder(db), `${kind}-${hash("sha256", owner).slice(0, 32)}.${ending}`);
}

/** A small private file beside the store. It never holds the text of a prompt or a memory. */
export class StateFile<State> {
  readonly #path: string;
  readonly #kind: Kind;

  constructor(db: string, kind: Kind, owner: string) {
    this.#kind = kind;
    this.#path = statePath(db, kind, owner);
  }

  read(): State | undefined {
    return readState(this.#path, this.#kind);
  }

  write(state: State): void {
    replaceFile(this.#path, JSON.stringify({ version: VERSION, state }), { mode: PRIVATE, flush: false });
  }

  delete(): void {
    rmSync(this.#path, { force: true });
  }
}

export function readStates<State>(db: string, kind: Kind): State[] {
  return pathsOf(db, kind).flatMap((path) => readState<State>(path, kind) ?? []);
}

/** Deletes those that nothing has written for a day. So a conversation that crashed counts as open until then. */
export function sweepStates(db: string): void {
  for (const path of KINDS.flatMap((kind) => pathsOf(db, kind))) {
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - changed > DAY) rmSync(path, { force: true });
  }
}

/** A failure of work that no hook may be waiting for. A later event tells the person. */
interface Setback {
  owner: string;
  notice: Notice;
  /** Work that may still be going on has not failed before then. */
  due: number;
}

export const setbackFile = (db: string, owner: string) => new StateFile<Setback>(db, "setback", owner);

export function setbacksOf(db: string): Setback[] {
  return readStates<Setback>(db, "setback").filter(({ due }) => due <= Date.now());
}

const MOST_SHOWN = 2000;

/** A memory that the model has seen, with the codes of the warnings that it bore. */
export interface Shown {
  id: string;
  warnings: string[];
}

/** What the hook keeps from one event of a conversation to the next. */
export interface ConversationState {
  /** Null once it has ended. It may still be resumed. */
  openedAt: number | null;
  /** Where its working notes go. Null until the store has told. */
  scope: string | null;
  /** Oldest first. */
  shown: Shown[];
  hasAsked: boolean;
  /** The findings in the memory files have yet to be delivered. */
  awaitsReport: boolean;
  /** The hook has yet to answer the start. */
  isStarting?: boolean;
  /** The codes of the problems that the person has been told of. */
  told: string[];
}

/** The conversation as an event leaves it, before anything is answered. */
export function advance(
  earlier: ConversationState | undefined,
  { name, source }: HookEvent,
  at: number,
): ConversationState {
  const known = earlier ?? {
    openedAt: at,
    scope: null,
    shown: [],
    hasAsked: false,
    awaitsReport: false,
    told: [],
  };
  if (name === "SessionEnd") return { ...known, openedAt: null };
  const open = { ...known, openedAt: known.openedAt ?? at };
  if (name === "UserPromptSubmit") return open;
  // A resumed conversation still has what it was shown. So has a "new" one: its first prompt may have come first.
  return { ...open, shown: source === "resume" || source === "new" ? open.shown : [], awaitsReport: true };
}

export function withShown(before: readonly Shown[], memories: readonly Memory[]): Shown[] {
  const added = memories.map(({ id, warnings }) => ({ id, warnings: warnings.map(({ code }) => code) }));
  return [...before.filter(({ id }) => !added.some((one) => one.id === id)), ...added].slice(-MOST_SHOWN);
}

/** Nobody may be waiting for the worker, so it must not wait for ever itself. */
export const LONGEST_LIFE = 600_000;

/** All that the worker needs to answer one event. */
export interface HookJob {
  event: HookEvent;
  flags: GlobalOptions;
  /** Names the store, but without a password. `flags` and the config open it. */
  db: string;
  /** The top of the working tree. */
  root: string;
  conversation: ConversationState;
  mayAsk: boolean;
  learn: boolean;
  capture: boolean;
  /** When the event came. */
  at: number;
  /** Until when a locked store is tried again. */
  retryUntil: number;
}

/** One piece of an answer. Each stands alone, so that an answer may end after any of them. */
export interface AnswerPart {
  /** For the model. */
  context?: string;
  /** For the person. */
  problem?: Notice;
  /** What is true of the conversation once this part has been delivered. */
  learnt?: Partial<ConversationState>;
  /** A draft is delivered only if the same memories do not follow, checked. */
  stage?: "draft" | "checked";
  /** The memories have come, or never will. What follows is not worth a long wait. */
  isAnswered?: true;
}

export interface OverturnedLine {
  file: string;
  line: number;
  /** The memory that overturns it. */
  id: string;
}

export type StaleLine = Pick<Finding, "file" | "line" | "token" | "evidence">;

/** What was found in the memory files at a conversation's start. It names memories and lines, and quotes neither. */
export interface Report {
  /** Of each file, as it was read. */
  stamps: Record<string, string>;
  overturned: OverturnedLine[];
  stale: StaleLine[];
  /** Why a memory file, or the repository, could not be read. */
  fault?: string | undefined;
}

export function reportFile({ db, event }: Pick<HookJob, "db" | "event">): StateFile<Report> {
  return new StateFile(db, "report", event.conversation);
}

export const stampOf = (path: string) => mark(path, false).stamp;
