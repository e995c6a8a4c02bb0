import type { Readable } from "node:stream";
import {
  DIALECTS,
  EVENT_NAMES,
  type EventName,
  type HookHost,
  hostOfEvent,
} from "../../agents/setup/dialects.js";
import { StilltrueError } from "../../model/errors.js";
import { decodeText } from "../../util/encoding.js";

/** Several times what a model can read. */
const MOST_BYTES = 16 * 1024 * 1024;

/** How the turns begin that Claude Code writes itself, for versions that send no `source`. */
const MACHINE_TURN =
  /^\s*<(?:task-notification|teammate-message|cross-session-message|channel|system-reminder|bash-|local-command-)/;

/** What the hook uses of a host's event. Text that the event lacks is empty. */
export interface HookEvent {
  host: HookHost;
  name: EventName;
  conversation: string;
  folder: string;
  source: string;
  prompt: string;
  transcript: string;
}

const unreadable = (why: string) =>
  new StilltrueError("invalid", `The event on standard input was ignored: ${why}.`);

async function readJson(input: Readable): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // Read to the end even past the limit, so that the host meets no closed pipe.
  for await (const chunk of input) {
    bytes += chunk.length;
    if (bytes <= MOST_BYTES) chunks.push(chunk);
  }
  if (bytes > MOST_BYTES) throw unreadable("it is over 16 MB");
  try {
    return JSON.parse(decodeText(Buffer.concat(chunks)));
  } catch {
    // The parser's own message quotes the prompt.
    throw unreadable("it is not JSON");
  }
}

/** Undefined for an event that is not the hook's business. A subagent has the id of its conversation, but not its context. */
export async function readEvent(input: Readable, named?: HookHost): Promise<HookEvent | undefined> {
  const fields = Object(await readJson(input));
  const firstText = (...values: unknown[]) =>
    values.find((value): value is string => typeof value === "string" && value !== "") ?? "";
  const text = (...names: string[]) => firstText(...names.map((name) => fields[name]));
  const host = hostOfEvent(fields, named);
  const { events, preamble = "" } = DIALECTS[host];
  const name = EVENT_NAMES.find((known) => events[known] === text("hook_event_name", "hookEventName"));
  if (!name || text("agent_id")) return undefined;
  const conversation = text("session_id", "sessionId", "conversation_id");
  if (!conversation) throw unreadable("it has no session_id");
  return {
    host,
    name,
    conversation,
    folder: firstText(fields.cwd, fields.workspace_roots?.[0]),
    source: text("source"),
    prompt: text("prompt").replace(preamble, ""),
    transcript: text("transcript_path"),
  };
}

/**
 * Who wrote a prompt, as far as its event tells. `claude -p` and a timer send what a person at the keyboard sends, so
 * only `source` proves a person. Where the host never tells, any prompt may be a program's.
 */
export function senderOf({ host, name, source, prompt }: HookEvent): "person" | "program" | "unknown" {
  if (name !== "UserPromptSubmit" || !DIALECTS[host].marksTyped) return "program";
  if (source) return source === "user" ? "person" : "program";
  const isProgram = process.env.CLAUDE_CODE_ENTRYPOINT?.startsWith("sdk") || MACHINE_TURN.test(prompt);
  return isProgram ? "program" : "unknown";
}

/** Whether someone is likely there to answer a question. A host that another one started inherits its variables. */
export function isAttended(event: HookEvent): boolean {
  const { CLAUDE_CODE_SESSION_ID: id, CLAUDE_CODE_SESSION_ATTENDED: attended } = process.env;
  const author = senderOf(event);
  return author === "person" || (author === "unknown" && id === event.conversation && attended === "1");
}
