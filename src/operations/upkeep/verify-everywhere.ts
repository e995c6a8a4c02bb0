import { allowanceFor, readKey } from "../../checks/allowance.js";
import type { AttachedCheck, Finding } from "../../model/attached-checks.js";
import { isFileCheck, runsInFolder } from "../../model/check.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import type { MemoryRecord, NewRecord } from "../../model/record.js";
import { fromScopeKey, projectOf } from "../../model/scope.js";
import { groupBy } from "../../util/collections.js";
import { ProjectFolders } from "../access/folders.js";
import { knownProjects } from "../access/projects.js";
import type { Call } from "../operation.js";
import { liveWithGrounds, seekGrounds } from "../verify/inspect.js";
import { Inspector } from "../verify/inspector.js";
import { CHECK_TIMEOUT, verifyRecords } from "../verify/verify.js";

/** Reads no folder. A request is the same from anywhere, so it runs in whichever folder it was allowed. */
class RootlessInspector extends Inspector {
  readonly #key: Buffer | undefined;

  constructor(
    call: Call,
    private readonly folders: readonly string[],
  ) {
    super({ ...call, root: undefined });
    this.#key = readKey(call.allowanceKeyPath());
  }

  override findingOf(one: AttachedCheck, record: NewRecord): Finding {
    const { check, allowances } = one;
    const key = this.#key;
    const finding = super.findingOf(one, record);
    if (finding.allowed || isFileCheck(check) || runsInFolder(check) || !Array.isArray(allowances) || !key)
      return finding;
    return { allowed: this.folders.some((folder) => allowances.includes(allowanceFor(check, folder, key))) };
  }
}

/** How many memories have each result. */
export interface CheckCounts {
  holds: number;
  fails: number;
  unknown: number;
  /** Not checked, because their project's folder is gone or on another machine. They are not flagged. */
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
  const folders = new ProjectFolders(await knownProjects(call.storage), call.root);
  for (const root of folders.roots()) await seekGrounds({ ...call, root });
  const records = await liveWithGrounds(call);
  const everyFolder = folders.all();
  const failures: unknown[] = [];
  let done = 0;
  let elsewhere = 0;

  async function verifyProject(project: string | undefined, group: MemoryRecord[]): Promise<void> {
    const place = project === undefined ? undefined : folders.placeOf(project);
    if (place && !("path" in place)) {
      checks.skipped += group.length;
      if ("isElsewhere" in place) elsewhere++;
      else {
        const message = `The project ${project} was not checked: ${place.problem}. If it has moved, run stilltrue verify there.`;
        notices.push({ code: "project-skipped", message });
      }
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
