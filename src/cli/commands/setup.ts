import type { Command } from "commander";
import { addCommand } from "../define.js";

export function addSetupCommand(program: Command): void {
  addCommand(program, "setup", {
    summary: "Connect your coding agents to this memory.",
    details: `It registers the MCP server, the hook, and a few lines that tell the agent when to use its
      memory. It shows each change as a diff, and asks first. Restart the agents afterwards, and run it
      again after Node or stilltrue has moved.

      It passes on --db and --agent-writes, and --root ties Windsurf or Cline to one project. An option that
      you leave out stays as it was registered. Other settings belong in the config file.`,
    exits: "Exits 1 if a file could not be read or changed. The other agents are still set up.",
    examples: ["setup", "setup claude codex --agent-writes hold", "setup --undo"],
  })
    .argument(
      "[agents...]",
      "claude, codex, cursor, vscode, gemini, copilot, windsurf, cline or opencode (default: all that are found)",
    )
    .option(
      "--this-project",
      "write this project's files, for a team to commit, instead of your own settings",
    )
    .option("--learn", "when a conversation ends, store what you said about yourself")
    .option("--no-learn", "turn --learn off again")
    .option("--capture", "when a conversation ends, store your decisions and preferences as pending memories")
    .option("--no-capture", "turn --capture off again")
    .option("--undo", "take out what setup added, and keep your memories")
    .option("--dry-run", "only show the changes")
    .action(async (names, options, command) =>
      (await import("../setup.js")).runSetup(command, names, options),
    );
}
