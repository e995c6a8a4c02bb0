import type { Notice } from "../../model/memory.js";
import type { ProjectRecord } from "../../model/project.js";
import { projectOf } from "../../model/root.js";
import { fromScopeKey } from "../../model/scope.js";
import { isSameProject } from "../../project/identify.js";
import type { Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";

/**
 * Lets a folder find its memories again. This store may have met the folder already, and given it another id.
 * If no memory has that id yet, the folder takes the file's.
 */
export function* adoptProject(
  db: Writer,
  project: ProjectRecord,
  idsInFile: ReadonlySet<string>,
  mayRename: boolean,
): Work<Notice[]> {
  const known = yield* db.projects();
  if (known.some(({ id }) => id === project.id)) return [];
  const twin = known.find((here) => !idsInFile.has(here.id) && isSameProject(project, here));
  if (!twin) {
    yield* db.saveProject(project);
    return [];
  }
  const isInUse = (yield* db.scopes()).some((scope) => projectOf(fromScopeKey(scope)) === twin.id);
  if (isInUse || !mayRename) {
    yield* db.saveProject(project);
    const message = `The file's project ${project.id} looks like ${twin.root}, which is ${twin.id} here. Its memories stay apart: reach them with --project ${project.id}.`;
    return [{ code: "project-apart", message }];
  }
  yield* db.deleteProject(twin.id);
  yield* db.saveProject({ ...twin, id: project.id });
  const message = `${twin.root} is now the project ${project.id}, so its memories are found there.`;
  return [{ code: "project-found", message }];
}
