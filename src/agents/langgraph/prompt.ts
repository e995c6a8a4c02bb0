import { StilltrueError } from "../../model/errors.js";
import type { Store } from "../../store.js";
import { typedIn } from "../../text/speech/messages.js";
import { type Fields, isFields } from "../../util/json.js";
import { isNotes, type MemoryOptions, type Spoken, TurnNotes } from "../turn-notes.js";

/** The part of a run's config that can name its user and its thread. */
export interface RunConfig {
  /** May have `thread_id`, which names the source of what is learned, and `userId` or `user_id`. */
  configurable?: Fields | undefined;
  /** May have `userId` or `user_id`, which comes before one in `configurable`. */
  context?: Fields | undefined;
}

/** The options of `memoryPrompt`. */
export interface MemoryPromptOptions extends MemoryOptions {
  /**
   * Finds the run's user, who is added to the handle's scope. Take the id from your own sign-in. With no user, nothing
   * is learned and `onError` is called. `false` uses the handle's scope as it is, for a store that is one person's.
   * Default: `userId` or `user_id` in the run's `context` or `configurable`.
   */
  user?: ((config: RunConfig) => string | undefined) | false | undefined;
}

/** Gives the messages for the model, and leaves those of the state as they are. */
export type MemoryPrompt = <Message extends { content: unknown }>(
  state: { messages: readonly Message[] },
  config?: RunConfig,
) => Promise<Message[]>;

function userIn({ context, configurable }: RunConfig): unknown {
  return context?.userId ?? context?.user_id ?? configurable?.userId ?? configurable?.user_id;
}

const userOf = ({ scope }: Store) => (typeof scope === "object" ? scope.user : undefined);

function handleFor(store: Store, named: unknown): Store {
  if (named === undefined || named === null) return store;
  if (typeof named !== "string" && !Number.isSafeInteger(named))
    throw new StilltrueError("invalid", "The run's user id must be text or a whole number.");
  const user = String(named);
  if (userOf(store) === user) return store;
  if (userOf(store) !== undefined)
    throw new StilltrueError(
      "forbidden",
      "The run and the handle name different users. Give memoryPrompt a handle with no user.",
    );
  return store.with({ scope: { ...(typeof store.scope === "object" && store.scope), user } });
}

const blocksOf = (content: unknown): unknown[] =>
  typeof content === "string" ? (content ? [{ type: "text", text: content }] : []) : [content ?? []].flat();

function spokenOf(message: unknown, at: number): Spoken {
  const place = `Message ${at + 1}`;
  if (!isFields(message))
    throw new StilltrueError(
      "invalid",
      `${place} is not a message object. Use MessagesAnnotation for the state.`,
    );
  const role = message.role ?? message.type;
  if (role === "tool" || [message.tool_calls ?? []].flat().length > 0) return { by: "step", text: "" };
  if (role === "ai" || role === "assistant") return { by: "model", text: "" };
  if (role !== "human" && role !== "user") return { by: "other", text: "" };
  const content = blocksOf(message.content).filter((block) => !(isFields(block) && isNotes(block.text)));
  return { by: "user", id: message.id, text: typedIn({ ...message, content }, place)?.content ?? "" };
}

/** A copy made by the message's own class, so that @langchain/core need not be a dependency. */
function withBlock<Message extends { content: unknown }>(message: Message, text: string): Message {
  const fields = Object.fromEntries(Object.entries(message).filter(([name]) => !name.startsWith("lc_")));
  const content = [{ type: "text", text }, ...blocksOf(message.content)];
  return Reflect.construct(message.constructor, [{ ...fields, content }]);
}

/**
 * Gives a function that adds the user's profile and the matches for their last message to the messages for a model.
 * That function also works as the `prompt` of `createReactAgent`. Never return its messages from a node or a
 * `preModelHook`: they would be checkpointed, where erasing a memory does not reach.
 *
 * @example
 * const withMemory = memoryPrompt(store, { learn: true });
 * builder.addNode("chat", async (state, config) => ({ messages: [await model.invoke(await withMemory(state, config))] }));
 */
export function memoryPrompt(store: Store, { user, ...options }: MemoryPromptOptions = {}): MemoryPrompt {
  const notes = new TurnNotes(options);
  return async ({ messages }, config = {}) => {
    if (!Array.isArray(messages))
      throw new StilltrueError("invalid", "The state has no list of messages. Pass { messages }.");
    const handle = user === false ? store : handleFor(store, (user ?? userIn)(config));
    const thread = config.configurable?.thread_id;
    // What is learned with no user, every user would be shown.
    const isNobodys = user !== false && userOf(handle) === undefined;
    const blocks = await notes.blocksFor(handle, messages.map(spokenOf), {
      source: thread === undefined ? undefined : `thread ${thread}`,
      refusal: isNobodys
        ? "The run names no user. Give user_id in its config, or user: false if the store is one person's."
        : undefined,
    });
    return messages.map((message, at) => {
      const block = blocks.get(at);
      return block ? withBlock(message, block) : message;
    });
  };
}
