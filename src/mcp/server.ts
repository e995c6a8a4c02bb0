import { McpServer, type StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import * as z from "zod";
import { StilltrueError } from "../model/errors.js";
import type { Store } from "../store/store.js";
import { VERSION } from "../version.js";
import { answer, refusal } from "./answers.js";
import { INSTRUCTIONS } from "./instructions.js";
import { TOOLS } from "./tools.js";

/** Limits that a model never comes near are left out, since every conversation pays for each byte. */
function leanSchema(schema: z.ZodObject): Record<string, unknown> {
  const { $schema: _dialect, ...lean } = z.toJSONSchema(schema, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of ["minLength", "maxLength", "maxItems", "additionalProperties"])
        delete jsonSchema[keyword];
    },
  });
  return lean;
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

/**
 * An MCP server on a store's scope, for any transport. It acts as an agent, whatever the handle's actor.
 *
 * @example
 * serveStdio(() => createMcpServer(store));
 */
export function createMcpServer(store: Store): McpServer {
  const agent = store.with({ actor: "agent" });
  const server = new McpServer({ name: "stilltrue", version: VERSION }, { instructions: INSTRUCTIONS });
  for (const [name, { advertised, call, ...described }] of Object.entries(TOOLS)) {
    server.registerTool(name, { ...described, inputSchema: advertise(advertised) }, async (input) => {
      try {
        return answer(await call(agent, input));
      } catch (error) {
        if (error instanceof StilltrueError) return refusal(error);
        throw error;
      }
    });
  }
  return server;
}
