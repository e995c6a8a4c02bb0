import { resolve } from "node:path";
import * as z from "zod";
import type { LanguageModel } from "./llm/language-model.js";
import { StilltrueError } from "./model/errors.js";
import type { Judge } from "./model/judge.js";
import { ACTORS, type Actor, type Memory } from "./model/memory.js";
import { type HandleScope, projectOf, type Root, type Scope } from "./model/scope.js";
import { Connection, type VerbRunner } from "./operations/connection.js";
import { Embeddings } from "./operations/embeddings.js";
import type { EraseResult } from "./operations/erase/perform.js";
import * as field from "./operations/input/fields.js";
import { parseInput, settingsInput } from "./operations/input/parse.js";
import { defaultStorePath } from "./operations/locations.js";
import type { Identity } from "./operations/operation.js";
import type { HistoryResult, ListResult } from "./operations/read/browse.js";
import type { ContextResult } from "./operations/read/context.js";
import type { RecallResult } from "./operations/read/recall.js";
import type { EmbedResult } from "./operations/read/vectors.js";
import type { InputOf, ResultOf, Verb } from "./operations/registry.js";
import type { RepairResult } from "./operations/repair/outcome.js";
import type { AnswerResult } from "./operations/review/answer.js";
import type { ConsolidateResult } from "./operations/review/consolidate.js";
import type { ApproveResult, RejectResult, RestoreResult } from "./operations/review/decide.js";
import type { StatsResult } from "./operations/review/reports.js";
import type { ReviewResult, SignalResult } from "./operations/review/review.js";
import type { StoreOptions } from "./operations/store-options.js";
import type { Changed } from "./operations/transaction.js";
import type { PruneResult } from "./operations/upkeep/prune.js";
import type { AllowResult, VerifyResult } from "./operations/verify/verify.js";
import type { CaptureResult } from "./operations/write/capture.js";
import type { WriteResult } from "./operations/write/commit.js";
import type { ConfirmResult } from "./operations/write/confirm.js";
import type { ForgetResult } from "./operations/write/forget.js";
import type { EndSessionResult } from "./operations/write/notes.js";
import type { RememberManyResult } from "./operations/write/remember.js";
import type { Embedder } from "./search/embedders/embedder.js";
import { defaultEmbedder, optionsOfModel } from "./search/embedders/local-model.js";
import { openStorage } from "./storage/open.js";
import type { Attestor } from "./text/speech/quotes.js";

const identityInput = z.strictObject({
  scope: field.scope("shared", "all"),
  actor: z.enum(ACTORS).default("person"),
  root: field.text(4096).optional().describe("The folder that the memories describe."),
  attest: field.callback<Attestor>().optional(),
});

/** A root that is given is bound to this scope's project. Otherwise `inherited` stays bound as it is. */
export function readIdentity(input: unknown, inherited?: Root): Identity {
  const { root, attest, ...identity } = parseInput(identityInput, input);
  if (identity.scope === "all" && identity.actor === "agent") {
    throw new StilltrueError(
      "forbidden",
      'Only a person may use the scope "all". Give the agent a user or a project.',
    );
  }
  return {
    ...identity,
    attest,
    root: root === undefined ? inherited : { path: resolve(root), project: projectOf(identity.scope) },
  };
}

export type RememberInput = InputOf<"remember">;
export type CorrectInput = Omit<InputOf<"correct">, "id">;
export type AnswerInput = Omit<InputOf<"answer">, "id">;
export type CaptureOptions = Omit<InputOf<"capture">, "messages">;
export type LearnOptions = Omit<InputOf<"learn">, "messages">;
export type ConfirmOptions = Omit<InputOf<"confirm">, "id">;
export type ForgetOptions = Omit<InputOf<"forget">, "id">;
export type PromoteOptions = Omit<InputOf<"promote">, "id">;
export type RecallOptions = Omit<InputOf<"recall">, "query">;
export type ContextOptions = Omit<InputOf<"context">, "query">;
export type VerifyOptions = InputOf<"verify">;
export type EraseOptions = Omit<InputOf<"erase">, "id">;
export type ImportOptions = Omit<InputOf<"importItems">, "items">;
export type ExportOptions = InputOf<"export">;
export type LoadOptions = Omit<InputOf<"load">, "lines">;
export type ListOptions = InputOf<"list">;

