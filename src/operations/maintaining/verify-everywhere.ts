import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { projectOf } from "../../model/root.js";
import { fromScopeKey } from "../../model/scope.js";
import { knownProjects } from "../../project/known.js";
import { groupBy } from "../../util/maps.js";
import { liveWithChecks } from "../checking/inspect.js";
import { Inspector } from "../checking/inspector.js";
import type { Call } from "../operation.js";
import { CHECK_TIMEOUT, verifyRecords } from "../verify.js";
import { ProjectFolders } from "./project-folders.js";
import { RootlessInspector } from "./rootless-inspector.js";

/** How many memories have each result. */
export interface CheckCounts {
  holds: number;
  fails: number;
  unknown: number;
  /** Their project's folder is not at hand. */
  skipped: number;
}

interface Tally {
  checks: CheckCounts;
  notices: Notice[];
}

/** Judges each memory once, in its own project's folder. Adds to `tally` as it goes, so a failure keeps the counts. */
export async function verifyEverywhere(
  call: Call,
  { checks, notices }: Tally,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  const records = await liveWithChecks(call);
  const folders = new ProjectFolders(await knownProjects(call.storage), call.root);
  const everyFolder = folders.all();
  const failures: unknown[] = [];
  let done = 0;
  let elsewhere = 0;

  async function verifyProject(project: string | undefined, group: MemoryRecord[]): Promise<void> {
    const place = project === undefined ? undefined : folders.placeOf(project);
    if (place && "isElsewhere" in place) {
      checks.skipped += group.length;
      elsewhere++;
      return;
    }
    if (place && "problem" in place) {
      checks.skipped += group.length;
      const message = `The project ${project} was not checked: ${place.problem}. If it has moved, run stilltrue verify there.`;
      notices.push({ code: "project-skipped", message });
      return;
    }
    const there = { ...call, root: place && { path: place.path, project } };
    const found = await verifyRecords(there, group, {
      timeout: CHECK_TIMEOUT,
      look: () => (place ? new Inspector(there) : new RootlessInspector(there, everyFolder)),
      onProgress: (progress) => onProgress(done + progress.done, records.length),
    });
    for (const result of ["holds", "fails", "unknown"] as const) checks[result] += found[result];
  }

  for (const [project, group] of groupBy(records, ({ scope }) => projectOf(fromScopeKey(scope)))) {
    await verifyProject(project, group).catch((error: unknown) => {
      // One broken folder must not leave the others unchecked. A failure of the store would only come again.
      if (error instanceof StilltrueError) throw error;
      failures.push(error);
    });
    done += group.length;
  }
  if (elsewhere > 0) {
    const message = `This machine knows no folder for ${elsewhere} of the projects, so they were not checked. Run stilltrue verify in each.`;
    notices.push({ code: "projects-elsewhere", message });
  }
  if (failures.length > 0) throw failures[0];
}
