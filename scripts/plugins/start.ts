import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { findProgram, HOW_TO_INSTALL } from "../../src/agents/plugin/find-program.js";

/** Set by the generator. */
declare const MCP_NAME: string;

const MISSING = `stilltrue is not installed, or is older than its plugin, so the agent has no memory. ${HOW_TO_INSTALL}`;

async function start(): Promise<void> {
  const script = findProgram(MCP_NAME);
  if (script) {
    // In this process, since a prompt waits for the hook.
    process.argv[1] = script;
    // Where commander sees --eval, it takes the script for an argument.
    process.execArgv = [];
    await import(pathToFileURL(script).href);
  } else if (process.argv[2] === "hook") {
    // Once in a conversation, and with exit status 0, so that no prompt is blocked.
    const event = Object(await json(process.stdin).catch(() => undefined));
    if (event.hook_event_name === "SessionStart")
      process.stdout.write(`${JSON.stringify({ systemMessage: MISSING })}\n`);
  } else {
    process.stderr.write(`${MISSING}\n`);
    process.exitCode = 1;
  }
}

void start();
