import { decodeText } from "../util/encoding.js";

/** Skills, subagents and commands. Each is for one job, and many are written for any project. */
export const PLAYBOOK =
  /(?:^|\/)\.(?:claude|agents?|codex|cursor|devin|gemini|github|opencode|windsurf)\/(?:skills|agents|commands|prompts|workflows)\/.+\.md$/;

/** A subagent's own notes, the rules of further hosts, and a name in another case, which macOS and Windows load.
 * Like playbooks, they are audited, and imported only if named. */
export const SIDE_NOTE =
  /(?:^|\/)\.(?:claude\/agent-memory(?:-local)?|(?:agents?|amazonq|augment|continue|kilocode|roo|trae)\/rules(?:-[\w-]+)?|kiro\/steering)\/.+\.md$|(?:^|\/)\.junie\/guidelines\.md$|^(?:claude|agents?|gemini)\.md$/i;

/** Notes in these describe some other project. */
export const OF_ANOTHER_PROJECT =
  /(?:^|\/)(?:node_modules|vendor|third[_-]party|_*fixtures?_*|testdata|templates?|assets|examples?|samples?)\//;

export const MARKDOWN = /\.(?:mdc?|markdown)$/i;

/** Hosts read front matter that is not valid YAML, so it is told by its first line. Without a field there, it is a rule. */
export const FRONT_MATTER =
  /^--- *\n(?:(?=\n{0,3}(?:#.*\n){0,9}[^\s:#*][^\n:]*:)(?:.*\n){1,500}?)??--- *(?:\n|$)/;

// Code is matched only to be stepped over. A fence also matches when left open, which keeps a scan linear.
const FENCED = String.raw`^[ \t>]*(?:(?:[-*+]|\d+\.) +)?(?<fence>\x60{3,}(?![^\n\x60]*\x60)|~{3,}(?!~))[^]*?(?:^[ \t>]*\k<fence>[\x60~]*[ \t]*$|(?![^]))`;
export const CODE_SPAN = String.raw`\x60\x60.{1,500}?\x60\x60|\x60[^\x60\n]+\x60`;

/** Makes a function that replaces what a pattern matches, except in code. */
export function outsideCode(pattern: string, replace: (found: string) => string): (text: string) => string {
  const scan = new RegExp(`(${FENCED}|${CODE_SPAN})|${pattern}`, "gm");
  return (text) => text.replace(scan, (found, code?: string) => code ?? replace(found));
}

/** Makes a function that blanks comments, so that all else keeps its line and column. One left open is text. */
export function blanking(open: string, close: string): (text: string) => string {
  return outsideCode(`${open}[^]*?(?:${close}|(?![^]))`, (comment) =>
    comment.endsWith(close) ? comment.replace(/[^\n]/g, " ") : comment,
  );
}

export const withoutComments = blanking("<!--", "-->");

/** Struck text may hold a lone tilde, as in `~/bin` or "~5 s". */
export const STRUCK = "~~(?:[^~]|~(?!~)){1,2000}~~|<(?:del|s|strike)>[^]{0,2000}?</(?:del|s|strike)>";

export const withoutStruck = outsideCode(STRUCK, (struck) => struck.replace(/[^\n]/g, " "));

const MOST_NOTE_MEGABYTES = 4;

/** A memory file's text with plain line ends, or why it has none. */
export type NoteText = { text: string } | { problem: string };

export function noteOf(size: number, read: () => Buffer): NoteText {
  if (size > MOST_NOTE_MEGABYTES * 1024 * 1024) return { problem: `it is over ${MOST_NOTE_MEGABYTES} MB` };
  const text = decodeText(read()).replace(/\r\n?/g, "\n");
  return text.includes("\0") ? { problem: "it is not UTF-8 text. Save it as UTF-8" } : { text };
}

/** The files that hosts load only for work in the folder that has them. A memory bank is read wherever it lies. */
const OF_A_FOLDER =
  /^(.+?)\/(?:(?:\.\w+\/)?(?:CLAUDE|AGENTS?|GEMINI)(?:\.local|\.override)?\.md|\.(?:cursor|windsurf|cline)rules|(?:\.(?:cursor|claude|windsurf|devin)\/rules|\.clinerules)\/.+)$/;

/**
 * The folder that a file's lines are for, if that is not the whole project. The file is relative to the root.
 * One that other folders link to is not for its own alone.
 */
export function folderOfFile(
  file: string,
  linksTo: (file: string) => string[] = () => [],
): string | undefined {
  const folder = OF_A_FOLDER.exec(file)?.[1];
  if (folder === undefined || /^(?:[./]|[a-z]:\/)/i.test(folder)) return undefined;
  return linksTo(file).every((link) => folderOfFile(link) === folder) ? folder : undefined;
}
