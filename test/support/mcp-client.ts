import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { BINARY, type Sandbox } from "./sandbox.js";

export type Era = "legacy" | "modern";

/** The official client, on the built command. */
export async function connectMcp(box: Sandbox, era: Era = "legacy", env: Record<string, string> = {}) {
  const negotiation = era === "modern" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name: "test", version: "1" }, negotiation);
  const command = { command: process.execPath, args: [BINARY, "mcp"], cwd: box.project };
  await client.connect(new StdioClientTransport({ ...command, env: { ...box.env, ...env } }));
  onTestFinished(() => client.close());

  /** Gives the text that the model reads, parsed. */
  async function call(verb: string, input: Record<string, unknown>) {
    const { content, isError } = await client.callTool({ name: `memory_${verb}`, arguments: input });
    return {
      isError,
      ...JSON.parse(content.map((block) => (block.type === "text" ? block.text : "")).join("")),
    };
  }
  return { client, call };
}
