import { DO_NOT } from "../../../text/negation.js";
import { caseless } from "../../../text/patterns.js";
import {
  type Block,
  type Code,
  commandsIn,
  endsOpen,
  type Heading,
  holdsCommands,
  isFragment,
  joined,
  type LineRange,
  type List,
  LONGEST_LEAD,
  leadOf,
  type Paragraph,
  quoted,
  type TableBlock,
  turnsSense,
} from "./blocks.js";
import { clipped, ownDate, wordCount } from "./wording.js";

/** What stands above an entry. */
interface Frame {
  /** Outermost first. */
  headings: readonly Heading[];
  leads: readonly string[];
  /** How many of the leads, from the first, it shares with other entries. */
  shared?: number;
  /** The first line of the outermost list, table or block of commands that it is a part of. */
  list?: number;
  /** Set if it was struck out, to any remark on that. */
  struck?: string | undefined;
}

export type NoteEntry = Frame &
  LineRange & { text: string; markdown?: string; isProcedure?: boolean; skipped?: string };

/** In characters: nested items that stay with their parent, steps that stay together, and code that stays with its sentence. */
const SHORT_LIST = 300;
const SHORT_STEPS = 1000;
const SHORT_CODE = 1500;

const CONTINUES =
  /^(?:why|how to apply|reason|rationale|because|exceptions?|except|unless|otherwise|or|then|instead)\b(?! not\b)/i;
const OF_STEPS =
  /\b(?:steps?|directions|get(?:ting)? started|how to|adding|creating|releas\w+|set(?:ting)? ?up|process|procedure|flow|order|priority|precedence)\b|手順/i;
const IS_RULE = caseless`^(?:always|never|${DO_NOT}|use|prefer|avoid)\b.* .* |\.$`;

function textOf(block: Block): string {
  if (block.type === "code") return quoted(block.text, block.language);
  if (block.type === "table")
    return [...rowsOf(block, { headings: [], leads: [] })].map(({ text }) => text).join("\n");
  if (block.type !== "list") return block.text;
  const items = block.items.map(together).filter(Boolean);
  const isFlat =
    block.items.every((item) => item.length <= 1) && !items.some((item) => /[;\n]|\.$/.test(item));
  if (isFlat && !block.isOrdered) return items.join("; ");
  return items
    .map((item, at) => `${block.isOrdered ? `${at + 1}.` : "-"} ${item.replaceAll("\n", "\n  ")}`)
    .join("\n");
}

/** Blocks as the text of one entry. */
function together(blocks: readonly Block[]): string {
  const texts = blocks.map(textOf);
  const after = (at: number) => {
    const [above = "", text = ""] = [texts[at - 1], texts[at]];
    if (above.endsWith("```") || blocks[at - 1]?.type !== "paragraph") return `\n${text}`;
    return blocks[at]?.type === "paragraph" ? ` ${text}` : joined([above, text]).slice(above.length);
  };
  return texts.map((text, at) => (at === 0 ? text : after(at))).join("");
}

/** Whether items fit into one entry. One that is struck out or dated has a life of its own. */
function fits({ items }: List, most: number): boolean {
  let room = most;
  const isPlain = (block: Block): boolean => {
    if (block.type === "list") return block.items.flat().every(isPlain);
    if (block.type === "table" || block.type === "heading") return false;
    room -= block.text.length;
    return room >= 0 && (block.type === "code" || (block.struck === undefined && !ownDate(block.text)));
  };
  return items.flat().every(isPlain);
}

function asOneEntry(blocks: readonly Block[], frame: Frame): NoteEntry {
  const [first] = blocks;
  const own = first?.type === "paragraph" ? first : undefined;
  return {
    ...frame,
    line: first?.line ?? 0,
    end: blocks.at(-1)?.end ?? 0,
    text: together(blocks),
    markdown: blocks.length === 1 ? own?.markdown : undefined,
    struck: own?.struck ?? frame.struck,
  };
}

function* rowsOf({ rows: [header, ...rows] }: TableBlock, frame: Frame): Generator<NoteEntry> {
  const names = header?.cells.map(({ text }) => clipped(text, LONGEST_LEAD)) ?? [];
  for (const { cells, line, end } of rows) {
    const struck = cells[0]?.struck;
    const [first, ...others] = cells
      .map((cell, at) => ({ ...cell, name: names[at] }))
      .filter((cell) => !/^[-–—]?$/.test(cell.text) && (cell.struck === undefined || struck !== undefined));
    if (!first) continue;
    // The first cell is what the row is about.
    const about = first.name ? `${first.text} (${first.name})` : first.text;
    const fields = others.map(({ name, text }) => (name ? `${name}: ${text}` : text)).join("; ");
    const text = fields ? `${about} — ${fields}` : about;
    yield { ...frame, shared: frame.leads.length, line, end, text, struck: struck ?? frame.struck };
  }
}

function* codeOf(code: Code, frame: Frame): Generator<NoteEntry> {
  const heading = frame.headings.at(-1)?.text ?? "";
  const commands = holdsCommands(code, heading) ? commandsIn(code) : [];
  const shared = commands.length > 1 ? frame.leads.length : frame.shared;
  for (const { comment, text, line, end } of commands) {
    const leads = comment ? [...frame.leads, clipped(comment, LONGEST_LEAD)] : frame.leads;
    yield { ...frame, leads, shared, text, line, end, isProcedure: true };
  }
  if (commands.length > 0) return;
  const isLong = code.text.length > SHORT_CODE;
  const skipped = isLong ? "It is a long block of code." : "It is code that no sentence introduces.";
  if (frame.leads.length > 0 && !isLong) yield asOneEntry([code], frame);
  else yield { ...frame, line: code.line, end: code.end, text: "", skipped };
}

