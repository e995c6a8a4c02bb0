import { createReadStream, readFileSync } from "node:fs";
import { extname } from "node:path";
import { createScanner } from "jsonc-parser";
import { linesOf } from "../../../agents/transcripts.js";
import type { StilltrueError } from "../../../model/errors.js";
import { decodeText } from "../../../util/encoding.js";
import { isBlankOrComment, parseLine, parseLoosely } from "../../../util/json.js";
import { type FirstLook, invalid, MOST_WHOLE, refuseOver } from "../source.js";

/** A value at the top of a file. Of a line that is not JSON, the value is undefined. */
interface Value {
  value: unknown;
  /** Only in JSON Lines. */
  line?: number;
}

export type Values = Iterable<Value> | AsyncIterable<Value>;

const LINES_ENDINGS = [".jsonl", ".ndjson"];
const ENDINGS = [".json", ".jsonc", ".af", ...LINES_ENDINGS];

/** Narrow enough to leave out a Markdown link, a `{{template}}` and a quoted CSV header. */
const OPENING = /^\s*(?:\{\s*["}]|\[\s*(?:[{[]\s*["{]|"[^"\n]*"\s*[,\]]|\]\s*$)|"\{(?:\\[nrt]|\s)*\\")/;

/** Letta has written files whose whole content is one string of JSON. */
const isEncoded = (value: unknown): value is string => typeof value === "string" && /^\s*[[{]/.test(value);

export function isJsonFile({ kind, path, head }: FirstLook): boolean {
  if (kind !== "text" || head.trim() === "" || head.includes("\0")) return false;
  return ENDINGS.includes(extname(path).toLowerCase()) || OPENING.test(head);
}

/** By its content more than its name: the MCP memory server kept lines in `memory.json`. */
function isJsonLines({ path, head }: FirstLook): boolean {
  const [first = "", second] = head.split("\n").filter((text) => !isBlankOrComment(text));
  if (/^\s*\[|[[{]\s*$/.test(first) && parseLine(first) === undefined) return false;
  if (LINES_ENDINGS.includes(extname(path).toLowerCase())) return true;
  if (second === undefined) return false;
  return parseLine(first) !== undefined || (second.startsWith("{") && parseLine(second) !== undefined);
}

export async function* valuesOfLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Value> {
  for await (const [text, line] of linesOf(bytes)) {
    if (isBlankOrComment(text)) continue;
    const value = parseLine(text);
    yield { value: (isEncoded(value) && parseLoosely(value).value) || value, line };
  }
}

/** Where each value at the top ends. Pages that were appended to one file follow each other with nothing between. */
function* endsIn(text: string): Generator<number> {
  const scanner = createScanner(text, true);
  let depth = 0;
  let end: number | undefined;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const mark = text.charAt(scanner.getTokenOffset());
    if ("[{".includes(mark) && depth++ === 0 && end !== undefined) yield end;
    if ("]}".includes(mark) && --depth === 0) end = scanner.getPosition();
  }
  yield text.length;
}

function adviceOn(text: string, faultAt: number): string {
  const fault = text.slice(faultAt, faultAt + 10);
  if (/^[\s[]*\{\s*'/.test(text.slice(0, 100)))
    return "It looks as if Python printed it: write it with json.dump.";
  if (/^-?(?:NaN|Infinity)/.test(fault)) return "JSON has no NaN or Infinity: write null there.";
  return fault.startsWith("```")
    ? "Remove the Markdown fence."
    : "Correct that line, or export the file again.";
}

function refusal(name: string, text: string, faultAt: number): StilltrueError {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < faultAt; at = text.indexOf("\n", at + 1)) line++;
  return invalid(`${name} is cut off or is not valid JSON on line ${line}. ${adviceOn(text, faultAt)}`);
}

/** The values of a whole text. No message quotes it, as that of `JSON.parse` would. */
export function parseDocument(text: string, name: string): unknown[] {
  const { value, faultAt } = parseLoosely(text);
  if (isEncoded(value)) return parseDocument(value, `The JSON inside ${name}`);
  if (faultAt === undefined) return [value];
  let start = 0;
  return Array.from(endsIn(text), (end) => {
    const part = parseLoosely(text.slice(start, end));
    if (part.faultAt !== undefined) throw refusal(name, text, start + part.faultAt);
    start = end;
    return part.value;
  });
}

/** Can be gone through again and again. A document is parsed once and held, while lines are streamed each time. */
export function openValues(look: FirstLook, name: string): () => Values {
  if (isJsonLines(look)) return () => valuesOfLines(createReadStream(look.path));
  refuseOver(MOST_WHOLE, look.path);
  const values = parseDocument(decodeText(readFileSync(look.path)), name).map((value) => ({ value }));
  return () => values;
}
