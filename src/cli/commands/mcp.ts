import type { Command } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { addCommand, flagsOf } from "../define.js";

async function serve(this: Command): Promise<void> {
  const flags = flagsOf(this);
  if (flags.actor === "person") {
    throw new StilltrueError("forbidden", "The MCP server always acts as an agent. Leave out --actor.");
  }
  const [{ openFromFlags }, { createMcpServer }, { serveStdio }] = await Promise.all([
    import("../open.js"),
    import("../../mcp/server.js"),
    import("@modelcontextprotocol/server/stdio"),
  ]);
  const root = flags.root ?? (process.env.CLAUDE_PROJECT_DIR || undefined);
  const { store } = await openFromFlags({ ...flags, root, actor: "agent" });
  serveStdio(() => createMcpServer(store));

  // Closing writes the last uses, and waits for calls that are under way.
  process.once("beforeExit", () => store.close());
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => store.close().then(() => process.exit()));
}

export function addMcpCommand(program: Command): void {
  addCommand(
    program,
    "mcp",
    "Serve this project's memory to an agent, on stdio.",
    "mcp --agent-writes hold",
  ).action(serve);
}