function* listOf(list: List, frame: Frame, isNested: boolean): Generator<NoteEntry> {
  const isLed = frame.leads.length > 0;
  const isSteps =
    list.isOrdered &&
    list.items.length > 1 &&
    OF_STEPS.test(frame.leads.at(-1) ?? frame.headings.at(-1)?.text ?? "");
  // "Supported: Linux" and "Supported: macOS" would each say less than the list, and seem to contradict.
  const isNames = () =>
    list.items.every(
      ([first, ...more]) => first?.type === "paragraph" && more.length === 0 && isFragment(first.text, 3),
    );
  if (
    isSteps
      ? fits(list, SHORT_STEPS)
      : isLed && !isNested && fits(list, SHORT_LIST) && (list.isOrdered || isNames())
  ) {
    yield { ...asOneEntry([list], frame), isProcedure: isSteps };
    return;
  }
  const shared = { ...frame, shared: frame.leads.length };
  let above: Frame = shared;
  for (const item of list.items) {
    const [first, ...rest] = item;
    if (!first) continue;
    const isWhole = rest.every((block) =>
      block.type === "list"
        ? fits(block, SHORT_LIST)
        : block.type === "paragraph" || (block.type === "code" && block.text.length <= SHORT_CODE),
    );
    if (first.type === "paragraph" && rest.length === 0 && endsOpen(first.text)) {
      // Its items were not indented.
      above = turnsSense(first.text)
        ? { ...shared, leads: [...frame.leads, clipped(first.text, LONGEST_LEAD)] }
        : shared;
      if (above !== shared) continue;
    }
    const struck = first.type === "paragraph" ? first.struck : undefined;
    if (first.type === "paragraph" && isWhole) yield asOneEntry(item, above);
    else yield* entriesOfBlocks(item, { ...above, struck: struck ?? above.struck }, true);
  }
}

/** A paragraph with the code that it introduces, and the paragraphs that only give its reasons or exceptions. */
function passageAt(blocks: readonly Block[], start: number, heading: string): Block[] {
  const belongs = (at: number) => {
    const [block, next] = [blocks[at], blocks[at + 1]];
    if (block?.type === "paragraph")
      return (
        CONTINUES.test(block.text) &&
        block.struck === undefined &&
        !(endsOpen(block.text) && next?.type !== "code")
      );
    if (block?.type !== "code" || block.text.length > SHORT_CODE) return false;
    return (
      block.text.length <= SHORT_LIST || !holdsCommands(block, heading) || commandsIn(block).length === 1
    );
  };
  let end = start + 1;
  while (end < start + 6 && belongs(end)) end++;
  return blocks.slice(start, end);
}

function under(heading: Heading, frame: Frame): Frame {
  const headings = [...frame.headings.filter(({ level }) => level < heading.level), heading];
  return { ...frame, headings, struck: headings.findLast(({ struck }) => struck !== undefined)?.struck };
}

function isEmptyField({ text }: Paragraph): boolean {
  return endsOpen(text) && wordCount(text) <= 3;
}

/**
 * Cuts blocks into entries, each of which can be understood with its leads and headings alone. A paragraph is
 * never split.
 */
export function* entriesOfBlocks(
  blocks: readonly Block[],
  outer: Frame = { headings: [], leads: [] },
  isItem = false,
): Generator<NoteEntry> {
  let section = outer;
  let frame = outer;
  const within = ({ line }: Block): Frame => ({ list: line, ...frame });
  for (let at = 0; at < blocks.length; at++) {
    const [block, next] = [blocks[at], blocks[at + 1]];
    if (block?.type === "heading") {
      // Plain files of rules write them as comments.
      const isBare = next === undefined || (next.type === "heading" && next.level <= block.level);
      section = under({ ...block, text: clipped(block.text, LONGEST_LEAD) }, section);
      const { line, end, text } = block;
      const headings = section.headings.slice(0, -1);
      if (isBare && IS_RULE.test(text)) yield { ...section, headings, line, end, text };
    } else if (block?.type === "list") yield* listOf(block, within(block), isItem);
    else if (block?.type === "table") yield* rowsOf(block, within(block));
    else if (block?.type === "code") yield* codeOf(block, within(block));
    else if (block) {
      const passage = passageAt(blocks, at, frame.headings.at(-1)?.text ?? "");
      const leading =
        passage.length === 1 && next && next.type !== "heading" ? leadOf(block, next, isItem) : undefined;
      if (leading) {
        if (leading.own) yield { ...asOneEntry([block], frame), text: leading.own };
        const leads = [...section.leads, ...frame.leads.slice(section.leads.length).slice(-1), leading.lead];
        frame = { ...frame, leads, struck: block.struck ?? frame.struck };
        continue;
      }
      const skipped =
        passage.length === 1 && isEmptyField(block) ? "It is a label with nothing after it." : undefined;
      const isProcedure = passage.some((part) => part.type === "code" && holdsCommands(part, ""));
      yield { ...asOneEntry(passage, frame), skipped, isProcedure };
      at += passage.length - 1;
      // Lines with no gap between them share their lead.
      if (next?.type === "paragraph" && next.line === block.end + 1 && !leadsOn(next)) continue;
    }
    frame = section;
  }
}

function leadsOn({ text, markdown }: Paragraph): boolean {
  return endsOpen(text) || markdown.endsWith("**");
}
