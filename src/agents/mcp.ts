import { type CallToolResult, McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import type * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import type { Store } from "../store.js";
import { VERSION } from "../util/version.js";
import { INSTRUCTIONS, leanSchema, REPAIR_PROMPT, slimAnswer, TOOLS } from "./tools.js";

function toolResult(result: object): CallToolResult {
  const structuredContent = slimAnswer(result);
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) }], structuredContent };
}

/** Leaves validation to the operation, whose errors have a code and a remedy, and never quote the input. */
function advertise(schema: z.ZodObject): StandardSchemaWithJSON<Record<string, unknown>> {
  const describe = () => leanSchema(schema);
  return {
    "~standard": {
      version: 1,
      vendor: "stilltrue",
      validate: (value) => ({ value: { ...(value as object) } }),
      jsonSchema: { input: describe, output: describe },
    },
  };
}

/** The options of `createMcpServer`. */
export interface McpOptions {
  /** Offers only the three tools that read, and no prompt. Default: `false`. */
  readOnly?: boolean;
}

/**
 * An MCP server on a store's scope, for any transport. It acts as an agent, whatever the handle's actor.
 * It has the seven memory tools and the prompt `repair`. A refusal has `isError` and `{ error: { code, message } }`.
 *
 * @example
 * serveStdio(() => createMcpServer(store));
 */
export function createMcpServer(store: Store, { readOnly = false }: McpOptions = {}): McpServer {
  const agent = store.with({ actor: "agent" });
  // With nothing to listen for, a subscription ends at once. An open one would outlast its token.
  const capabilities = {
    tools: { listChanged: false },
    ...(!readOnly && { prompts: { listChanged: false } }),
  };
  const server = new McpServer(
    { name: "stilltrue", version: VERSION },
    { instructions: INSTRUCTIONS, capabilities },
  );
  for (const [name, { advertised, call, ...described }] of Object.entries(TOOLS)) {
    if (readOnly && !described.annotations.readOnlyHint) continue;
    server.registerTool(name, { ...described, inputSchema: advertise(advertised) }, async (input) => {
      try {
        return toolResult(await call(agent, input));
      } catch (error) {
        if (error instanceof StilltrueError)
          return { ...toolResult({ error: error.toJSON() }), isError: true };
        throw error;
      }
    });
  }
  if (!readOnly) {
    const described = {
      title: "Repair memory",
      description: "Settle the memories in doubt from the project's files.",
    };
    server.registerPrompt("repair", described, () => ({
      messages: [{ role: "user", content: { type: "text", text: REPAIR_PROMPT } }],
    }));
  }
  return server;
}