/**
 * A handle on a store, with one scope and one actor. `openStore` makes one. A method that fails rejects with a
 * `StilltrueError`.
 */
export class Store {
  readonly #connection: VerbRunner;
  readonly #identity: Identity;

  /** @internal Use `openStore`. */
  constructor(connection: VerbRunner, identity: Identity) {
    this.#connection = connection;
    this.#identity = identity;
  }

  /** @internal For the server, which calls verbs by name. */
  static partsOf(store: Store): { connection: VerbRunner; identity: Identity } {
    return { connection: store.#connection, identity: store.#identity };
  }

  /** What this handle sees, and where it writes. */
  get scope(): HandleScope {
    return structuredClone(this.#identity.scope);
  }

  /** Whose rights this handle has. */
  get actor(): Actor {
    return this.#identity.actor;
  }

  #run<Name extends Verb>(verb: Name, input: unknown): Promise<ResultOf<Name>> {
    return this.#connection.run(verb, input, this.#identity);
  }

  /**
   * Makes another handle on the same open store, at no cost. A `scope` that you give replaces the whole of this
   * one's, and `attest` does not carry over to it. A root stays with the project that it was given for, so give
   * another `root` with another project.
   */
  with(changes: { scope?: HandleScope; actor?: Actor; root?: string; attest?: Attestor }): Store {
    const { scope, root } = this.#identity;
    const actor = changes?.actor ?? this.actor;
    const attest = changes?.scope === undefined ? this.#identity.attest : undefined;
    return new Store(this.#connection, readIdentity({ scope, attest, ...changes, actor }, root));
  }

  /**
   * Stores one fact. It replaces a memory that has the same key, or that it clearly contradicts.
   *
   * @example
   * await store.remember({ fact: "We install with pnpm", key: "package-manager", source: "chat", trigger: "user-affirmed" });
   */
  remember(input: RememberInput): Promise<WriteResult> {
    return this.#run("remember", input);
  }

  /**
   * Stores many facts as if each were written in turn, but faster. A bad input gets an `error` in place of its
   * answer, and does not stop the others.
   */
  rememberMany(inputs: readonly Omit<RememberInput, "quote">[]): Promise<RememberManyResult> {
    return this.#run("rememberMany", { inputs });
  }

  /**
   * Stores what the user said about themselves and their world. It is safe to pass the same conversation again.
   *
   * @example
   * await store.learn([{ role: "user", content: "I'm allergic to peanuts. What should I cook?" }]);
   */
  learn(messages: readonly unknown[], options?: LearnOptions): Promise<ResultOf<"learn">> {
    return this.#run("learn", { ...options, messages });
  }

  /**
   * Finds what the user preferred, decided, corrected or asked to have remembered in a conversation, and stores it
   * as pending.
   *
   * @example
   * const { proposed } = await store.capture([{ role: "user", content: "Remember that we deploy from main." }]);
   */
  capture(messages: readonly unknown[], options?: CaptureOptions): Promise<CaptureResult> {
    return this.#run("capture", { ...options, messages });
  }

  /** Imports records from another tool, with their owners, dates and replacements. Only a person may call it. */
  import(items: InputOf<"importItems">["items"], options?: ImportOptions): Promise<ResultOf<"importItems">> {
    return this.#run("importItems", { ...options, items });
  }

  /**
   * Exports all that this handle sees, as text with line ends. The default format is JSON Lines, which loses
   * nothing and comes one line at a time.
   *
   * @example
   * await writeFile("memory.jsonl", store.export(), { mode: 0o600 });
   */
  async *export(options?: ExportOptions): AsyncIterable<string> {
    for await (const text of await this.#run("export", options ?? {})) {
      yield text;
      this.#connection.refuseIfClosed();
    }
  }

  /**
   * Imports the lines of an export unchanged, into the scopes that they name. It takes only what this handle sees,
   * and the fingerprints of erasures only on the scope `"all"`. Only a person may call it.
   */
  load(lines: InputOf<"load">["lines"], options?: LoadOptions): Promise<ResultOf<"load">> {
    return this.#run("load", { ...options, lines });
  }

  /**
   * Finds the live memories that best match a question of up to 10,000 characters. The filters can narrow what
   * this handle sees, but never widen it.
   */
  recall(query: string, options?: RecallOptions): Promise<RecallResult> {
    return this.#run("recall", { ...options, query });
  }

  /**
   * Builds a block of text for a prompt, within a budget of tokens. It has the pinned facts and the best matches.
   * With no query, it has what changed lately and what is used most in place of matches.
   */
  context(query?: string, options?: ContextOptions): Promise<ContextResult> {
    return this.#run("context", { ...options, query });
  }

  /**
   * Settles the question that `context` gave, with the user's answer. Yes confirms the memory, no forgets it, and
   * no with a `fact` corrects it. Only a person may call it.
   *
   * @example
   * await store.answer(question.id, { stillTrue: false, fact: "Lives in Accra" });
   */
  answer(id: string, input: AnswerInput): Promise<AnswerResult> {
    return this.#run("answer", { ...input, id });
  }

  /** Gives one memory, in any status. */
  get(id: string): Promise<Memory> {
    return this.#run("get", { id });
  }

  /** Gives the whole id of the one memory whose id starts with these three or more characters. */
  resolveId(prefix: string): Promise<string> {
    return this.#run("resolveId", { prefix });
  }

  /** Lists memories a page at a time. Pass the answer's `cursor` to get the next page. */
  list(options?: ListOptions): Promise<ListResult> {
    return this.#run("list", options ?? {});
  }

  /** Gives every version of a memory, and all that happened to them. */
  history(id: string): Promise<HistoryResult> {
    return this.#run("history", { id });
  }

  /** Gives a memory's confidence over time: through its last 100 events, and on until it expires or reaches zero. */
  curve(id: string): Promise<ResultOf<"curve">> {
    return this.#run("curve", { id });
  }

  /** Gives the user's standing facts, from which `context` takes its profile. This does not count as using them. */
  profile(options?: InputOf<"profile">): Promise<ResultOf<"profile">> {
    return this.#run("profile", options ?? {});
  }

  /**
   * Replaces a memory with a new one. Unless you give others, the new one keeps the scope, tier, key, kind,
   * subject, `recheckOn`, metadata, pin and stated expiry, and the checks that still fit.
   */
  correct(id: string, input: CorrectInput): Promise<WriteResult> {
    return this.#run("correct", { ...input, id });
  }

  /**
   * Says that a memory is still true, so that it ages from now. An agent must give `evidence`, `citations` or an
   * attested `quote`.
   */
  confirm(id: string, options?: ConfirmOptions): Promise<ConfirmResult> {
    return this.#run("confirm", { ...options, id });
  }

  /** Retires a memory. Its text stays in `history`, and `restore` brings it back. */
  forget(id: string, options?: ForgetOptions): Promise<ForgetResult> {
    return this.#run("forget", { ...options, id });
  }

  /**
   * Makes a memory live again. It replaces the memory that now has its key, or its own latest version. Only a
   * person may call it.
   */
  restore(id: string): Promise<RestoreResult> {
    return this.#run("restore", { id });
  }

  /**
   * Gives the review queue, most urgent first. With `for`, it gives only the part that an agent or a person can
   * settle.
   */
  review(options?: InputOf<"review">): Promise<ReviewResult> {
    return this.#run("review", options ?? {});
  }

  /** Approves a pending memory, or an agent's change to this memory. Only a person may call it. */
  approve(id: string): Promise<ApproveResult> {
    return this.#run("approve", { id });
  }

  /** Rejects a pending memory, or rejects or undoes an agent's change to this memory. Only a person may call it. */
  reject(id: string, options?: { reason?: string }): Promise<RejectResult> {
    return this.#run("reject", { ...options, id });
  }

  /**
   * Takes a memory out of the review queue without confirming it. For a conflict, this says that both memories are
   * true. Only a person may call it.
   */
  dismiss(id: string, options?: Omit<InputOf<"dismiss">, "id">): Promise<Changed<"dismissed">> {
    return this.#run("dismiss", { ...options, id });
  }

  /**
   * Takes back your own last `confirm`, `correct`, `forget`, `restore`, `approve`, `reject`, `dismiss`, `pin` or
   * `unpin` of this memory, if nothing has changed since. An undone correction is deleted. The open store keeps
   * the last 200 decisions of each user or token, and 2,000 in all. Only a person may call it.
   */
  undo(id: string): Promise<Changed<"undone">> {
    return this.#run("undo", { id });
  }

  /**
   * Pins a memory, so that it is in every `context`, keeps its confidence and is never pruned. Only a person may
   * call it.
   */
  pin(id: string): Promise<Changed<"pinned">> {
    return this.#run("pin", { id });
  }

  /** Takes the pin off a memory. Only a person may call it. */
  unpin(id: string): Promise<Changed<"unpinned">> {
    return this.#run("unpin", { id });
  }

  /** Writes a working note again as a durable memory. */
  promote(id: string, options?: PromoteOptions): Promise<WriteResult> {
    return this.#run("promote", { ...options, id });
  }

  /** Makes the working notes of this handle's scope expire: all of them, or those written `before` a time. */
  endSession(options?: InputOf<"endSession">): Promise<EndSessionResult> {
    return this.#run("endSession", options ?? {});
  }

  /** Sends the memories that name this event in `recheckOn` to review. */
  signal(event: string): Promise<SignalResult> {
    return this.#run("signal", { event });
  }

  /**
   * Runs the checks of all live memories, or of one. A memory whose check fails gets a warning. A memory is
   * confirmed if its checks hold and a person vouched for them.
   *
   * @example
   * const { fails } = await store.verify({ timeout: 5000 });
   */
  verify(options?: VerifyOptions): Promise<VerifyResult> {
    return this.#run("verify", options ?? {});
  }

  /**
   * Applies each narrow suggestion, which changes only a path, name, version or value. With a language model it
   * also settles other doubts, where it can verify the answers.
   *
   * @example
   * const { corrected, left } = await store.repair({ dryRun: true });
   */
  repair(options?: InputOf<"repair">): Promise<RepairResult> {
    return this.#run("repair", options ?? {});
  }

  /**
   * Lets `verify` run this memory's `command` and `http` checks, on this machine and in this root. `revoke` takes
   * that back. Only a person may call it.
   */
  allow(id: string, options?: { revoke?: boolean }): Promise<AllowResult> {
    return this.#run("allow", { ...options, id });
  }

  /**
   * Deletes expired working notes, and archives unused memories that no person vouched for. With `purge` it also
   * deletes memories that expired or were retired long ago. Only a person may call it.
   */
  prune(options?: InputOf<"prune">): Promise<PruneResult> {
    return this.#run("prune", options ?? {});
  }

  /**
   * Computes a vector for each memory that has none from this store's embedding model. It can be interrupted and
   * run again.
   */
  embed(options?: InputOf<"embed">): Promise<EmbedResult> {
    return this.#run("embed", options ?? {});
  }

  /** Compares all live memories, and sends conflicts and duplicates to review. Only a person may call it. */
  consolidate(options?: InputOf<"consolidate">): Promise<ConsolidateResult> {
    return this.#run("consolidate", options ?? {});
  }

  /**
   * Erases a memory and all its versions for good, from every byte of the store's files. Only a person may call
   * it.
   *
   * @example
   * const { erased, backups } = await store.erase(id);
   */
  erase(id: string, options?: EraseOptions): Promise<EraseResult> {
    return this.#run("erase", { ...options, id });
  }

  /**
   * Erases all memories of a scope and of every narrower one. The default is this handle's scope. Only a person
   * may call it.
   */
  eraseScope(scope?: Scope, options?: EraseOptions): Promise<EraseResult> {
    return this.#run("eraseScope", { ...options, scope });
  }

  /**
   * Takes a text out of all that this handle sees, for good. With `id`, it does so only in that memory's versions.
   * Only a person may call it.
   */
  redact(text: string, options?: EraseOptions & { id?: string }): Promise<EraseResult> {
    return this.#run("redact", { ...options, text });
  }

  /**
   * Writes a checked copy of the whole store into a folder. The default is `backups`, beside the store. Only a
   * person may call it.
   */
  backup(folder?: string, options?: Omit<InputOf<"backup">, "folder">): Promise<ResultOf<"backup">> {
    return this.#run("backup", { ...options, folder });
  }

  /**
   * Lists the backups in a folder, or in every folder that this store has been backed up to. Only a person may
   * call it.
   */
  listBackups(folder?: string): Promise<ResultOf<"listBackups">> {
    return this.#run("listBackups", { folder });
  }

  /** Takes all that has been erased out of the backups that still contain it. Only a person may call it. */
  scrubBackups(options?: InputOf<"scrubBackups">): Promise<ResultOf<"scrubBackups">> {
    return this.#run("scrubBackups", options ?? {});
  }

  /**
   * Reports what was written, became pending, was superseded or expired in the last day, with the failing checks
   * and the size of the review queue.
   */
  digest(options?: InputOf<"digest">): Promise<ResultOf<"digest">> {
    return this.#run("digest", options ?? {});
  }

  /**
   * Runs the daily upkeep of the whole store. A step that fails does not stop the others. Only a person may call
   * it.
   */
  maintain(options?: InputOf<"maintain">): Promise<ResultOf<"maintain">> {
    return this.#run("maintain", options ?? {});
  }

  /** Counts the memories by status, and the review queue by reason and by who can settle it. */
  stats(): Promise<StatsResult> {
    return this.#run("stats", {});
  }

  /**
   * Reports how many memories are live, how long ago they were confirmed, which expire within 14 days, what was
   * written in the last 24 hours, and the writes on each of the last 30 days.
   */
  health(options?: InputOf<"health">): Promise<ResultOf<"health">> {
    return this.#run("health", options ?? {});
  }

  /** Lists the scopes that this handle sees, with how many memories each has, the largest first. */
  scopes(options?: InputOf<"scopes">): Promise<ResultOf<"scopes">> {
    return this.#run("scopes", options ?? {});
  }

  /**
   * Makes a token for the HTTP server. The token fixes its holder's scope and rights. Only a person may call it.
   *
   * @example
   * const { token } = await store.createToken({ scope: { project: "shop" }, actor: "agent", expires: "90d" });
   */
  createToken(input: InputOf<"createToken">): Promise<ResultOf<"createToken">> {
    return this.#run("createToken", input);
  }

  /** Lists the tokens of the whole store, oldest first. Only a person may call it. */
  listTokens(): Promise<ResultOf<"listTokens">> {
    return this.#run("listTokens", {});
  }

  /** Revokes a token, from the next request on. Give its id or the whole token. Only a person may call it. */
  revokeToken(id: string): Promise<ResultOf<"revokeToken">> {
    return this.#run("revokeToken", { id });
  }

  /** Waits for the calls that are under way, then closes the store for all of its handles. */
  close(): Promise<void> {
    return this.#connection.close();
  }
}

const embedderShape = z.object({
  id: field.key,
  dimensions: z.int().min(1).optional(),
  minSimilarity: z.number().min(-1).max(1).optional(),
  embed: field.callback(),
  reads: field.callback().optional(),
});

const llmShape = z.object({ complete: field.callback() });

const connectionInput = settingsInput.extend({
  db: field.text(4096).optional().describe("The path of the store's file, or a postgres:// URL."),
  now: z
    .custom<() => Date>((now) => typeof now === "function", "must be a function that returns a Date")
    .optional(),
  embedder: z
    .custom<Embedder | false>(
      (given) => given === false || embedderShape.safeParse(given).success,
      "must be false, or have an id, an embed function and perhaps its dimensions",
    )
    .optional(),
  judge: field.callback<Judge>().optional(),
  localJudge: z.boolean().optional(),
  llm: z
    .custom<LanguageModel>((given) => llmShape.safeParse(given).success, "must have a complete function")
    .optional(),
});

export async function connect(
  options: Omit<StoreOptions, "scope" | "actor" | "root" | "attest">,
): Promise<Connection> {
  const {
    db = defaultStorePath(),
    now = () => new Date(),
    embedder = defaultEmbedder(),
    judge,
    localJudge: isJudged,
    llm,
    ...settings
  } = parseInput(connectionInput, options);
  const storage = await openStorage(db, settings.lockTimeout);
  const embeddings = new Embeddings(embedder, settings.embedTimeout, storage.whyNoVectors);
  const base = optionsOfModel(embedder);
  const localJudge = isJudged === undefined ? base : isJudged ? (base ?? {}) : undefined;
  const connection = new Connection(storage, { ...settings, embeddings, judge, localJudge, llm }, now);
  await connection.catchUp().catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });
  return connection;
}

/**
 * Opens a store, and creates it if it does not exist. Any number of processes may open the same one.
 *
 * @example
 * const store = await openStore({ db: "memory.db", scope: { project: "shop" } });
 */
export async function openStore(options: StoreOptions): Promise<Store> {
  const { scope, actor, root, attest, ...rest } = { ...options };
  const identity = readIdentity({ scope, actor, root, attest });
  return new Store(await connect(rest), identity);
}
