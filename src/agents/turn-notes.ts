import { createHash } from "node:crypto";
import { StilltrueError } from "../model/errors.js";
import type { Memory } from "../model/memory.js";
import { LONGEST_QUERY } from "../operations/input/fields.js";
import type { LearnResult } from "../operations/learn/learn.js";
import type { ContextResult } from "../operations/read/context.js";
import type { ContextOptions, Store } from "../store.js";
import { BoundedCache } from "../util/collections.js";

// What a framework's adapter does before each call of the model: read the memories, and learn from a new turn.

/** The options that the AI SDK's `memoryMiddleware` and LangGraph's `memoryPrompt` share. */
export interface MemoryOptions {
  /** The most tokens that the added memories may take in all. Default: 1000. */
  maxTokens?: number | undefined;
  /** The most matches to add, besides pinned memories and the profile. Default: 10. */
  limit?: number | undefined;
  /** Lets the model ask the user one question about a memory that is due for review. Default: `false`. */
  ask?: boolean | undefined;
  /**
   * Adds the user's standing facts, such as an allergy, whatever they ask. On a shared store, a scope with no user has
   * no profile: `"if-own"` then adds none, and `true` is an error. Default: `"if-own"`.
   */
  profile?: ContextOptions["profile"];
  /**
   * Stores what the user says about themselves, once for each new turn and before the model is called. It reads only
   * the text of the user's messages since the model last spoke, so leave it off if you put retrieved text there.
   * `source` names the conversation. Default: `false`.
   */
  learn?: boolean | { source?: string | undefined } | undefined;
  /** Gets the result of `learn` for each new turn, also when nothing was learned. Default: none. */
  onLearn?: ((result: LearnResult) => unknown) | undefined;
  /**
   * Gets a failure of learning or of `onLearn`. The model is still called, unless this throws.
   * Default: the process emits a warning.
   */
  onError?: ((error: unknown) => unknown) | undefined;
}

/** A message, as far as it matters here. */
export interface Spoken {
  /** A step is a call of a tool, or its result. */
  by: "user" | "model" | "step" | "other";
  /** What the user typed. */
  text: string;
  id?: unknown;
}

/** What the framework knows of one call. */
interface Run {
  /** Names the conversation, unless the options do. */
  source?: string | undefined;
  isRetry?: boolean;
  /** Why this call must not learn. */
  refusal?: string | undefined;
}

/** The size in characters of the cache of earlier blocks. */
const MOST_KEPT = 2_000_000;

/** A block that another adapter has added is not the user's. */
export function isNotes(text: unknown): boolean {
  return typeof text === "string" && text.startsWith("<memories>\n") && text.endsWith("\n</memories>");
}

function warn(error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  process.emitWarning(`Nothing was learned from a turn. ${cause}`, "StilltrueWarning");
}

/** The user's messages since the model last spoke. Older ones were read in their time, and may be overturned by now. */
function newTurnsIn(said: readonly Spoken[]): Spoken[] {
  const since = said.findLastIndex(({ by }) => by === "model" || by === "step");
  return said.slice(since + 1).filter(({ by, text }) => by === "user" && text.trim() !== "");
}

/** The turn itself may have superseded one. What was erased, redacted or forgotten must not be sent again. */
async function mayBeShownAgain(store: Store, { id, fact, status }: Memory): Promise<boolean> {
  const now = await store.get(id).catch(() => undefined);
  return now?.fact === fact && (now.status === status || now.status === "superseded");
}

export class TurnNotes {
  readonly #options: MemoryOptions;
  /** The notes from before a turn was learned. Its later steps get those, so that its words do not come back as notes. */
  readonly #before = new BoundedCache<ContextResult | null>(MOST_KEPT);

  constructor(options: MemoryOptions) {
    this.#options = options;
  }

  /** The blocks to add, by the index of the message that each goes before. */
  async blocksFor(store: Store, messages: readonly Spoken[], run: Run): Promise<Map<number, string>> {
    const first = messages.findIndex(({ by }) => by === "user");
    const last = messages.findLastIndex(({ by }) => by === "user");
    if (last < 0) return new Map();
    const agent = store.with({ actor: "agent" });
    const notes = this.#options.learn
      ? await this.#readAndLearn(agent, messages.slice(0, last + 1), messages.slice(last + 1), run)
      : await this.#read(agent, messages[last]);
    const { text, parts = { profile: "", rest: text } } = notes;
    // The profile goes first, so that the start of the prompt stays the same, and cached, until the profile changes.
    const blocks: [number, string][] =
      first === last
        ? [[last, text]]
        : [
            [first, parts.profile],
            [last, parts.rest],
          ];
    return new Map(blocks.filter(([, block]) => block !== ""));
  }

  #read(agent: Store, turn: Spoken | undefined): Promise<ContextResult> {
    const { maxTokens, limit = 10, ask, profile = "if-own" } = this.#options;
    const query = turn?.text.replaceAll("\0", " ").slice(0, LONGEST_QUERY);
    return agent.context(query, { maxTokens, limit, ask, profile });
  }

  /** `said` ends with the user's last message, and `after` is what followed it. */
  async #readAndLearn(agent: Store, said: Spoken[], after: Spoken[], run: Run): Promise<ContextResult> {
    const turn = said.at(-1);
    const key = createHash("sha256")
      .update(JSON.stringify([agent.scope, run.source, said]))
      .digest("base64");
    const before = this.#before.get(key);
    // The same words may open another conversation, unless an id or an answer shows that they do not.
    const isSeen = before !== undefined && (turn?.id !== undefined || after.some(({ by }) => by === "model"));
    if (isSeen || run.isRetry || after.some(({ by }) => by === "step")) {
      const checks = await Promise.all(before?.memories.map((one) => mayBeShownAgain(agent, one)) ?? []);
      return before && checks.every(Boolean) ? before : this.#read(agent, turn);
    }
    const notes = await this.#read(agent, turn);
    const kept = (await this.#learn(agent, said, run)) ? notes : null;
    this.#before.set(key, kept, key.length + JSON.stringify(kept).length);
    return notes;
  }

  /** Learns from the new turns. Gives whether anything may have been stored. */
  async #learn(agent: Store, said: Spoken[], run: Run): Promise<boolean> {
    const { learn, onLearn, onError = warn } = this.#options;
    const turns = newTurnsIn(said).map(({ text }) => ({ role: "user", content: text }));
    if (turns.length === 0) return false;
    const source = (typeof learn === "object" && learn.source) || run.source || "conversation";
    // With its number, the same words later in the conversation are said anew, and a repeated request is not.
    const number = said.filter(({ by }) => by === "user").length;
    try {
      if (run.refusal) throw new StilltrueError("invalid", run.refusal);
      const result = await agent.learn(turns, { source: `${source}, turn ${number}` });
      await onLearn?.(result);
      return result.learned.length > 0;
    } catch (error) {
      await onError(error);
      return true;
    }
  }
}
