import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isCodeFile } from "../../checks/source.js";
import { isPartial, treeAt } from "../../checks/working-tree.js";
import { StilltrueError } from "../../model/errors.js";
import { type Workspace, workspaceOf } from "../../operations/access/projects.js";
import { isInside, kindOnDisk, relativeTo, sizeOf } from "../../util/files.js";
import { autoMemoryOf, isAutoMemory, memoryFilesIn, notesIn, sideFilesIn } from "../memory-files.js";

export interface Target {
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

export const NOTES = /\.(?:md|mdc|markdown|txt)$|rules$/i;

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
