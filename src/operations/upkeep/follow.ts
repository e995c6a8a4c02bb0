import { dirname, isAbsolute, join } from "node:path";
import type { FollowedFile } from "../../model/bookkeeping.js";
import type { Notice } from "../../model/memory.js";
import { MEMORY_FILE } from "../../model/memory-file.js";
import { fromScopeKey, projectOf, type ScopeKey } from "../../model/scope.js";
import { MARKDOWN, OF_ANOTHER_PROJECT } from "../../text/memory-file.js";
import { maskSecrets } from "../../text/screen/secrets.js";
import { memoised } from "../../util/collections.js";
import { shellWord } from "../../util/escaping.js";
import { ProjectFolders } from "../access/folders.js";
import { knownProjects } from "../access/projects.js";
import type { Call } from "../operation.js";
import { ImportRun } from "../transfer/import.js";
import { joinSuccessions, sourceName } from "../transfer/import-admit.js";
import { keyOfFile, noteFiles } from "../transfer/import-branch.js";
import { asHeld, Changes } from "../transfer/import-changes.js";
import { byRef, type MirroredFile, planChanges } from "../transfer/import-plan.js";
import { type DraftedRecord, draftAll } from "../transfer/import-records.js";
import { type ImportResult, type Retirement, Tally } from "../transfer/import-report.js";
import { itemsOfNote, vaultOf } from "../transfer/markdown/note.js";
import { DefaultBranch } from "./default-branch.js";

/** What the upkeep did for the imported memory files. Each list has the first 100. */
export interface Followed extends Pick<ImportResult, "removed" | "moved" | "spared"> {
  /** How many of those files had changed on the default branch. */
  files: number;
  /** How many new or reworded lines were stored as pending. */
  held: number;
  /** The memories whose lines were deleted, each with the command that restores it. */
  retired: (Retirement & { undo: string })[];
}

const isInProject = (origin: string) =>
  origin === sourceName(origin) && !isAbsolute(origin) && (MARKDOWN.test(origin) || MEMORY_FILE.test(origin));

/** The imported files of one scope, against one project's default branch. */
class Follower {
  /** They are left as they are, and looked at again the next time. */
  readonly #passedOver = new Set<string>();

  constructor(
    private readonly call: Call,
    private readonly scope: ScopeKey,
    private readonly branch: DefaultBranch,
    private readonly noted: (origin: string) => FollowedFile,
    private readonly told: { tally: Tally; notices: Notice[] },
  ) {}

