import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { looksGenerated, walk } from "../../../checks/walk.js";
import { treeAt } from "../../../checks/working-tree.js";
import type { Notice } from "../../../model/memory.js";
import { MEMORY_FILE } from "../../../model/memory-file.js";
import { workspaceOf } from "../../../operations/access/projects.js";
import type { ImportItem, WorkingCopy } from "../../../operations/transfer/import-records.js";
import { itemsOfNote, vaultOf } from "../../../operations/transfer/markdown/note.js";
import { folderOfFile, MARKDOWN } from "../../../text/memory-file.js";
import { groupBy, once, pushTo } from "../../../util/collections.js";
import { decodeText } from "../../../util/encoding.js";
import { attempt, isSystemError } from "../../../util/errors.js";
import { kindOnDisk } from "../../../util/files.js";
import { Blame, findRepository } from "../../../util/git.js";
import { autoMemoryOf, isAutoMemory, memoryFilesIn, readNote } from "../../memory-files.js";
import { type FormatReader, type ImportSource, invalid, placeOf, type ReadOptions } from "../source.js";
import { disprovedIn } from "./disproved.js";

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
interface Selection {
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

/** What Obsidian's settings, and those of its Templater plugin, name as templates. */
function templatesOf(vault: string): string[] {
  const settings = {
    "templates.json": "folder",
    "daily-notes.json": "template",
    "plugins/templater-obsidian/data.json": "templates_folder",
  };
  return Object.entries(settings).flatMap(([file, field]) => {
    const path = join(vault, ".obsidian", file);
    const value: unknown = existsSync(path) ? parse(decodeText(readFileSync(path)))?.[field] : undefined;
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
  const message = `Some folders in ${folder} could not be opened, so their notes were not read.`;
  return {
    format,
    files: files
      .filter((file) => MARKDOWN.test(file) && !isLeftOut(file) && !file.endsWith(".excalidraw.md"))
      .sort()
      .map((file) => join(folder, file)),
    folders: [folder],
    wouldTake: (path) => MARKDOWN.test(path),
    notices: complete ? [] : [{ code: "unread-folders", message }],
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

/** Letta's layout follows the source of Letta Code. It is not tested on a folder that Letta wrote. */
function isLetta(folder: string): boolean {
  const system = join(folder, "system");
  if (kindOnDisk(system) !== "folder") return false;
  return basename(folder) === "memory" || readdirSync(system).includes("persona.md");
}

/** Tells what kind of folder it is. Nothing, if it is none that holds Markdown. */
function selectIn(folder: string): Selection | undefined {
  if (isLetta(folder)) return notesOf(folder, "letta-memory", [join(folder, "skills")]);
  if (isAutoMemory(folder)) return notesOf(folder, "claude-code-memory");
  const vault = vaultOf(folder);
  // A project that was once opened in Obsidian is still a project.
  if (vault && !holdsCode(folder)) return notesOf(folder, "obsidian", templatesOf(vault));
  const selection = projectOf(folder) ?? notesOf(folder, "markdown");
  return selection.files.length + selection.notices.length > 0 ? selection : undefined;
}

function tryNote(path: string): ReturnType<typeof readNote> {
  try {
    if (kindOnDisk(path) !== "file") return { problem: "it is a link to a file that does not exist" };
    return isPrivateTarget(path)
      ? { problem: "a link leads to it, but it is private or is not a text file" }
      : readNote(path);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return { problem: `the system reported ${error.code}` };
  }
}

/** Anyone who can commit can make a memory file a link to `.env`. A note that git ignores is still a note. */
function isPrivateTarget(path: string): boolean {
  if (MARKDOWN.test(path) || MEMORY_FILE.test(path.replaceAll("\\", "/"))) return false;
  const { root } = workspaceOf(dirname(path));
  const text = treeAt(root).read(placeOf(path, root));
  return typeof text !== "string" && text.problem === "unreadable";
}

/** Only the system's word that there is no such file counts, and not a folder that refuses a look. */
const isGone = (path: string) => attempt(() => !lstatSync(path, { throwIfNoEntry: false })) === true;

function sourceOf(
  { format, files, folders, wouldTake, notices }: Selection,
  { root, dateOrder }: ReadOptions,
): ImportSource {
  const targetOf = (path: string) => attempt(() => realpathSync(path)) ?? path;
  const places = [...folders, ...folders.map(targetOf)];
  const isWithin = (path: string, within = places) =>
    within.some((folder) => !isAbsolute(placeOf(path, folder)));
  const targets = [...new Set(files.map(targetOf))];
  const isOwn = (path: string) => isWithin(path, [...places, root]);
  const mirrored = new Set<string>();
  const blames = new Map<string, Blame>();

  /**
   * One `git blame` for each file, which is most of the time that a large vault takes. When a file was saved is
   * never used.
   */
  async function lineTimesOf(path: string): Promise<Map<string, number>> {
    const tree = findRepository(dirname(path))?.tree;
    if (tree === undefined) return new Map();
    const blame = blames.get(tree) ?? new Blame(tree);
    blames.set(tree, blame);
    return blame.timesOf(placeOf(path, tree));
  }

  let ofProject: Map<string, string[]> | undefined;

  /** The project's memory files, each with the names that lead to it. */
  function memoryFiles(): Map<string, string[]> {
    const names = () => (existsSync(root) ? memoryFilesIn(root, treeAt(root).list(), "") : []);
    ofProject ??= groupBy(names(), (name) => placeOf(targetOf(join(root, name)), root));
    return ofProject;
  }

  function itemsOf(path: string, text: string, lineTimes = new Map<string, number>()) {
    const from = placeOf(path, root);
    const folder = folderOfFile(from, (file) => memoryFiles().get(file) ?? []);
    return itemsOfNote({
      from,
      text,
      folder,
      isInVault: vaultOf(dirname(path)) !== undefined,
      dateOrder,
      lineTimes,
    });
  }

  function mirrors(from: string): boolean | "gone" {
    const path = resolve(root, from);
    return mirrored.has(targetOf(path)) || (isWithin(path) && wouldTake(path) && isGone(path) && "gone");
  }

  const beside: WorkingCopy["beside"] = (imported) => {
    const named = targets.filter(isOwn).map((path) => placeOf(path, root));
    const inProject = named.some((from) => !isAbsolute(from)) ? [...memoryFiles().keys()] : [];
    const earlier = imported.filter((from) => MARKDOWN.test(from) || MEMORY_FILE.test(from));
    const gone = earlier.filter((from) => isGone(resolve(root, from)));
    const others = [...new Set([...named, ...inProject.filter((from) => !isAbsolute(from))])];
    return [
      ...gone.filter((from) => !mirrors(from)).map((from) => ({ from, items: [], isGone: true })),
      ...others.flatMap((from) => {
        const note = mirrors(from) || isGone(resolve(root, from)) ? undefined : tryNote(resolve(root, from));
        return note && "text" in note
          ? { from, items: [...itemsOf(resolve(root, from), note.text)], isGone: false }
          : [];
      }),
    ];
  };

  /** The first line of each entry, in the project's memory files. */
  const starts = new Map<string, number[]>();
  const disproved = once(() => disprovedIn(root, starts));
  const disprovedAt = async (place: string) => (await disproved()).get(place) ?? [];

  async function* itemsIn(path: string): AsyncGenerator<ImportItem> {
    const from = placeOf(path, root);
    const note = tryNote(path);
    if ("problem" in note) return yield { place: from, error: `It was not read: ${note.problem}.` };
    const lineTimes = await lineTimesOf(path);
    const isOfProject = !isAbsolute(from) && memoryFiles().has(from);
    let hasErrors = false;
    // Its entries are tied to it as they come. But one that could not be read must not pass for removed.
    mirrored.add(path);
    for (const item of itemsOf(path, note.text, lineTimes)) {
      hasErrors ||= "error" in item;
      if (isOfProject) pushTo(starts, from, Number(item.place.slice(from.length + 1)));
      yield item;
    }
    if (hasErrors) mirrored.delete(path);
  }

  return {
    format,
    files: targets.filter(isOwn),
    notices,
    async *items() {
      for (const link of files.filter((file) => !isOwn(targetOf(file))))
        yield { place: placeOf(link, root), skipped: "It is a link that leads outside the folder." };
      for (const path of targets.filter(isOwn)) yield* itemsIn(path);
      if ([...blames.values()].some(({ incomplete }) => incomplete)) {
        const message =
          "Some of git's history is missing here, so not every line could be dated. In a shallow clone, run: git fetch --unshallow";
        notices.push({ code: "short-history", message });
      }
    },
    mirrors,
    workingCopy: { root, dateOrder, beside, disprovedAt },
  };
}

/** A Markdown file, or a folder of them. It takes any folder with Markdown in it, so it is asked last. */
export const readMarkdown: FormatReader = ({ kind, path }, options) => {
  if (kind === "folder") {
    const selection = selectIn(path);
    return selection && sourceOf(selection, options);
  }
  if (kind !== "text" || !(MARKDOWN.test(path) || MEMORY_FILE.test(path.replaceAll("\\", "/"))))
    return undefined;
  const note = tryNote(path);
  if ("problem" in note) throw invalid(`${path} was not read: ${note.problem}.`);
  return sourceOf(
    { format: "markdown", files: [path], folders: [path], wouldTake: () => false, notices: [] },
    options,
  );
};
