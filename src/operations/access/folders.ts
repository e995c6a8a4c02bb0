import { accessSync, constants, realpathSync } from "node:fs";
import type { KnownProject } from "../../model/bookkeeping.js";
import type { Root } from "../../model/scope.js";
import { codeOf } from "../../util/errors.js";
import { findRepository } from "../../util/git.js";
import { identifyProject } from "./projects.js";

/** Where a project's files are, or why they cannot be judged. */
type Place = { path: string } | { problem: string };

function lookAt(path: string): Place {
  try {
    accessSync(path, constants.R_OK);
    return { path: realpathSync.native(path) };
  } catch (error) {
    const isGone = codeOf(error) === "ENOENT";
    return { problem: `${path} ${isGone ? "is gone" : "cannot be read"}` };
  }
}

export class ProjectFolders {
  readonly #byId: Map<string, KnownProject>;
  readonly #byRemote: Map<string | null, KnownProject>;

  constructor(
    projects: readonly KnownProject[],
    private readonly own: Root | undefined,
  ) {
    this.#byId = new Map(projects.map((project) => [project.id, project]));
    this.#byRemote = new Map(
      projects.flatMap((project) => (project.remote ? [[project.remote, project]] : [])),
    );
  }

  /** Asked of this project alone, so that the cost does not grow with the number of others. */
  #isStillAt(path: string, project: KnownProject): boolean {
    const around = findRepository(path);
    const repository = around?.tree === path ? around : undefined;
    if (!repository) return (project.gitFolder ?? project.remote ?? project.firstCommit) === null;
    const { id, remote } = identifyProject(path, repository, [project]);
    return id === project.id && (this.#byRemote.get(remote) ?? project).id === id;
  }

  /** Undefined for a project that was only ever named, and never met in a folder. */
  placeOf(id: string): Place | { isElsewhere: true } | undefined {
    if (this.own?.project === id) return lookAt(this.own.path);
    const project = this.#byId.get(id);
    if (!project) return undefined;
    if (project.isElsewhere) return { isElsewhere: true };
    const place = lookAt(project.root);
    if ("problem" in place || this.#isStillAt(place.path, project)) return place;
    return { problem: `${project.root} no longer contains its repository` };
  }

  /** The projects whose folders are at hand. */
  roots(): Root[] {
    const ids = new Set([
      ...this.#byId.keys(),
      ...(this.own?.project === undefined ? [] : [this.own.project]),
    ]);
    return [...ids].flatMap((project) => {
      const place = this.placeOf(project);
      return place && "path" in place ? [{ path: place.path, project }] : [];
    });
  }

  /** Every folder in which a person can have allowed a check. */
  all(): string[] {
    const own = this.own && lookAt(this.own.path);
    const recorded = [...this.#byId.values()].flatMap(({ root, isElsewhere }) => (isElsewhere ? [] : [root]));
    return own && "path" in own ? [own.path, ...recorded] : recorded;
  }
}
