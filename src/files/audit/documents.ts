import { lstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import MarkdownIt from "markdown-it";
import { type Mood, moodAfterLead, moodUnderHeading, weakest } from "../../checks/claims/claim.js";
import { isCodeFile } from "../../checks/source.js";
import { isPartial, treeAt } from "../../checks/working-tree.js";
import { StilltrueError } from "../../model/errors.js";
import { type Workspace, workspaceOf } from "../../operations/access/projects.js";
import { FRONT_MATTER, withoutComments, withoutStruck } from "../../text/memory-file.js";
import { isSystemError } from "../../util/errors.js";
import { isInside, kindOnDisk, relativeTo, sizeOf } from "../../util/files.js";
import {
  autoMemoryOf,
  isAutoMemory,
  memoryFilesIn,
  notesIn,
  readNote,
  sideFilesIn,
} from "../memory-files.js";

interface Target {
  /** Absolute. */
  path: string;
  /** The person named it, or it is theirs, so it may lie outside the root. */
  chosen: boolean;
}

const MARKDOWN = /\.(?:md|mdc|mdx|markdown)$/i;

function memoryFilesAt(folder: string, root: string): string[] {
  const place = [root, treeAt(root).list(), relativeTo(root, folder)] as const;
  const own = memoryFilesIn(...place);
  // Where case does not matter, CLAUDE.md and claude.md are one file.
  const known = new Set(own.map((file) => file.toLowerCase()));
  return [...own, ...sideFilesIn(...place).filter((file) => !known.has(file.toLowerCase()))];
}

/** Listed by itself, since git may be told to ignore the whole of it. Hidden files are an editor's or git's. */
const filesIn = (folder: string) =>
  treeAt(folder)
    .list()
    .filter((file) => !/(?:^|\/)\./.test(file));

function holdsOnlyNotes(folder: string): boolean {
  return isAutoMemory(folder) || filesIn(folder).every((file) => MARKDOWN.test(file) || !isCodeFile(file));
}

/** Notes that lie in no repository, such as an agent's own, are about the project that the person is in. */
function workspaceFor(path: string, here: Workspace): Workspace {
  const isFile = kindOnDisk(path) === "file";
  const own = workspaceOf(isFile ? dirname(path) : path);
  if (own.repository || path === here.root) return own;
  const mayBeAboutHere = here.repository !== undefined || isInside(here.root, path);
  return mayBeAboutHere && (isFile || holdsOnlyNotes(path)) ? here : own;
}

/** A folder that is named stands for its memory files. If it is one of notes, or has none, it stands for its Markdown. */
function targetsAt(path: string, { root, repository }: Workspace, isNamed: boolean): Target[] {
  const chosen = (file: string) => ({ path: file, chosen: true });
  if (kindOnDisk(path) === "file") return [chosen(path)];
  if (isAutoMemory(path)) return notesIn(path).map(chosen);
  const found = isInside(root, path) ? memoryFilesAt(path, root).map((file) => join(root, file)) : [];
  const takesMarkdown = isNamed && ((found.length === 0 && path !== root) || holdsOnlyNotes(path));
  const notes = takesMarkdown ? filesIn(path).filter((file) => MARKDOWN.test(file)) : [];
  const beyond = isInside(root, path) ? [] : memoryFilesAt(path, path);
  return [
    ...[...new Set([...found, ...[...notes, ...beyond].map((file) => join(path, file))])].map((file) => ({
      path: file,
      // A link among a folder's files is followed only within the project.
      chosen: !isInside(root, path) && !lstatSync(file).isSymbolicLink(),
    })),
    ...(path === root ? autoMemoryOf(repository?.mainTree ?? root).map(chosen) : []),
  ];
}

function faultOfNamed(given: string, path: string, targets: readonly Target[]): string | undefined {
  const isFile = kindOnDisk(path) === "file";
  if (!isFile && isPartial(treeAt(path).list()))
    return `Not all of ${given} could be listed: a folder in it cannot be read, or it is too large.`;
  if (isFile ? sizeOf(path) > 0 : targets.length > 0) return undefined;
  return `${given} has nothing to audit. Name a memory file, a folder of Markdown or a store.`;
}

const NOTES = /\.(?:md|mdc|markdown|txt)$|rules$/i;

/** Whether a path may be another tool's store. It is cheap, since the readers that can tell are slow to load. */
export function mayBeStore(path: string): boolean {
  const kind = kindOnDisk(path);
  if (kind !== "folder") return kind === "file" && !NOTES.test(path);
  return (
    !kindOnDisk(join(path, ".git")) &&
    !isAutoMemory(path) &&
    memoryFilesAt(realpathSync(path), workspaceOf(path).root).length === 0
  );
}

/** The project to check against, and the files that the paths name or hold. No path means the whole project. */
export function findTargets(
  paths: readonly string[],
  cwd: string,
): { workspace: Workspace; targets: Target[]; failures: string[] } {
  const here = workspaceOf(cwd);
  const places = (paths.length > 0 ? paths : [here.root]).map((given) => {
    const path = resolve(cwd, given);
    const kind = kindOnDisk(path);
    if (!kind) throw new StilltrueError("not-found", `${given} is not a file or a folder. Check the path.`);
    return kind === "folder" ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
  });
  const [workspace = here, ...others] = places.map((path) => workspaceFor(path, here));
  if (others.some(({ root }) => root !== workspace.root)) {
    throw new StilltrueError(
      "invalid",
      "These paths lie in different projects. Audit one project at a time.",
    );
  }
  const found = places.map((path) => targetsAt(path, workspace, paths.length > 0));
  const failures = paths.flatMap((given, at) => faultOfNamed(given, places[at] ?? "", found[at] ?? []) ?? []);
  return { workspace, targets: found.flat(), failures };
}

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
