import { jsonSchema, type LanguageModelMiddleware, type Tool, tool } from "ai";
import type { Store } from "../store.js";
import { type Attestor, attestFrom } from "../text/speech/quotes.js";
import type { Fields } from "../util/json.js";
import { leanSchema, slimAnswer, TOOLS, type ToolName } from "./tools.js";
import { isNotes, type MemoryOptions, type Spoken, TurnNotes } from "./turn-notes.js";

interface Message {
  role: string;
  content: string | readonly { type: string; text?: unknown }[];
}

/** Files and added memories are left out: their text is not the user's. */
function textOf({ content }: Message): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" && !isNotes(text) ? [text] : [])).join("\n");
}

/** The seven memory tools, by name. */
export type MemoryTools = Record<ToolName, Tool<Fields, Fields>>;

/** The options of `memoryTools`. */
export interface MemoryToolsOptions {
  /**
   * Says whether the user really typed a quote. If you put retrieved text into user messages, pass
   * `attestFrom(whatTheUserTyped)`. Default: the text of the call's user messages counts as typed.
   */
  attest?: Attestor;
}

/**
 * The memory tools, for `generateText` and `streamText`. They act as an agent in the handle's scope.
 * A refusal is a tool error, which the model reads.
 *
 * @example
 * await generateText({ model, tools: memoryTools(store.with({ scope: { user } })), messages });
 */
export function memoryTools(store: Store, { attest }: MemoryToolsOptions = {}): MemoryTools {
  const agent = store.with({ actor: "agent" });
  const tools = Object.entries(TOOLS).map(([name, { title, description, advertised, call }]) => [
    name,
    tool({
      title,
      description,
      // The operation validates: its errors name a remedy, and never quote the input.
      inputSchema: jsonSchema<Fields>(leanSchema(advertised)),
      async execute(input, { messages }) {
        const typed = messages.filter(({ role }) => role === "user").map(textOf);
        return slimAnswer(await call(agent.with({ attest: attest ?? attestFrom(typed) }), { ...input }));
      },
    }),
  ]);
  return Object.fromEntries(tools);
}

/** The options of `memoryMiddleware`. */
export type MemoryMiddlewareOptions = MemoryOptions;

function spokenOf(message: Message): Spoken {
  const { role, content } = message;
  if (role === "user") return { by: "user", text: textOf(message) };
  const isStep =
    role === "tool" || (typeof content !== "string" && content.some(({ type }) => type === "tool-call"));
  return { by: isStep ? "step" : role === "assistant" ? "model" : "other", text: "" };
}

/**
 * Adds the user's profile, the pinned memories and the matches for the last message to the user's messages.
 * It acts as an agent in the handle's scope, so give each user a handle of their own.
 *
 * @example
 * const model = wrapLanguageModel({ model: base, middleware: memoryMiddleware(store, { learn: true }) });
 */
export function memoryMiddleware(
  store: Store,
  options: MemoryMiddlewareOptions = {},
): LanguageModelMiddleware {
  const notes = new TurnNotes(options);
  // When the SDK tries a call again, it passes the same list.
  const tried = new WeakSet<object>();
  return {
    specificationVersion: "v4",
    async transformParams({ params }) {
      const isRetry = tried.has(params.prompt);
      const blocks = await notes.blocksFor(store, params.prompt.map(spokenOf), { isRetry });
      tried.add(params.prompt);
      // In a system message, stored text would have the authority of an instruction.
      const prompt = params.prompt.map((message, at) => {
        const text = blocks.get(at);
        if (!text || message.role !== "user") return message;
        return { ...message, content: [{ type: "text" as const, text }, ...message.content] };
      });
      return { ...params, prompt };
    },
  };
}

export { INSTRUCTIONS as memoryInstructions } from "./tools.js";
