import type { LanguageModelMiddleware } from "ai";
import { LONGEST_QUERY } from "../../operations/input/fields.js";
import type { ContextOptions, Store } from "../../store/store.js";
import { textOf } from "./text.js";

export type MemoryMiddlewareOptions = Pick<ContextOptions, "maxTokens" | "limit" | "ask">;

/**
 * Gives the model the pinned memories and those that bear on the user's last message.
 *
 * @example
 * const model = wrapLanguageModel({ model: base, middleware: memoryMiddleware(store) });
 */
export function memoryMiddleware(
  store: Store,
  options: MemoryMiddlewareOptions = {},
): LanguageModelMiddleware {
  const agent = store.with({ actor: "agent" });
  return {
    specificationVersion: "v4",
    async transformParams({ params }) {
      const at = params.prompt.findLastIndex(({ role }) => role === "user");
      const message = params.prompt[at];
      if (message?.role !== "user") return params;
      const query = textOf(message).replaceAll("\0", " ").slice(0, LONGEST_QUERY);
      const { text } = await agent.context(query, { limit: 10, ...options });
      if (text === "") return params;
      // Here, and not in a system message, the notes have no authority and leave the cached start of the prompt alone.
      const content = [{ type: "text" as const, text }, ...message.content];
      return { ...params, prompt: params.prompt.with(at, { ...message, content }) };
    },
  };
}
