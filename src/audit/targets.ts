import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { treeAt } from "../checks/working-tree.js";
import { StilltrueError } from "../model/errors.js";
import { autoMemoryOf, isAutoMemory, memoryFilesIn, notesIn } from "../notes/discover.js";
import { type Workspace, workspaceOf } from "../project/current.js";
import { isInside, kindOnDisk, relativeTo } from "../util/paths.js";

export interface Target {
  /** Absolute. */
  path: string;
  /** The person named it, or it is theirs, so it may lie outside the root. */
  chosen: boolean;
}

/** Notes that lie in no repository, such as an agent's own, are about the project that the person is in. */
function workspaceFor(path: string, here: Workspace): Workspace {
  const isFile = kindOnDisk(path) === "file";
  const own = workspaceOf(isFile ? dirname(path) : path);
  if (own.repository) return own;
  const isLooseNote = here.repository && (isFile || isAutoMemory(path));
  return isLooseNote || (isInside(here.root, path) && isFile) ? here : own;
}

function targetsAt(path: string, { root, repository }: Workspace): Target[] {
  const chosen = (file: string) => ({ path: file, chosen: true });
  if (kindOnDisk(path) === "file") return [chosen(path)];
  if (isAutoMemory(path)) return notesIn(path).map(chosen);
  const found = memoryFilesIn(root, treeAt(root).list(), relativeTo(root, path));
  return [
    ...found.map((file) => ({ path: join(root, file), chosen: false })),
    ...(path === root ? autoMemoryOf(repository?.mainTree ?? root).map(chosen) : []),
  ];
}

const NOTES = /\.(?:md|mdc|markdown|txt)$|rules$/i;

/** Whether a path may be another tool's store. It is cheap, since the readers that can tell are slow to load. */
export function mayBeStore(path: string): boolean {
  const kind = kindOnDisk(path);
  if (kind !== "folder") return kind === "file" && !NOTES.test(path);
  return !kindOnDisk(join(path, ".git")) && findTargets([path], path).targets.length === 0;
}

/** The project to check against, and the files that the paths name or hold. No path means the whole project. */
export function findTargets(
  paths: readonly string[],
  cwd: string,
): { workspace: Workspace; targets: Target[] } {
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
  return { workspace, targets: places.flatMap((path) => targetsAt(path, workspace)) };
}
