import { jsonSchema, type Tool, tool } from "ai";
import { type Attestor, attestFrom } from "../../attestation/attestor.js";
import type { Store } from "../../store/store.js";
import { leanSchema } from "../../tools/schema.js";
import { slimAnswer } from "../../tools/slim.js";
import { TOOLS, type ToolName } from "../../tools/tools.js";
import type { Fields } from "../../util/json.js";
import { textOf } from "./text.js";

export type MemoryTools = Record<ToolName, Tool<Fields, Fields>>;

export interface MemoryToolsOptions {
  /** By default the call's user messages attest quotes. Give this if they also carry text that is not the user's. */
  attest?: Attestor;
}

/**
 * The memory tools, for `generateText` and `streamText`. They act as an agent in the handle's scope.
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
