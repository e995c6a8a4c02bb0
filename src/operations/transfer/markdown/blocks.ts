import MarkdownIt from "markdown-it";
import { outsideCode, withoutComments } from "../../../text/memory-file.js";
import { BAN, NOT } from "../../../text/negation.js";
import { anyWord, pattern } from "../../../text/patterns.js";
import { sentencesOf } from "../../../text/sentences.js";
import { clipped, opensWithDate, type PlainText, plainTextOf, wordCount } from "./wording.js";

/** A lead is repeated before each of its items, so its length is bounded. */
export const LONGEST_LEAD = 200;

/**
 * English, with a few in Japanese and Chinese. A lead that ends in a colon needs none of them, so it works in any
 * language.
 */
const TURNS_SENSE = pattern(
  "iu",
)`${anyWord(`never (?:do|does|must|should|will|what|when)~not don['’]?ts? ${BAN}
  discouraged anti[-~]?patterns? bad wrong incorrect mistakes pitfalls red~flags dislikes? deprecated obsolete removed
  rejected abandoned unsupported excluded non-?goals out~of~scope off[-~]limits ask~first to-?dos? planned roadmap
  backlog future next~steps ideas proposed alternatives`)}|^\b\P{L}*not\b|^no\b|[❌✗✘🚫⛔]|禁止|不要|しない|今後|予定`;

/** Whether what stands beneath these words would say something else without them. */
export function turnsSense(heading: string): boolean {
  // A longer one is a sentence, and what is beneath it explains it.
  return wordCount(heading) <= 8 && TURNS_SENSE.test(heading);
}

const ENDS_OPEN = /[:：]$/;
const ENDS_SENTENCE = /[.!?。！]$/;
const RUNS_ON = pattern(
  "iu",
)`\b(?:${NOT}|avoid)\b(?: \S+){0,2}[:：]?$|\b(?:always|must|should|do)[:：]?$|^\P{L}*$`;
const POINTS_ON = /\b(?:following|follows|these|below)\b|以下|次の/i;

export function endsOpen(text: string): boolean {
  return ENDS_OPEN.test(text);
}

export function isFragment(text: string, words: number): boolean {
  return !ENDS_SENTENCE.test(text) && wordCount(text) <= words;
}

interface Lead {
  /** What is repeated before each entry that it leads into. */
  lead: string;
  /** What it says besides, which is an entry of its own. */
  own?: string;
}

/** How a paragraph leads into the block after it, if it does. An item always leads into what is nested in it. */
export function leadOf({ text, markdown }: Paragraph, next: Block, isItem: boolean): Lead | undefined {
  const sentences = sentencesOf(text);
  const last = sentences.at(-1) ?? "";
  const isListed = next.type === "list" || next.type === "table";
  const isLabel =
    isFragment(text, 8) && (/^\*\*[^*]+\*\*$/.test(markdown) || (isListed && !/: |^[@#]/.test(text)));
  if (isLabel || endsOpen(text) || (isListed && POINTS_ON.test(last))) {
    if (text.length <= LONGEST_LEAD / 2 || (sentences.length === 1 && text.length <= LONGEST_LEAD))
      return { lead: text };
    const own = last.length > LONGEST_LEAD ? text : text.slice(0, -last.length).trim();
    // "For example:" alone would say nothing.
    const lead = wordCount(last) < 4 ? sentences.slice(-2).join(" ") : last;
    return { lead: clipped(lead, LONGEST_LEAD), own };
  }
  if (!isItem || !isListed) return undefined;
  const label = /^[^:`]{1,60}(?=: )/.exec(text)?.[0];
  return { lead: clipped(label ?? sentences[0] ?? text, LONGEST_LEAD), own: text };
}

/** Leads and what they lead into, as one sentence. */
export function joined(parts: readonly string[]): string {
  const mark = (part: string, next: string) =>
    (/[:：—,，]$/.test(part) || ENDS_SENTENCE.test(part) ? "" : ":") +
    (/^(?:`{3}|- |1\. ).*\n/.test(next) ? "\n" : " ");
  return parts.map((part, at) => (at === 0 ? "" : mark(parts[at - 1] ?? "", part)) + part).join("");
}

/**
 * A lead as it stands before one of several items. After a colon each would read as the one value of a setting,
 * and so contradict the others. But a dash would cut "Never" off from what it denies.
 */
export function beforeOneOfMany(lead: string): string {
  return ENDS_SENTENCE.test(lead) || RUNS_ON.test(lead) ? lead : `${lead.replace(ENDS_OPEN, "")} —`;
}

/** Lines of the file, from 1, both included. */
export interface LineRange {
  line: number;
  end: number;
}

export type Paragraph = LineRange & PlainText & { type: "paragraph" };
export type Heading = LineRange & PlainText & { type: "heading"; level: number };
export type Code = LineRange & { type: "code"; text: string; language: string };
export type List = LineRange & { type: "list"; isOrdered: boolean; items: Block[][] };
export type TableBlock = LineRange & { type: "table"; rows: (LineRange & { cells: PlainText[] })[] };
export type Block = Paragraph | Heading | Code | List | TableBlock;

// Indented text is seldom meant as code, and inline Markdown would read `__init__.py` as emphasis.
const parser = new MarkdownIt().disable(["inline", "code"]);

const FIELD = /^\*\*[^*]{1,60}(?::\*\*|\*\*:)/;
const PLAIN_FIELD = /^\p{Lu}[\p{L} ]{0,24}: \S/u;
const LABEL = /^(?:\*\*[^*]+\*\*|[^\p{Ll}].*[:：]\**)$/u;

// By the standard these lines continue what is above them, so "Never:" below a list would end its last item.
parser.block.ruler.before(
  "paragraph",
  "own-line",
  (state, at, _end, isAsking) => {
    const textOf = (line: number) => state.src.slice(state.bMarks[line], state.eMarks[line]).trim();
    const hasLeftItem = (state.sCount[at] ?? 0) < state.blkIndent;
    if (!isAsking || (state.blkIndent > 0 && !hasLeftItem)) return false;
    const [above, text] = [textOf(at - 1), textOf(at)];
    if (FIELD.test(text) || /^@\S+$/.test(text) || /^@\S+$/.test(above)) return true;
    // A sentence may also be wrapped just before a date.
    if (opensWithDate(text) && (/^\[.*\] /.test(text) || opensWithDate(above) || !/[\p{Ll},(]$/u.test(above)))
      return true;
    if (PLAIN_FIELD.test(text) && PLAIN_FIELD.test(above)) return true;
    return /^\*\*[^*]+\*\*$/.test(above)
      ? /^\p{Lu}/u.test(text)
      : LABEL.test(text) && (hasLeftItem || /[.!?]$/.test(above));
  },
  { alt: ["paragraph"] },
);

const OWN_LINES = /^<!-- stilltrue:begin\b(?:.*\n){1,50}?<!-- stilltrue:end\b/gm;

const withListMarks = outsideCode(String.raw`^[ \t]*(?:[•◦▪●] ?|(?=✅|❌|✓|✗|🚫))`, (mark) =>
  mark.replace(/\S ?$|$/, "- "),
);

/** A line of signs alone, such as `§`, parts entries as a rule does. */
const withRules = outsideCode(String.raw`^ {0,3}(?:[§¶⁂※%•·◆◇■□★☆─━═—―][ \t]*)+$`, () => "***");

/** Prompts wrap Markdown in tags. A tag such as `<avoid>` says something of what follows, as a summary does. */
const withoutTagLines = outsideCode(
  String.raw`^[ \t]*(?:(?:<details>)?<summary>.*</summary>|(?:</?[a-zA-Z][\w-]*(?: [^<>\n]*)?/?>){1,9})[ \t]*$`,
  (tags) => {
    const name = /^\s*<([\w-]+)>\s*$/.exec(tags)?.[1]?.replace(/[_-]/g, " ") ?? "";
    const label = turnsSense(name) ? name : tags.replace(/<[^<>]*>/g, "").trim();
    return label && `**${label}:**`;
  },
);

/** The blocks of a text. What is quoted stands among the rest, and comments and rules are gone. */
export function blocksOf(markdown: string): Block[] {
  const text = markdown.replace(OWN_LINES, (own) => `<!--${own.replace(/[^\n]/g, "")}`);
  const tokens = parser.parse(withListMarks(withRules(withoutTagLines(withoutComments(text)))), {});
  const top: Block[] = [];
  const open = [top];
  tokens.forEach(({ type, map, content, info, tag, markup }, at) => {
    const blocks = open.at(-1) ?? top;
    const last = blocks.at(-1);
    const lines = { line: (map?.[0] ?? 0) + 1, end: map?.[1] ?? 0 };
    const inline = () => plainTextOf(tokens[at + 1]?.content ?? "");
    if (type === "paragraph_open" || type === "heading_open") {
      const wording = inline();
      // A rule drawn straight below a sentence makes a heading of it by accident.
      const isHeading = markup.startsWith("#") || (markup !== "" && !/[.\n]\s|\.$|\n/.test(wording.markdown));
      if (isHeading) blocks.push({ type: "heading", level: Number(tag.slice(1)), ...lines, ...wording });
      else if (/[\p{L}\p{N}]/u.test(wording.text)) blocks.push({ type: "paragraph", ...lines, ...wording });
    } else if (type === "fence" && content.trim() !== "") {
      const language = /[\w-]*/.exec(info.trim())?.[0].toLowerCase() ?? "";
      blocks.push({ type: "code", text: content.trimEnd(), language, ...lines });
    } else if (type.endsWith("list_open"))
      blocks.push({ type: "list", isOrdered: tag === "ol", items: [], ...lines });
    else if (type === "table_open") blocks.push({ type: "table", rows: [], ...lines });
    else if (type === "list_item_close") open.pop();
    else if (type === "list_item_open" && last?.type === "list") {
      const item: Block[] = [];
      last.items.push(item);
      open.push(item);
    } else if (last?.type === "table") {
      if (type === "tr_open") last.rows.push({ cells: [], ...lines });
      else if (type === "th_open" || type === "td_open") last.rows.at(-1)?.cells.push(inline());
    }
  });
  return top;
}

const SHELL = /^(?:sh|bash|zsh|shell|console|fish|powershell|pwsh|ps1|cmd|bat)$/;
const OF_COMMANDS =
  /\b(?:commands?|scripts|build(?:ing)?|test(?:s|ing)?|run(?:ning)?|setup|install\w*)\b|コマンド|命令/i;
/** Lines that depend on one another. */
const SCRIPT = /^\s*(?:cd \S+\s*(?:#.*)?$|(?:export|source|if|for|while)\b|# *(?:step )?\d)|<</im;
const TRAILING_COMMENT = /(?<=\S)\s+# +([^"]*)$/;

export function quoted(code: string, language = ""): string {
  if (!/[\n`]/.test(code)) return `\`${code.trim()}\``;
  const fence = code.includes("```") ? "~~~~" : "```";
  return `${fence}${language}\n${code}\n${fence}`;
}

export function holdsCommands({ language, text }: Code, heading: string): boolean {
  return SHELL.test(language) || (language === "" && OF_COMMANDS.test(heading) && !/[│├└{]/.test(text));
}

type Command = LineRange & { text: string; comment?: string };

/** Each command with the comment that explains it. Commands with none of their own stay together, as a script does. */
export function commandsIn(code: Code): Command[] {
  if (SCRIPT.test(code.text.replace(/^\s+/gm, "")))
    return [{ ...code, text: quoted(code.text, code.language) }];
  const groups: (LineRange & { lines: string[]; comments: string[]; remark?: string })[] = [];
  let comments: string[] = [];
  let isOpen = false;
  code.text.split("\n").forEach((text, at) => {
    const line = code.line + 1 + at;
    const last = groups.at(-1);
    const words = text.trim().replace(/^\$ /, "");
    if (words === "" || words.startsWith("#")) {
      if (words === "" || last?.end === line - 1) comments = [];
      if (/^#+ .*[\p{L}\p{N}]/u.test(words)) comments.push(words.replace(/^#+ /, ""));
      isOpen = false;
      return;
    }
    const remark = TRAILING_COMMENT.exec(words);
    const continues = last?.lines.at(-1)?.endsWith("\\");
    if (last && isOpen && (continues || !remark)) {
      last.lines.push(continues ? text : words);
      last.end = line;
      return;
    }
    groups.push({ line, end: line, lines: [words.slice(0, remark?.index)], comments, remark: remark?.[1] });
    isOpen = !remark;
  });
  return groups.map(({ line, end, lines, comments, remark }) => {
    const comment = [comments.slice(-3).join(" "), remark].filter(Boolean).join(": ");
    return { line, end, comment, text: quoted(lines.join("\n"), code.language) };
  });
}
