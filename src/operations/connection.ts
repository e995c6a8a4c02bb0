import type * as z from "zod";
import { TERMS_VERSION } from "../model/bookkeeping.js";
import { StilltrueError } from "../model/errors.js";
import type { Storage } from "../storage/storage.js";
import { withTimeLimit } from "../util/errors.js";
import type { Settings } from "./input/parse.js";
import { Journal } from "./journal.js";
import { allowanceKeyPath } from "./locations.js";
import type { Operation } from "./operation.js";
import { type Call, type Identity, perform } from "./operation.js";
import { loadOperation, type ResultOf, type Verb } from "./registry.js";
import { UsageLog } from "./usage.js";
import { atHome, spansProjects } from "./verify/homes.js";

/** How long opening a store waits for it to be indexed again, in milliseconds. */
const LONGEST_CATCH_UP = 2000;

/** What a handle needs of its store. */
export type VerbRunner = Pick<Connection, "run" | "refuseIfClosed" | "close">;

/** The operation as it is, or where it would hold up other callers, in a thread of its own. */
function placed<Result>(
  verb: Verb,
  operation: Operation<z.ZodObject, Result>,
): Operation<z.ZodObject, Result> {
  if (!operation.blocks) return operation;
  return {
    ...operation,
    async run(input, call) {
      if (call.storage.location === ":memory:" || !operation.blocks?.(call, input))
        return operation.run(input, call);
      return (await import("./verb-thread.js")).runInThread(verb, input, call);
    },
  };
}

/** One open database, which all the handles made from it share. */
export class Connection {
  readonly #usage: UsageLog;
  readonly #journal = new Journal();
  readonly #running = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(
    readonly storage: Storage,
    private readonly settings: Settings & Pick<Call, "embeddings" | "judge" | "localJudge" | "llm">,
    private readonly clock: () => Date,
  ) {
    this.#usage = new UsageLog(storage);
  }

  #now(): number {
    const now = this.clock();
    if (now instanceof Date && !Number.isNaN(now.getTime())) return now.getTime();
    throw new StilltrueError("invalid", "now must be a function that returns a valid Date.");
  }

  /** `close` waits for it. */
  async #whileRunning<Result>(running: Promise<Result>): Promise<Result> {
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
    }
  }

  /** Has older search terms brought up to date. A large store is usable meanwhile, and the rest goes on behind its calls. */
  async catchUp(): Promise<void> {
    const terms = await this.storage.read((db) => db.note("terms"));
    if (terms && terms.version >= TERMS_VERSION && terms.before === null) return;
    const { reindex } = await import("./upkeep/reindex.js");
    const reindexing = this.#whileRunning(reindex(this.storage, () => this.#closing !== undefined));
    await withTimeLimit(LONGEST_CATCH_UP, () => reindexing);
  }

  refuseIfClosed(): void {
    if (this.#closing)
      throw new StilltrueError("closed", "This store is closed. Open it again with openStore.");
  }

  async run<Name extends Verb>(verb: Name, input: unknown, identity: Identity): Promise<ResultOf<Name>> {
    this.refuseIfClosed();
    const call = {
      ...this.settings,
      ...identity,
      storage: this.storage,
      allowanceKeyPath,
      usage: this.#usage,
      journal: this.#journal,
      llmSetbacks: { count: 0 },
      isAlone: () => this.#running.size <= 1,
      now: this.#now(),
    };
    const running = loadOperation(verb).then(async (operation) =>
      perform(verb, placed(verb, operation), input, spansProjects(call) ? await atHome(call, input) : call),
    );
    return this.#whileRunning(running);
  }

  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#running)
      .then(() => this.#usage.flush())
      .finally(() => this.storage.close());
    return this.#closing;
  }
}
