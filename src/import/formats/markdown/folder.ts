import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { parse } from "jsonc-parser";
import { looksGenerated, walk } from "../../../checks/tree/walk.js";
import { treeAt } from "../../../checks/working-tree.js";
import type { Notice } from "../../../model/memory.js";
import { autoMemoryOf, isAutoMemory, MEMORY_FILE, memoryFilesIn } from "../../../notes/discover.js";
import { workspaceOf } from "../../../project/current.js";
import { kindOnDisk } from "../../../util/paths.js";
import { placeOf } from "../../files.js";

export const MARKDOWN = /\.(?:mdc?|markdown)$/i;
const MARKS_OF_CODE = [
  "package.json",
  "pyproject.toml",
  "requirements.txt",
  "Cargo.toml",
  "go.mod",
  "pom.xml",
  "build.gradle",
  "Gemfile",
  "composer.json",
  "CMakeLists.txt",
  "Makefile",
  "src",
];

/** The files of a folder that hold memory. */
export interface Selection {
  format: string;
  /** Absolute, and perhaps links. */
  files: string[];
  /** Where they lie. A link that leads elsewhere is not followed. */
  folders: string[];
  /** Whether a file of this path would be among them, if it were there. */
  wouldTake(path: string): boolean;
  notices: Notice[];
}

function holdsCode(folder: string): boolean {
  return MARKS_OF_CODE.some((name) => existsSync(join(folder, name)));
}

export function vaultOf(folder: string): string | undefined {
  if (kindOnDisk(join(folder, ".obsidian")) === "folder") return folder;
  return dirname(folder) === folder ? undefined : vaultOf(dirname(folder));
}

/** What Obsidian's settings, and those of its Templater plugin, name as templates. */
function templatesOf(vault: string): string[] {
  const settings = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
  };
  return Object.entries(settings).flatMap(([file, field]) => {
    const path = join(vault, ".obsidian", file);
    const value: unknown = existsSync(path) ? parse(readFileSync(path, "utf8"))?.[field] : undefined;
    return typeof value === "string" && /\w/.test(value)
      ? [join(vault, value, "."), join(vault, `${value}.md`)]
      : [];
  });
}

function notesOf(folder: string, format: string, leftOut: readonly string[] = []): Selection {
  const isLeftOut = (path: string) =>
    /^\.|^_?templates$/i.test(posix.basename(path)) || leftOut.includes(join(folder, path));
  const { files, complete } = walk(folder, {
    maxEntries: Number.POSITIVE_INFINITY,
    // In a vault "build" or "target" may well hold notes.
    skips: (path) =>
      isLeftOut(path) ||
      (format === "obsidian" ? path.endsWith("node_modules") : looksGenerated(path, () => [])),
    entering: () => {},
  });
  return {
    format,
    files: files
      .filter((file) => MARKDOWN.test(file) && !isLeftOut(file) && !file.endsWith(".excalidraw.md"))
      .sort()
      .map((file) => join(folder, file)),
    folders: [folder],
    wouldTake: (path) => MARKDOWN.test(path),
    notices: complete
      ? []
      : [
          {
            code: "unread-folders",
            message: `Some folders in ${folder} could not be opened, so their notes were not read.`,
          },
        ],
  };
}

function projectOf(folder: string): Selection | undefined {
  const { root, repository } = workspaceOf(folder);
  const listed = treeAt(root).list();
  const inner = placeOf(folder, root);
  const own = memoryFilesIn(root, listed, inner);
  if (own.length === 0 && !holdsCode(folder)) return undefined;
  const auto = folder === root ? autoMemoryOf(repository?.mainTree ?? root) : [];
  const others = listed.filter(
    (file) =>
      file.startsWith(inner && `${inner}/`) &&
      MARKDOWN.test(file) &&
      !MEMORY_FILE.test(file) &&
      !file.startsWith("."),
  );
  const found =
    own.length + auto.length > 0
      ? "Only memory files were read"
      : "There is no memory file here, such as CLAUDE.md or AGENTS.md";
  const rest =
    others.length > 0 ? ` To import other Markdown, such as ${others[0]}, name it or its folder.` : "";
  const autoFolders = [...new Set(auto.map((file) => dirname(file)))];
  return {
    format: "markdown",
    files: [...own.map((file) => join(root, file)), ...auto],
    folders: [folder, ...autoFolders],
    wouldTake: (path) =>
      MEMORY_FILE.test(placeOf(path, root)) || (autoFolders.includes(dirname(path)) && MARKDOWN.test(path)),
    notices:
      rest || own.length + auto.length === 0
        ? [{ code: "memory-files-only", message: `${found}.${rest}` }]
        : [],
  };
}

function isLetta(folder: string): boolean {
  const system = join(folder, "system");
  if (kindOnDisk(system) !== "folder") return false;
  return basename(folder) === "memory" || readdirSync(system).includes("persona.md");
}

/** Tells what kind of folder it is. Nothing, if it is none that holds Markdown. */
export function selectIn(folder: string): Selection | undefined {
  if (isLetta(folder)) return notesOf(folder, "letta-memory", [join(folder, "skills")]);
  if (isAutoMemory(folder)) return notesOf(folder, "claude-code-memory");
  const vault = vaultOf(folder);
  // A project that was once opened in Obsidian is still a project.
  if (vault && !holdsCode(folder)) return notesOf(folder, "obsidian", templatesOf(vault));
  const selection = projectOf(folder) ?? notesOf(folder, "markdown");
  return selection.files.length + selection.notices.length > 0 ? selection : undefined;
}
