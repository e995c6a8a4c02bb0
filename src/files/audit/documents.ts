import { lstatSync, realpathSync, statSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { type Mood, moodAfterLead, moodUnderHeading, weakest } from "../../checks/claims/claim.js";
import { treeAt } from "../../checks/working-tree.js";
import { FRONT_MATTER, withoutComments, withoutStruck } from "../../text/memory-file.js";
import { isSystemError } from "../../util/errors.js";
import { isInside, kindOnDisk, relativeTo } from "../../util/files.js";
import { readNote } from "../memory-files.js";
import type { Target } from "./targets.js";
import { NOTES } from "./targets.js";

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
    passages.push({
      ...passage,
      ...(passage.language === undefined && { text: withoutStruck(passage.text) }),
      section,
      mood: weakest(own, ...headings, ...lists),
    });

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

/** One memory file. */
export interface Document {
  /** Relative to the root, with links followed. */
  file: string;
  path: string;
  /** The names that hosts load it by. */
  names: string[];
  text: string;
  lines: string[];
  passages: Passage[];
  modifiedAt: number;
}

function documentOf(root: string, path: string, text: string, modifiedAt: number): Document {
  const file = relativeTo(root, path);
  return { file, path, names: [], text, lines: text.split("\n"), passages: passagesOf(text), modifiedAt };
}

function readTarget(root: string, { path, chosen }: Target): Document | string {
  if (!lstatSync(path, { throwIfNoEntry: false })) {
    // A sparse checkout has it in git's index alone.
    const text = treeAt(root).read(relativeTo(root, path));
    if (typeof text === "string") return documentOf(root, path, text, Date.now());
    return text.problem === "missing" ? "it is gone" : text.why;
  }
  if (kindOnDisk(path) !== "file") return "it is a link to a file that does not exist";
  const real = realpathSync(path);
  if (!chosen && !isInside(root, real))
    return "it is a link that leads outside the project. Name it to audit it";
  if (
    !chosen &&
    real !== path &&
    !NOTES.test(real) &&
    typeof treeAt(root).read(relativeTo(root, real)) !== "string"
  )
    return "it is a link to a private file. Name it to audit it";
  const note = readNote(real);
  return "problem" in note ? note.problem : documentOf(root, real, note.text, statSync(real).mtimeMs);
}

/** Reads each file once, however many links lead to it, and says which could not be read. */
export function readDocuments(root: string, targets: readonly Target[], failures: string[]): Document[] {
  const documents = new Map<string, Document>();
  for (const target of targets) {
    const name = relativeTo(root, target.path);
    try {
      const document = readTarget(root, target);
      if (typeof document === "string") failures.push(`${name} was not read: ${document}.`);
      else
        documents.set(document.path, {
          ...document,
          names: [...(documents.get(document.path)?.names ?? []), name],
        });
    } catch (error) {
      if (!isSystemError(error)) throw error;
      failures.push(`${name} was not read: ${error.message}.`);
    }
  }
  return [...documents.values()];
}

const MARK = /(?:<!--|#|\/\/) *stilltrue-ignore\b/;
const FENCE = /^\s*(?:```|~~~)/;

/** A comment silences its own line. Alone on a line it silences the next, or all of a fenced block that follows. */
export function silencedLines({ lines }: Document): Set<number> {
  const silenced = new Set<number>();
  let covers: "nothing" | "next" | "block" = "nothing";
  lines.forEach((text, at) => {
    const mark = MARK.exec(text);
    if (mark || covers !== "nothing") silenced.add(at + 1);
    if (covers === "block") covers = FENCE.test(text) ? "nothing" : "block";
    else if (mark && text.slice(0, mark.index).trim() === "") covers = "next";
    else if (covers === "next" && text.trim() !== "") covers = FENCE.test(text) ? "block" : "nothing";
  });
  return silenced;
}
