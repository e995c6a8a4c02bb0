import { type Line, LONGEST_VALUE, linesOf, tooLong } from "../agents/transcripts.js";
import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import { HostTranscript, opensHostTranscript } from "../text/speech/host-records.js";
import { hasUnknownRole, isUnattributed, typedIn, unknownRoleNotice } from "../text/speech/messages.js";
import { isBlankOrComment, isFields, parseLine, parseLoosely } from "../util/json.js";

export interface Conversation {
  messages: unknown[];
  /** Of what was passed over. */
  notices: Notice[];
}

type Lines = AsyncGenerator<Line>;

const FORMS =
  "Give a list of messages as JSON or JSON Lines, or a transcript of Claude Code, Codex or Gemini CLI, saved as UTF-8.";

/** Far above any real transcript, and so where input that never ends is given up. */
const MOST_BYTES = 1024 ** 3;
const MOST_LINES = 1_000_000;

function overLimit(limit: string): StilltrueError {
  return new StilltrueError(
    "invalid",
    `The conversation has more than ${limit}, which is the limit. Give it in parts.`,
  );
}

async function* boundedLines(bytes: AsyncIterable<Uint8Array>): Lines {
  let size = 0;
  async function* counted() {
    for await (const chunk of bytes) {
      size += chunk.length;
      if (size > MOST_BYTES) throw overLimit("1 GB");
      yield chunk;
    }
  }
  for await (const line of linesOf(counted())) {
    if (line[1] > MOST_LINES + 1) throw overLimit("1,000,000 lines");
    yield line;
  }
}

/** A list, a request body or a saved state that holds one, or a single message. */
function messagesIn(value: unknown): unknown[] {
  if (opensHostTranscript(value)) {
    const transcript = new HostTranscript();
    transcript.add(value);
    return transcript.turns;
  }
  const list = isFields(value) && !value.role && !value.type ? (value.messages ?? value.input) : value;
  return Array.isArray(list) ? list : [value];
}

async function readDocument([first, firstLine]: Line, rest: Lines): Promise<Conversation> {
  let text = first;
  for await (const [more] of rest) {
    text += `\n${more}`;
    if (text.length > LONGEST_VALUE) throw tooLong("The JSON");
  }
  const { value, faultAt } = parseLoosely(text);
  if (faultAt === undefined) return { messages: messagesIn(value), notices: [] };
  const line = text.slice(0, faultAt).split("\n").length + firstLine - 1;
  throw new StilltrueError("invalid", `The JSON is cut off or invalid on line ${line}. ${FORMS}`);
}

async function readLines(opening: Line[], rest: Lines): Promise<Conversation> {
  const messages: unknown[] = [];
  const notices: Notice[] = [];
  const broken = { count: 0, first: 0 };
  let unattributed = 0;
  let kept = 0;
  const host = opensHostTranscript(parseLine(opening[0]?.[0] ?? "")) ? new HostTranscript() : undefined;
  const requireRoom = (size: number) => {
    if (size > LONGEST_VALUE) throw overLimit("64 MB of the user's own words");
  };
  const take = (text: string, line: number) => {
    const value = parseLine(text);
    if (value === undefined) {
      broken.count += 1;
      broken.first ||= line;
      return;
    }
    if (host) {
      host.add(value, line);
      return requireRoom(host.size);
    }
    for (const entry of messagesIn(value)) {
      const message = typedIn(entry, `Line ${line}`);
      kept += message?.content.length ?? 0;
      requireRoom(kept);
      if (message) messages.push({ ...message, line });
      else if (isUnattributed(entry)) unattributed += 1;
      else if (notices.length === 0 && hasUnknownRole(entry)) notices.push(unknownRoleNotice(`Line ${line}`));
    }
  };
  for (const [text, line] of opening) take(text, line);
  for await (const [text, line] of rest) if (!isBlankOrComment(text)) take(text, line);

  if (broken.count > 0) {
    const others = broken.count > 1 ? `, along with ${broken.count - 1} more` : "";
    const message = `Line ${broken.first} is not valid JSON and was skipped${others}.`;
    notices.push({ code: "unreadable-line", message });
  }
  if (unattributed > 0 && messages.length === 0) {
    const message =
      "No turn in this transcript is marked as typed by a person. It may come from a script, or from an older Claude Code.";
    notices.push({ code: "unattributed", message });
  }
  return { messages: host?.turns ?? messages, notices };
}

async function nextFilled(lines: Lines): Promise<Line | undefined> {
  let next = await lines.next();
  while (!next.done && isBlankOrComment(next.value[0])) next = await lines.next();
  return next.value;
}

/** A message list as JSON or JSON Lines, or a transcript. Lines are streamed, and only the user's are kept. */
export async function readConversation(bytes: AsyncIterable<Uint8Array>): Promise<Conversation> {
  const lines = boundedLines(bytes);
  try {
    const first = await nextFilled(lines);
    if (!first) return { messages: [], notices: [] };
    if (!/^\s*(?:[[{]|\/\*)/.test(first[0]) || first[0].includes("\0"))
      throw new StilltrueError("invalid", `This is not JSON. ${FORMS}`);
    const value = parseLine(first[0]);
    if (value === undefined) return await readDocument(first, lines);
    const second = await nextFilled(lines);
    if (second) return await readLines([first, second], lines);
    const messages = messagesIn(value);
    return messages[0] === value ? await readLines([first], lines) : { messages, notices: [] };
  } finally {
    await lines.return(undefined);
  }
}
