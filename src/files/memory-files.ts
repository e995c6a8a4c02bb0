import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { locate } from "../checks/reading.js";
import { looksGenerated, walk } from "../checks/walk.js";
import { MEMORY_FILE } from "../model/memory-file.js";
import type { NoteText } from "../text/memory-file.js";
import { noteOf, OF_ANOTHER_PROJECT, PLAYBOOK, SIDE_NOTE } from "../text/memory-file.js";
import { decodeText } from "../util/encoding.js";
import { attempt } from "../util/errors.js";
import { kindOnDisk } from "../util/files.js";
import { findRepository } from "../util/git.js";
import { fieldsOf, parseLoosely } from "../util/json.js";

/** People often keep these out of git, so the list of a project's files does not have them. */
const OFTEN_IGNORED_FILES = [
  ...["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", "MEMORY.md"],
  ...[
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
  ],
];
const OFTEN_IGNORED_FOLDERS = [
  ".cursor/rules",
  ".claude/rules",
  ".devin/rules",
  ".windsurf/rules",
  ".clinerules",
  ".serena/memories",
  "memory-bank",
];

/** A link that leads nowhere is kept, so that its reader can say so. */
function isFileOrLink(path: string): boolean {
  const kind = kindOnDisk(path);
  return kind ? kind === "file" : attempt(() => lstatSync(path)) !== undefined;
}

function entriesOf(folder: string): string[] {
  return kindOnDisk(folder) === "folder" ? readdirSync(folder).sort() : [];
}

function within(folder: string, files: readonly string[], isWanted: (file: string) => boolean): string[] {
  const prefix = folder === "" ? "" : `${folder}/`;
  return [...new Set(files)]
    .filter((file) => file.startsWith(prefix) && isWanted(file))
    .filter((file) => !OF_ANOTHER_PROJECT.test(file.slice(prefix.length)))
    .sort();
}

/** The memory files of a project, relative to its root, within one of its folders. */
export function memoryFilesIn(root: string, listed: readonly string[], folder: string): string[] {
  const ignored = [
    ...OFTEN_IGNORED_FILES.filter((file) => isFileOrLink(join(root, file))),
    ...OFTEN_IGNORED_FOLDERS.flatMap((place) =>
      entriesOf(join(root, place)).map((name) => `${place}/${name}`),
    ),
  ];
  return within(folder, [...listed, ...ignored], (file) => MEMORY_FILE.test(file));
}

const OFTEN_IGNORED_TREES = ["skills", "agents", "commands", "agent-memory", "agent-memory-local"].map(
  (name) => `.claude/${name}`,
);
const MOST_WALKED = 5000;

/** What else agents read as instructions, in the same form. */
export function sideFilesIn(root: string, listed: readonly string[], folder: string): string[] {
  const ignored = OFTEN_IGNORED_TREES.flatMap((place) => {
    const real = locate(root, place);
    if (typeof real !== "string") return [];
    const { files } = walk(real, { maxEntries: MOST_WALKED, skips: looksGenerated, entering: () => {} });
    return files.map((file) => `${place}/${file}`);
  });
  return within(folder, [...listed, ...ignored], (file) => PLAYBOOK.test(file) || SIDE_NOTE.test(file));
}

export function notesIn(folder: string): string[] {
  return entriesOf(folder).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));
}

/** Claude Code's layout follows public samples of its files. It is not tested on a folder that Claude Code wrote. */
export function isAutoMemory(folder: string): boolean {
  return basename(folder) === "memory" && kindOnDisk(join(folder, "MEMORY.md")) === "file";
}

const LONGEST_PROJECT_NAME = 200;

/** Only the user's own settings are read: a repository must not point the audit at other folders. */
function movedAutoMemory(configFolder: string): string | undefined {
  const settings = join(configFolder, "settings.json");
  const text = kindOnDisk(settings) === "file" ? decodeText(readFileSync(settings)) : "";
  const folder = fieldsOf(parseLoosely(text).value).autoMemoryDirectory;
  return typeof folder === "string" ? folder.replace(/^~(?=\/)/, homedir) : undefined;
}

/** A bare repository has no main tree, so its worktrees go by its own folder. */
function folderKnownToHost(mainTree: string): string {
  const repository = findRepository(mainTree);
  const isOfBare =
    repository?.tree === mainTree &&
    basename(repository.commonFolder) !== ".git" &&
    basename(dirname(repository.ownFolder)) === "worktrees";
  return isOfBare ? repository.commonFolder : mainTree;
}

/** The files of Claude Code's auto-memory for a project. Its worktrees share those of the main tree. */
export function autoMemoryOf(mainTree: string): string[] {
  const configFolder = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  const moved = movedAutoMemory(configFolder);
  if (moved) return notesIn(moved);
  const projects = join(configFolder, "projects");
  const name =
    process.env.CLAUDE_CODE_PROJECT_DIR_NAME || folderKnownToHost(mainTree).replace(/[^a-zA-Z0-9]/g, "-");
  // A longer name is cut, and ends in a hash.
  const names =
    name.length > LONGEST_PROJECT_NAME
      ? entriesOf(projects).filter((entry) => entry.startsWith(name.slice(0, LONGEST_PROJECT_NAME)))
      : [name];
  return names.flatMap((entry) => notesIn(join(projects, entry, "memory")));
}

export function readNote(path: string): NoteText {
  return noteOf(statSync(path).size, () => readFileSync(path));
}
