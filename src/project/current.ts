import { realpathSync, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { findRepository, type Repository } from "../git/repository.js";
import { StilltrueError } from "../model/errors.js";
import type { Storage } from "../storage/storage.js";
import { codeOf } from "../util/errors.js";
import { identifyProject } from "./identify.js";
import { knownProjects, noteProject } from "./known.js";

export interface Workspace {
  /** The top of the working tree, or outside git the folder itself. */
  root: string;
  repository: Repository | undefined;
}

export function workspaceOf(folder: string): Workspace {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new StilltrueError("invalid", `${folder} is not a folder. Name the project's folder.`);
  }
  const real = realpathSync(folder);
  const repository = findRepository(real);
  return { root: repository?.tree ?? real, repository };
}

/** The id of a workspace's project. The store learns its marks, so that it is known again after a move. */
export async function projectIdOf({ root, repository }: Workspace, storage: Storage): Promise<string> {
  const known = await knownProjects(storage);
  const project = identifyProject(root, repository, known);
  if (known.some((stored) => isDeepStrictEqual(stored, project))) return project.id;
  try {
    await noteProject(storage, project);
  } catch (error) {
    // A read must work on a store that is locked or full. The next call finds the same id, and tries again.
    if (codeOf(error) === undefined) throw error;
  }
  return project.id;
}
