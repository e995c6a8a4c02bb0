import { StilltrueError } from "../model/errors.js";
import { whyHoldChange } from "../model/holding.js";
import type { Memory } from "../model/memory.js";
import { toScopeKey } from "../model/scope.js";
import type { WriteResult } from "../operations/write/commit.js";
import type { RememberInput, Store } from "../store.js";

const lastInLine = new Map<string, Promise<unknown>>();

/** Runs the work once all earlier work under this name has ended, whether well or not. */
async function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  const turn = (lastInLine.get(name) ?? Promise.resolve()).then(work, work);
  lastInLine.set(name, turn);
  try {
    return await turn;
  } finally {
    if (lastInLine.get(name) === turn) lastInLine.delete(name);
  }
}

const MAX_BYTES = 100 * 1024;
const LARGEST_PAGE = 1000;
const MOST_ATTEMPTS = 100;

/** An item or a file, as a memory holds it. */
export type SlotEntry = Pick<RememberInput, "expires" | "at"> & {
  key: string;
  fact: string;
  metadata: Record<string, unknown>;
};

/** How a framework speaks of what it stores. */
interface Vocabulary {
  source: string;
  content: string;
  key: string;
}

/** Runs a read and a write again if another process changed the memory between them. */
export async function retryingIfStale<Result>(change: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await change();
    } catch (error) {
      if (!(error instanceof StilltrueError && error.code === "stale") || attempt === MOST_ATTEMPTS)
        throw error;
    }
  }
}

/** A framework's items or files: one memory to a key, written as an agent. A change takes effect or throws. */
export class Slots {
  readonly #store: Store;
  readonly #words: Vocabulary;

  constructor(store: Store, words: Vocabulary) {
    if (typeof store?.with !== "function")
      throw new StilltrueError("invalid", "The store must be an open one: pass on `await openStore(...)`.");
    this.#store = store.with({ actor: "agent" });
    this.#words = words;
  }

  /** Work under one name runs in order, across all handles that this process has on the scope. */
  inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return inTurn(JSON.stringify([this.#store.scope, name]), work);
  }

  async get(key: string): Promise<Memory | undefined> {
    return (await this.#store.list({ key, limit: 1, markUsed: true })).memories[0];
  }

  /** Newest first, in growing pages, so that a reader who stops early has cost little. */
  async *under(
    keyPrefix: string,
    { expected = LARGEST_PAGE, markUsed = false } = {},
  ): AsyncGenerator<Memory> {
    let cursor: string | undefined;
    // Two scopes that do not nest can each serve one key.
    const seen = new Set<string | null>();
    for (let size = expected; ; size *= 4) {
      const page = await this.#store.list({
        keyPrefix,
        cursor,
        markUsed,
        limit: Math.min(size, LARGEST_PAGE),
      });
      for (const memory of page.memories) {
        if (!seen.has(memory.key)) yield memory;
        seen.add(memory.key);
      }
      if (page.cursor === null) return;
      cursor = page.cursor;
    }
  }

  /** The best matches first, up to 1,000. A memory may come more than once, as the search widens. */
  async *matching(keyPrefix: string, query: string, expected: number): AsyncGenerator<Memory> {
    for (let size = expected; ; size *= 4) {
      const limit = Math.min(size, LARGEST_PAGE);
      const { memories } = await this.#store.recall(query, { keyPrefix, limit, status: "live" });
      yield* memories;
      if (memories.length < size) return;
    }
  }

  /** Whether it belongs to a wider scope, which an agent cannot change. */
  isInherited({ scope }: Memory): boolean {
    const rights = { actor: "agent", scope: this.#store.scope, agentWrites: "allow" } as const;
    return whyHoldChange(rights, toScopeKey(scope)) !== undefined;
  }

  /** Whether it stands as this adapter wrote it, and is no correction from elsewhere. */
  isAsWritten({ source, trigger }: Memory): boolean {
    return source === this.#words.source && trigger === "task-completion";
  }

  /** Takes the key from whatever holds it. */
  write(entry: SlotEntry): Promise<void> {
    return this.#commit(entry, (input) => this.#store.remember(input));
  }

  /** Fails as `stale` unless `old` is still the present version. */
  replace(old: Memory, entry: SlotEntry): Promise<void> {
    return this.#commit(entry, (input) => this.#store.correct(old.id, input));
  }

  async remove(memory: Memory): Promise<void> {
    const { outcome } = await this.#store.forget(memory.id, {
      reason: `deleted through ${this.#words.source}`,
    });
    if (outcome === "rejected")
      throw new StilltrueError("held", `Not deleted: a person has refused to delete memory ${memory.id}.`);
    if (outcome === "pending") {
      const why = this.isInherited(memory)
        ? "it belongs to a wider scope"
        : "this store requires approval for all that agents change";
      throw new StilltrueError(
        "held",
        `Not deleted yet. It is pending until a person approves it: ${why}. It waits in review as ${memory.id}.`,
      );
    }
  }

  async #commit(entry: SlotEntry, send: (input: RememberInput) => Promise<WriteResult>): Promise<void> {
    const { source, content } = this.#words;
    if ([entry.fact, JSON.stringify(entry.metadata)].some((text) => Buffer.byteLength(text) > MAX_BYTES))
      throw new StilltrueError("invalid", `The ${content} is over 100 KB: shorten it, or split it up.`);
    const input = { ...entry, source, trigger: "task-completion", verbatim: true } as const;
    const { outcome, memory } = await send(input).catch((error: unknown) => {
      throw this.#inOwnWords(error);
    });
    // To repeat a pending or rejected write is a duplicate too.
    if (outcome === "stored" || memory.status === "live") return;
    if (outcome === "outdated")
      throw new StilltrueError("stale", `Not saved: the ${content} has changed meanwhile. Try again.`);
    if (memory.status === "rejected")
      throw new StilltrueError(
        "held",
        `Not saved: a person has rejected this ${content}, as memory ${memory.id}.`,
      );
    const why = memory.warnings.find(({ code }) => code === "held")?.message;
    throw new StilltrueError(
      "held",
      why
        ? `Not saved yet. ${why} It waits in review as ${memory.id}.`
        : "Not saved: it needs a person's approval, and has expired already.",
    );
  }

  /** The screen names a memory's fields, of which the caller knows nothing. */
  #inOwnWords(error: unknown): unknown {
    if (!(error instanceof StilltrueError)) return error;
    const message = error.message
      .replace(/^The field "(?:fact|metadata)"/, `Not saved: the ${this.#words.content}`)
      .replace(/^The field "key"/, `Not saved: the ${this.#words.key}`);
    return message === error.message ? error : new StilltrueError(error.code, message);
  }
}
