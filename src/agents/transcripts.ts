import { createReadStream } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { StilltrueError } from "../model/errors.js";
import { HostTranscript, opensHostTranscript } from "../text/speech/host-records.js";
import { typedInTranscript, type UserMessage } from "../text/speech/messages.js";
import { decodeStream } from "../util/encoding.js";
import { isFields, tryJson } from "../util/json.js";

/** The most characters that are held at once: one line, or a file that is a single JSON value. */
export const LONGEST_VALUE = 64 * 1024 * 1024;

export type Line = [text: string, number: number];

export function tooLong(what: string): StilltrueError {
  return new StilltrueError("invalid", `${what} is over 64 MB. Give JSON Lines, with one record to a line.`);
}

export async function* bytesOf(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path);
  } catch (cause) {
    const { code, errno = 0 } = cause as NodeJS.ErrnoException;
    const problem = getSystemErrorMap().get(errno)?.[1] ?? "that is not a path";
    const message = `Cannot read the conversation's file: ${problem}. Check its path.`;
    throw new StilltrueError(code === "ENOENT" ? "not-found" : "invalid", message, { cause });
  }
}

/** Not `readline`, which has no bound on a line, and may also break one at U+2028, inside a JSON string. */
export async function* linesOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Line> {
  let open = "";
  let line = 1;
  for await (const text of decodeStream(bytes)) {
    const [rest = "", ...later] = text.split("\n");
    open += rest;
    if (open.length > LONGEST_VALUE) throw tooLong(`Line ${line}`);
    for (const next of later) {
      yield [open, line++];
      open = next;
    }
  }
  yield [open, line];
}

/**
 * The user's turns in a transcript of Claude Code, Codex or Gemini CLI, each with its time and its line. Only Claude
 * Code says that a person typed a turn, so those of the others are `unattested`.
 * The file is streamed, and may still be growing: a line that is cut short is passed over.
 *
 * @example
 * await store.capture(await readTranscript(path), { source: path });
 */
export async function readTranscript(path: string): Promise<UserMessage[]> {
  const messages: UserMessage[] = [];
  let other: HostTranscript | undefined;
  for await (const [text, line] of linesOf(bytesOf(path))) {
    if (line === 1 && text.trimStart().startsWith("["))
      throw new StilltrueError(
        "invalid",
        "This file is a JSON list, and not a coding agent's transcript. Parse it, and pass the messages themselves.",
      );
    if (line === 1 && opensHostTranscript(tryJson(text))) other = new HostTranscript();
    if (other) {
      other.add(tryJson(text), line);
      continue;
    }
    // Most of the bytes are tool output, which need not be parsed.
    const entry = text.includes('"human"') && tryJson(text);
    const message = isFields(entry) && typedInTranscript(entry);
    if (message) messages.push({ ...message, line });
  }
  return other?.turns ?? messages;
}
