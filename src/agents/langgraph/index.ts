import {
  BaseStore,
  type Item,
  type Operation,
  type OperationResults,
  type PutOperation,
  validateNamespace,
} from "@langchain/langgraph-checkpoint";
import { StilltrueError } from "../../model/errors.js";
import type { Store } from "../../store.js";
import { retryingIfStale, Slots } from "../slots.js";
import { asJson, type DefaultTtl, entryOfItem, expiresOf, itemOf, memoryKeyOf, type Ttl } from "./items.js";
import { listNamespaces, searchItems, validNamespace } from "./search.js";

/** The options of `StilltrueStore`. */
export interface StilltrueStoreOptions {
  /**
   * When an item expires, counted anew from each put and not from a read. A function sets it item by item, which is
   * the only way to do so inside a graph. Default: items do not expire.
   */
  ttl?: DefaultTtl;
}

type Put = PutOperation & { options?: { ttl?: Ttl } };

/**
 * LangGraph's long-term store, kept in the scope of a stilltrue handle. It always acts as an agent.
 *
 * A namespace is only a key inside that scope, so give each user a handle of their own. A write either takes effect or
 * throws a `StilltrueError`, with the code `held` if it is pending. Values are stored as JSON, and `index` is ignored,
 * because the whole value is searched. Call `listNamespaces` on this object: it does not work on a graph's wrapper.
 *
 * @example
 * const graph = builder.compile({ store: new StilltrueStore(store, { ttl: "30d" }) });
 */
export class StilltrueStore extends BaseStore {
  readonly #slots: Slots;
  readonly #ttl: DefaultTtl | undefined;

  constructor(store: Store, options?: StilltrueStoreOptions) {
    super();
    this.#slots = new Slots(store, { source: "LangGraph", content: "value", key: "namespace or key" });
    this.#ttl = options?.ttl;
    if (typeof this.#ttl !== "function") expiresOf(this.#ttl);
  }

  /** A graph's nodes cannot pass `options`: LangGraph drops it on the way. Give the constructor a function. */
  override async put(
    namespace: string[],
    key: string,
    value: Item["value"],
    index?: false | string[],
    options?: { ttl?: Ttl },
  ): Promise<void> {
    validateNamespace(namespace);
    const operation: Put = { namespace, key, value, index, options };
    await this.batch([operation]);
  }

  /** As in `InMemoryStore`, reads see the store as it was before the batch, and an item's last write wins. */
  async batch<Operations extends Operation[]>(operations: Operations): Promise<OperationResults<Operations>> {
    const results: unknown[] = [];
    const writes = new Map<string, Put>();
    for (const operation of operations) {
      if ("namespace" in operation) validNamespace(operation.namespace);
      if ("value" in operation) writes.set(memoryKeyOf(operation), operation);
      results.push("value" in operation ? null : await this.#read(operation));
    }
    // A graph batches the writes of unrelated nodes, so one refusal must not cost the others theirs.
    const failures: unknown[] = [];
    for (const [key, operation] of writes) {
      await this.#slots.inTurn(key, () => this.#write(key, operation)).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
    return results as OperationResults<Operations>;
  }

  async #read(operation: Operation): Promise<unknown> {
    if ("namespacePrefix" in operation) return searchItems(this.#slots, operation);
    if ("namespace" in operation) {
      const memory = await this.#slots.get(memoryKeyOf(operation));
      return (memory && itemOf(this.#slots, memory)) ?? null;
    }
    if ("limit" in operation || "matchConditions" in operation) return listNamespaces(this.#slots, operation);
    throw new StilltrueError("invalid", "An operation must be a get, put, search or listing of namespaces.");
  }

  async #write(memoryKey: string, { namespace, key, value: given, options }: Put): Promise<void> {
    const slots = this.#slots;
    if (given === null) {
      return retryingIfStale(async () => {
        const memory = await slots.get(memoryKey);
        if (memory) await slots.remove(memory);
      });
    }
    const value = asJson(given);
    const ttl =
      options?.ttl ?? (typeof this.#ttl === "function" ? this.#ttl({ namespace, key, value }) : this.#ttl);
    const expires = expiresOf(ttl);
    const served = await slots.get(memoryKey);
    const previous = served && !slots.isInherited(served) ? served : undefined;
    // An agent's repeat is often what it has just read, which must not keep itself fresh.
    const isRepeat =
      previous?.expiresAt === null &&
      (expires ?? "never") === "never" &&
      JSON.stringify(itemOf(slots, previous)?.value) === JSON.stringify(value);
    if (!isRepeat) await slots.write({ ...entryOfItem(memoryKey, value, previous), expires });
  }
}

export type { StilltrueItem, Ttl } from "./items.js";
export { type MemoryPrompt, type MemoryPromptOptions, memoryPrompt, type RunConfig } from "./prompt.js";
