import MarkdownIt from "markdown-it";
import { outsideCode, withoutComments } from "../../../notes/markup.js";
import { turnsSense } from "./leads.js";
import { type Wording, wordingOf } from "./wording.js";

/** Lines of the file, from 1, both included. */
export interface Lines {
  line: number;
  end: number;
}

export type Paragraph = Lines & Wording & { type: "paragraph" };
export type Heading = Lines & Wording & { type: "heading"; level: number };
export type Code = Lines & { type: "code"; text: string; language: string };
export type List = Lines & { type: "list"; isOrdered: boolean; items: Block[][] };
export type Table = Lines & { type: "table"; rows: (Lines & { cells: Wording[] })[] };
export type Block = Paragraph | Heading | Code | List | Table;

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
  const tokens = parser.parse(withListMarks(withoutTagLines(withoutComments(text))), {});
  const top: Block[] = [];
  const open = [top];
  tokens.forEach(({ type, map, content, info, tag, markup }, at) => {
    const blocks = open.at(-1) ?? top;
    const last = blocks.at(-1);
    const lines = { line: (map?.[0] ?? 0) + 1, end: map?.[1] ?? 0 };
    const inline = () => wordingOf(tokens[at + 1]?.content ?? "");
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