  #passOver(origin: string, why: string): undefined {
    const { root, name } = this.branch;
    const message = maskSecrets(`${origin} on ${name} in ${root} was not followed: ${why}.`);
    this.told.notices.push({ code: "file-not-followed", message });
    this.#passedOver.add(origin);
  }

  /** One version of a file, with why it cannot be trusted to be whole, if so. */
  #read(from: string, blob: string | undefined) {
    const note = blob === undefined ? { text: "" } : this.branch.read(blob);
    if ("problem" in note) return { lines: [], refused: [], problem: note.problem };
    const items = [
      ...itemsOfNote({
        from,
        text: note.text,
        folder: this.branch.folderOf(from),
        isInVault: vaultOf(dirname(join(this.branch.root, from))) !== undefined,
        dateOrder: this.noted(from).dateOrder,
        lineTimes: new Map(),
      }),
    ];
    const fault = items.find((item) => "error" in item);
    const problem = fault && `${fault.place} cannot be read. ${fault.error.replace(/\.$/, "")}`;
    return { ...draftAll(items, this.call), problem };
  }

  #fileOf(origin: string, isChanged: boolean): MirroredFile | undefined {
    const { branch } = this;
    const { commit } = this.noted(origin);
    const blob = branch.blobOf(origin);
    const { lines, refused, problem } = this.#read(origin, blob);
    if (problem) return isChanged ? this.#passOver(origin, problem) : undefined;
    const then = isChanged ? commit && this.#read(origin, branch.blobOf(origin, commit)) : { lines, refused };
    if (refused.length > (then ? then.refused.length : 0)) {
      const message = `These lines in ${branch.root} were refused, and "stilltrue import" says why: ${refused.slice(0, 20).join(", ")}`;
      this.told.notices.push({ code: "lines-refused", message: maskSecrets(message) });
    }
    const before = then ? byRef(then.lines) : undefined;
    // A line may have been merged and deleted again between two runs.
    let since: Set<string> | undefined;
    const refsSince = () =>
      branch
        .versionsOf(origin, commit)
        .flatMap((id) => this.#read(origin, id).lines.map(({ tie }) => tie.ref));
    const had = (ref: string) => {
      if (before?.has(ref) || !isChanged) return before?.has(ref) ?? false;
      since ??= new Set(refsSince());
      return since.has(ref);
    };
    return { origin, lines, isGone: blob === undefined, past: { before, had } };
  }

  /** Whether the branch has something new for a file. */
  #isChanged(origin: string, standingOf: (commit: string) => "unknown" | "ahead" | "behind"): boolean {
    const { branch } = this;
    const { commit } = this.noted(origin);
    if (commit === branch.tip) return false;
    const standing = commit === undefined ? "behind" : standingOf(commit);
    if (standing === "behind") return branch.hasChanged(origin, commit);
    if (standing === "ahead") this.#passedOver.add(origin);
    else
      this.#passOver(
        origin,
        "this clone lacks the commit at which it was last read. Fetch, or import it again",
      );
    return false;
  }

  /** Gives how many files had changed. */
  async follow(origins: readonly string[]): Promise<number> {
    const { branch, call, scope } = this;
    const standingOf = memoised((commit: string) =>
      !branch.has(commit) ? "unknown" : branch.isWithin(commit) ? "ahead" : "behind",
    );
    const changed = new Set(origins.filter((origin) => this.#isChanged(origin, standingOf)));
    const reached = changed.size > 0 ? await this.#applyChanges(origins, changed) : [];
    const read = [...origins, ...reached].filter(
      (origin) => !this.#passedOver.has(origin) && this.noted(origin).commit !== branch.tip,
    );
    const advance = (noted: FollowedFile | undefined, origin: string) =>
      // A person's import meanwhile has the last word.
      noted && noted.commit !== this.noted(origin).commit ? noted : { ...noted, commit: branch.tip };
    if (read.length > 0) await noteFiles(call.storage, scope, read, advance);
    return [...changed].filter((origin) => !this.#passedOver.has(origin)).length;
  }

  /** Applies the changes, and gives the files that lines have moved to. */
  async #applyChanges(origins: readonly string[], changed: ReadonlySet<string>): Promise<string[]> {
    const { branch, call, scope } = this;
    const imported = new Set(origins);
    const files = origins
      .filter((origin) => !this.#passedOver.has(origin) && (changed.has(origin) || branch.blobOf(origin)))
      .flatMap((origin) => this.#fileOf(origin, changed.has(origin)) ?? []);
    const beside = branch
      .memoryFiles()
      .filter((origin) => !imported.has(origin) && !OF_ANOTHER_PROJECT.test(origin))
      .map((origin) => ({
        origin,
        lines: this.#read(origin, branch.blobOf(origin)).lines,
        isGone: false,
        isBeside: true,
      }));
    const plan = await call.storage.read((db) => planChanges(db, scope, [...files, ...beside], false));
    for (const origin of plan.doubted.keys()) {
      const look = branch.blobOf(origin) ? "it looks emptied, cut short or like another file" : "it is gone";
      this.#passOver(origin, `${look}. If that is intended, run there: stilltrue import . --same-source`);
    }

    const options = { dryRun: false, sameSource: false, ignoreOwners: true, tally: this.told.tally };
    const changes = new Changes(call, scope, { ...options, unattended: true });
    await changes.carryOut(plan);
    const held = (line: DraftedRecord) => {
      const edit = changes.edits.get(line);
      return edit?.corrects ? edit : asHeld(line, call.now);
    };
    await new ImportRun(call, options).writeAll(plan.additions.map(held));
    await joinSuccessions(call);
    return [...new Set(plan.moves.map(({ line }) => line.tie.origin))].filter(
      (origin) => !imported.has(origin),
    );
  }
}

/** Follows the imported memory files of each project on this machine. Adds to `report` as it goes, so a failure keeps it. */
export async function followFiles(
  call: Call,
  report: { followed: Followed; notices: Notice[] },
  onProgress: (done: number) => void,
): Promise<void> {
  const { storage } = call;
  const { notices } = report;
  const folders = new ProjectFolders(await knownProjects(storage), call.root);
  const noted = await storage.read((db) => db.note("followedFiles"));
  const tally = new Tally();
  const branchOf = memoised((project: string) => {
    const place = folders.placeOf(project);
    if (!place || "isElsewhere" in place) return undefined;
    const branch = "path" in place ? DefaultBranch.of(place.path) : place.problem;
    if (typeof branch !== "string") return branch;
    const message = `The memory files of the project ${project} were not followed: ${branch}.`;
    notices.push({ code: "files-not-followed", message });
    return undefined;
  });

  const failures: unknown[] = [];
  for (const scope of await storage.read((db) => db.scopes())) {
    const project = projectOf(fromScopeKey(scope));
    if (project === undefined) continue;
    const origins = (await storage.read((db) => db.importOrigins(scope))).filter(isInProject).sort();
    const branch = origins.length > 0 && branchOf(project);
    if (!branch) continue;
    const there = { ...call, scope: fromScopeKey(scope), root: { path: branch.root, project } };
    const notedOf = (origin: string) => noted?.[keyOfFile(scope, origin)] ?? {};
    // One broken repository must not leave the others behind.
    const files = await new Follower(there, scope, branch, notedOf, { tally, notices })
      .follow(origins)
      .catch((error: unknown) => void failures.push(error));
    const { pending, removed, moved, spared, retired } = tally.result([], false);
    report.followed = {
      files: report.followed.files + (files ?? 0),
      held: pending,
      removed,
      moved,
      spared,
      retired: retired.map((one) => ({ ...one, undo: `stilltrue restore ${shellWord(one.id)}` })),
    };
    onProgress(tally.read);
  }
  if (failures.length > 0) throw failures[0];
}
