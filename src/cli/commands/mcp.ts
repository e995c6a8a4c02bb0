import type { Command } from "commander";
import { StilltrueError } from "../../model/errors.js";
import { addCommand, flagsOf } from "../define.js";

const LAST_ANSWERS = 30_000;

async function serve(this: Command): Promise<void> {
  const flags = flagsOf(this);
  if (flags.actor === "person") {
    throw new StilltrueError("forbidden", "The MCP server always acts as an agent. Leave out --actor.");
  }
  const [{ openFromFlags }, { createMcpServer }, { serveStdio }, { PromptLog }] = await Promise.all([
    import("../open.js"),
    import("../../mcp/server.js"),
    import("@modelcontextprotocol/server/stdio"),
    import("../../attestation/prompt-log.js"),
  ]);
  const root = flags.root ?? (process.env.CLAUDE_PROJECT_DIR || undefined);
  const opened = await openFromFlags({ ...flags, root, actor: "agent" });
  const store = opened.store.with({ attest: new PromptLog(opened.db).attestor(opened.root) });
  serveStdio(() => createMcpServer(store));

  // Closing writes the last uses, and waits for calls that are under way.
  const leave = () => store.close().then(() => process.exit());
  for (const event of ["beforeExit", "SIGINT", "SIGTERM"]) process.once(event, leave);
  // A download of the model would outlive the client.
  process.stdin.once("end", () => setTimeout(leave, LAST_ANSWERS).unref());
}

export function addMcpCommand(program: Command): void {
  addCommand(
    program,
    "mcp",
    "Serve this project's memory to an agent, on stdio.",
    "mcp --agent-writes hold",
  ).action(serve);
}
