import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Repository } from "../git/repository.js";
import type { KnownProject, ProjectMarks, ProjectRecord } from "../model/project.js";
import { firstCommitOf, quickMarksOf } from "./marks.js";

type Mark = string | null;

const agree = (a: Mark, b: Mark) => a !== null && a === b;
const differ = (a: Mark, b: Mark) => a !== null && b !== null && a !== b;

/** Surest first. A shared first commit alone proves little: every copy of a template has it. */
const SIGNS: ((known: Omit<KnownProject, "id">, here: ProjectMarks) => boolean)[] = [
  (known, here) => agree(known.remote, here.remote),
  (known, here) =>
    known.root === here.root &&
    (known.firstCommit === null || known.firstCommit === here.firstCommit) &&
    !differ(known.remote, here.remote),
  (known, here) =>
    agree(known.firstCommit, here.firstCommit) &&
    !differ(known.remote, here.remote) &&
    !known.isElsewhere &&
    !existsSync(known.root),
];

export function isSameProject(known: ProjectMarks, here: ProjectMarks): boolean {
  return agree(known.gitFolder, here.gitFolder) || SIGNS.some((sign) => sign(known, here));
}

/** Processes that meet a project at the same moment, and clones of one remote, arrive at the same id. */
function newId(marks: ProjectMarks, known: readonly ProjectRecord[]): string {
  const origin = marks.remote ?? marks.root;
  for (let attempt = 0; ; attempt++) {
    const id = `${basename(origin) || "root"}-${hash("sha256", `${origin}\n${attempt}`).slice(0, 8)}`;
    if (!known.some((project) => project.id === id)) return id;
  }
}

/** Which project a folder belongs to, with the marks to keep for it from now on. */
export function identifyProject(
  folder: string,
  repository: Repository | undefined,
  known: readonly KnownProject[],
): ProjectRecord {
  const quick = repository ? quickMarksOf(repository) : { root: folder, gitFolder: null, remote: null };
  const same = known.find(({ gitFolder }) => agree(gitFolder, quick.gitFolder));
  const firstCommit = same?.firstCommit ?? (repository ? firstCommitOf(repository) : null);
  const here = { ...quick, firstCommit };
  const match = same ?? SIGNS.flatMap((sign) => known.filter((project) => sign(project, here)))[0];
  if (!match) return { id: newId(here, known), ...here };
  const isSecondClone = !same && !match.isElsewhere && match.root !== here.root && existsSync(match.root);
  return isSecondClone ? match : { id: match.id, ...here, remote: here.remote ?? match.remote };
}
