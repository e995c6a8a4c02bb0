import MarkdownIt from "markdown-it";
import { type Mood, weakest } from "../../checks/claims/claim.js";
import { moodAfterLead, moodUnderHeading } from "../../checks/claims/mood.js";
import { FRONT_MATTER, withoutComments } from "../../notes/markup.js";

/** A paragraph, a heading, a table's row or a block of code. Its lines are lines of the file. */
export interface Passage {
  text: string;
  line: number;
  /** Undefined for prose, and empty for code that names no language. */
  language?: string;
  /** What the headings and the lines that lead into it make of its claims. */
  mood: Mood;
  /** The nearest heading. */
  section: string;
}

// Claims need their place in the line, so only blocks are parsed. Tags are text: prompts wrap Markdown in them.
const parser = new MarkdownIt().disable(["inline", "reference", "code"]);

export function passagesOf(document: string): Passage[] {
  const text = withoutComments(document.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]/g, "")));
  const lines = text.split("\n");
  const passages: Passage[] = [];
  const headings: Mood[] = [];
  const lists: Mood[] = [];
  let section = "";
  let lead: Mood = "asserted";
  const add = (passage: Pick<Passage, "text" | "line" | "language">, own: Mood = "asserted") =>
    passages.push({ ...passage, section, mood: weakest(own, ...headings, ...lists) });

  const tokens = parser.parse(text, {});
  tokens.forEach(({ type, map, content, info }, at) => {
    const line = (map?.[0] ?? 0) + 1;
    const opening = tokens[at - 1];
    if (type.endsWith("list_open") || type === "table_open") lists.push(lead);
    else if (type.endsWith("list_close") || type === "table_close") lists.pop();
    else if (type === "tr_open") add({ text: lines[line - 1] ?? "", line });
    else if (type === "fence")
      add({ text: content, line: line + 1, language: /\w*/.exec(info)?.[0].toLowerCase() ?? "" }, lead);
    else if (opening?.type === "paragraph_open") add({ text: content, line });
    else if (opening?.type === "heading_open") {
      const level = Number(opening.tag.slice(1));
      headings.length = level - 1;
      // The title names the project, which may well be a tool for migrations or to-dos.
      if (level > 1) headings.push(moodUnderHeading(content.replace(/`[^`]*`/g, "")));
      section = content;
      add({ text: content, line });
    }
    if (type === "inline") lead = opening?.type === "paragraph_open" ? moodAfterLead(content) : "asserted";
    else if (type === "fence" || type.endsWith("list_close")) lead = "asserted";
  });
  return passages;
}
