import { isFields, tryJson } from "../util/json.js";
import { bytesOf, linesOf } from "./lines.js";
import { typedInTranscript, type UserMessage } from "./message.js";

/**
 * The messages that a person typed in a Claude Code transcript, each with its time and its line.
 * The file is streamed, and may still be growing: a line that is cut short is passed over.
 *
 * @example
 * await store.capture(await readTranscript(path), { source: path });
 */
export async function readTranscript(path: string): Promise<UserMessage[]> {
  const messages: UserMessage[] = [];
  for await (const [text, line] of linesOf(bytesOf(path))) {
    // Most of the bytes are tool output, which need not be parsed.
    const entry = text.includes('"human"') && tryJson(text);
    const message = isFields(entry) && typedInTranscript(entry);
    if (message) messages.push({ ...message, line });
  }
  return messages;
}
