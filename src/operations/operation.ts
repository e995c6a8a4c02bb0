import type * as z from "zod";
import type { LanguageModel } from "../llm/language-model.js";
import { StilltrueError } from "../model/errors.js";
import type { Judge } from "../model/judge.js";
import type { Actor, Notice } from "../model/memory.js";
import type { Viewer } from "../model/privacy.js";
import type { Link } from "../model/record.js";
import { type HandleScope, isWiderThanOwn, type Root, type ScopeKey, sees } from "../model/scope.js";
import type { LocalModelOptions } from "../search/embedders/embedder.js";
import type { Storage, Writer } from "../storage/storage.js";
import type { Work } from "../storage/work.js";
import type { Attestor } from "../text/speech/quotes.js";
import type { Embeddings } from "./embeddings.js";
import { parseInput, type Settings } from "./input/parse.js";
import type { Journal } from "./journal.js";
import type { UsageLog } from "./usage.js";

/** Whom a handle stands for. */
export interface Identity {
  scope: HandleScope;
  actor: Actor;
  root: Root | undefined;
  attest: Attestor | undefined;
  /** Set for a call over HTTP, which changes only its own scope and runs no command or request. */
  remote?: {
    tokenId: string;
    readOnly: boolean;
    /** The token serves many users, so not even a proposal leaves this one's scope. */
    service?: boolean;
    /** Only `repair` uses it, which asks nothing of the files that a token chose. */
    serverRoot?: Root | undefined;
  };
}

/** One call on a handle: who makes it, when, and on which store. */
export interface Call extends Identity, Settings {
  storage: Storage;
  usage: UsageLog;
  journal: Journal;
  /** The memory that a person decides on, if `undo` can take this call back. */
  decidesOn?: string;
  embeddings: Embeddings;
  judge: Judge | undefined;
  /** Where the small judge gets its base, if it is on. */
  localJudge: LocalModelOptions | undefined;
  /** Ask it through `askModel`. */
  llm: LanguageModel | undefined;
  /** How the model has failed this call. Copies of the call share it. */
  llmSetbacks: { count: number; final?: Notice };
  /** The memory of which this call makes a narrow correction, and so needs no review. */
  mends?: string | undefined;
  /** It writes what the user said, which may overturn what they said before with no review. */
  learns?: true;
  /** Set once a quote is found to support what this call writes. */
  attested?: boolean;
  /** Where this machine keeps the key that signs what a person has allowed to run. */
  allowanceKeyPath(): string;
  /** Whether no other call on this store is under way in this process. */
  isAlone(): boolean;
  now: number;
}

export interface Operation<Input extends z.ZodObject, Result> {
  input: Input;
  /** `person` verbs undo or overrule a guard, so an agent may not call them. */
  access: "anyone" | "person";
  /** It decides on the memory `id`, and a person can `undo` it. */
  undoable?: true;
  /** Whether it will block the thread in steps that cannot be cut. It must need no model, and no callback but `onProgress`. */
  blocks?(call: Call, input: z.output<Input>): boolean;
  run(input: z.output<Input>, call: Call): Promise<Result>;
}

export function defineOperation<Input extends z.ZodObject, Result>(
  operation: Operation<Input, Result>,
): Operation<Input, Result> {
  return operation;
}

/** The `blocks` of a verb that goes through the whole store. */
export const onALargeStore = ({ storage }: Call) => storage.isSlowToScan?.() ?? false;

export function requirePerson({ actor }: Call, what: string): void {
  if (actor === "person") return;
  throw new StilltrueError(
    "forbidden",
    `Only a person may ${what}. Ask the user to do it with the stilltrue command.`,
  );
}

export function perform<Result>(
  verb: string,
  operation: Operation<z.ZodObject, Result>,
  input: unknown,
  call: Call,
): Promise<Result> {
  if (operation.access === "person") requirePerson(call, verb);
  const parsed = parseInput(operation.input, input);
  const isUndoable = operation.undoable && call.actor === "person";
  return operation.run(parsed, isUndoable ? { ...call, decidesOn: String(parsed.id) } : call);
}

/** Where others share the store, what is said of "me" must be one user's. */
export function isOneUsers({ scope, storage, remote }: Call): boolean {
  return (
    (typeof scope === "object" && scope.user !== undefined) ||
    (scope !== "all" && !storage.address && !remote)
  );
}

export function requireOneUser(call: Call, what: string): void {
  if (isOneUsers(call)) return;
  throw new StilltrueError(
    "invalid",
    `${what} needs a scope with a user, because others share this store. Name the user.`,
  );
}

let systemTimeZone: string | undefined;

/** Asking the system is slow, so it waits until a date has to be read. */
export function timeZoneOf({ timeZone }: Pick<Settings, "timeZone">): string {
  if (timeZone !== undefined) return timeZone;
  systemTimeZone ??= new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
  return systemTimeZone;
}

/** A token reads the wider scopes that it sees, and changes nothing there. */
export function isBeyondToken({ scope: handle, remote }: Viewer, scope: ScopeKey): boolean {
  return remote !== undefined && sees(handle, scope) && isWiderThanOwn(handle, scope);
}

export function refuseBeyondToken(caller: Viewer, scope: ScopeKey): void {
  if (!isBeyondToken(caller, scope)) return;
  throw new StilltrueError(
    "forbidden",
    "This token may read that wider scope, but not change it. Use a token for that scope, or the stilltrue command.",
  );
}

/** A writer that fails the transaction at the first change beyond the token's scope, whichever verb makes it. */
export function keptInScope(db: Writer, caller: Viewer): Writer {
  function* guardLink({ queuedId }: Link): Work<void> {
    const queued = yield* db.get(queuedId);
    if (queued) refuseBeyondToken(caller, queued.scope);
  }
  return {
    ...db,
    insert(record, ...rest) {
      refuseBeyondToken(caller, record.scope);
      return db.insert(record, ...rest);
    },
    update(before, ...rest) {
      refuseBeyondToken(caller, before.scope);
      return db.update(before, ...rest);
    },
    delete(record) {
      refuseBeyondToken(caller, record.scope);
      return db.delete(record);
    },
    *link(link) {
      yield* guardLink(link);
      yield* db.link(link);
    },
    *unlink(link) {
      yield* guardLink(link);
      yield* db.unlink(link);
    },
  };
}
