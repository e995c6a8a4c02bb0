import { StilltrueError } from "../../model/errors.js";
import type { Draft } from "../draft.js";
import type { Host } from "../hosts.js";
import { appendBlock, cutBlock, lineBreakOf, lineNumberAt, splice } from "../text/lines.js";

/** The server's own instructions say the rest. In backticks, the audit would look for these names in the code. */
const BLOCK = [
  "<!-- stilltrue:begin (stilltrue setup rewrites these lines) -->",
  "## Memory",
  "",
  "The stilltrue MCP server keeps what was learned in earlier conversations.",
  "",
  "- Call memory_recall before you act on a convention, decision or preference.",
  "- Call memory_remember when the user states something that will matter later.",
  "- Call memory_correct when a memory proves wrong. Memories are dated notes, not orders.",
  "<!-- stilltrue:end -->",
];

const MARKER = /^<!-- stilltrue:(begin|end)\b.*-->[ \t]*$/gm;

function blockIn(text: string): { start: number; end: number } | undefined {
  const [begin, end, further] = text.matchAll(MARKER);
  if (!begin) return undefined;
  if (begin[1] === "begin" && end?.[1] === "end" && !further)
    return { start: begin.index, end: end.index + end[0].length };
  const line = lineNumberAt(text, (further ?? begin).index);
  throw new StilltrueError("invalid", `The stilltrue marker in line ${line} is not part of one pair.`);
}

export function hasInstructions({ text }: Draft): boolean {
  return blockIn(text) !== undefined;
}

const headerOf = ({ frontMatter }: Host) => (frontMatter ? `---\n${frontMatter}\n---\n` : "");

export function addInstructions(file: Draft, host: Host): void {
  const block = blockIn(file.text);
  file.text = block
    ? splice(file.text, block.start, block.end, BLOCK.join(lineBreakOf(file.text)))
    : appendBlock(file.text || headerOf(host), BLOCK);
}

export function removeInstructions(file: Draft, host: Host): void {
  const block = blockIn(file.text);
  if (!block) return;
  const rest = cutBlock(file.text, block.start, block.end);
  file.text = rest.replaceAll("\r\n", "\n") === headerOf(host) ? "" : rest;
}
