import { type Command, Option } from "commander";
import { HOOK_HOSTS, type HookHost } from "../../agents/setup/dialects.js";
import { INSIDE_MODEL } from "../../llm/language-model.js";
import { StilltrueError } from "../../model/errors.js";
import { addCommand } from "../define.js";
import { reportFailure } from "../failure.js";
import type { HookOptions } from "../hook/answer.js";
import type { HookEvent } from "../hook/event.js";
import { type Reply, sendReply } from "../hook/reply.js";
import { toMilliseconds } from "../options.js";

/** A host takes exit 2 as an order to reject the person's prompt, so no failure sets a status. */
async function serve(respond: (event: HookEvent) => Promise<Reply>, host?: HookHost): Promise<void> {
  // The store's own question is no person's prompt. The event is still read, so that its writer sees no broken pipe.
  if (process.env[INSIDE_MODEL]) return void (process.stdin.isTTY || process.stdin.resume());
  try {
    if (process.stdin.isTTY) {
      throw new StilltrueError(
        "invalid",
        'This command is for a coding agent to run. To register it, run "stilltrue setup".',
      );
    }
    const event = await (await import("../hook/event.js")).readEvent(process.stdin, host);
    if (event) sendReply(event, await respond(event));
  } catch (error) {
    await reportFailure(error, false);
  }
}

const loadAnswers = () => import("../hook/answer.js");

/** Commander does not say which command a usage error belongs to. */
export function isHookCall({ commands }: Command): boolean {
  return process.argv.slice(2).find((word) => commands.some((command) => command.name() === word)) === "hook";
}

export async function refuseHookCall(usageError: unknown): Promise<void> {
  if ((await reportFailure(usageError, false)) === 0 || process.stdin.isTTY) return;
  await serve(async (event) => (await loadAnswers()).refuseEvent(event, usageError));
}

export function addHookCommand(program: Command): void {
  addCommand(program, "hook", {
    summary: "Give a coding agent your memories automatically. The agent runs this command.",
    details: `"stilltrue setup" registers it, and it reads the agent's event on standard input. At the start
      of a conversation it gives the pinned memories and the stale lines of memory files. At each prompt it
      gives up to five relevant memories, and any change to those that it gave before. At the end it expires
      the working notes.

      It searches by keywords only, and must use the same --db as the MCP server.`,
    exits: `Always exits 0, so that it never blocks a prompt. A problem is reported to you once in each
      conversation.`,
    examples: ["hook < event.json", "hook --host codex --capture < event.json"],
  })
    .addOption(
      new Option(
        "--host <name>",
        "the coding agent that it is registered for; by default, detected from the event",
      ).choices(HOOK_HOSTS),
    )
    .option("--learn", "when the conversation ends, store what you said about yourself")
    .option(
      "--capture",
      "when the conversation ends, store your decisions and preferences as pending memories",
    )
    .option(
      "--timeout <seconds>",
      "how long to wait for all the work; the agent must wait 2 seconds longer (default: 8 for the memories, and 1 more for the rest)",
      toMilliseconds(600),
    )
    .action(function (this: Command) {
      const options = this.optsWithGlobals<HookOptions>();
      return serve(async (event) => {
        const { inThisProcess, startWorker } = await import("../hook/delegate.js");
        // First, so that a worker starts up while this process reads the config.
        const delegate = event.name === "UserPromptSubmit" ? inThisProcess : startWorker();
        return (await loadAnswers()).answerEvent(event, options, delegate);
      }, options.host);
    });
}
