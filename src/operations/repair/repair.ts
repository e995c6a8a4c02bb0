import * as z from "zod";
import type { Notice } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { projectOf } from "../../model/scope.js";
import { ProjectFolders } from "../access/folders.js";
import { knownProjects } from "../access/projects.js";
import type { Call } from "../operation.js";
import { defineOperation, isBeyondToken } from "../operation.js";
import { isForAgent } from "../review/parties.js";
import { review } from "../review/review.js";
import { inspectorFor, liveWithGrounds, seekGrounds } from "../verify/inspect.js";
import { Adviser } from "./advise.js";
import type { RepairResult } from "./outcome.js";
import { asAgentOf, evidenceAgainst, Repair } from "./outcome.js";

/** Mends what the root's tree can prove. The daily upkeep acts as an agent, and only on what agents wrote. */
async function repairProject(call: Call, { dryRun = false, isUpkeep = false }): Promise<Repair> {
  const repair = new Repair(call, dryRun);
  if (!dryRun) await seekGrounds(call);
  const inspector = await inspectorFor(call);
  const adviser = new Adviser(call, inspector);
  const open: MemoryRecord[] = [];
  for (const stored of await liveWithGrounds(call)) {
    const isAgents = stored.actor === "agent" && !stored.vouched;
    if (!inspector.ownFilesFor(stored.scope) || isBeyondToken(call, stored.scope) || (isUpkeep && !isAgents))
      continue;
    const record = inspector.inspect(stored);
    if (!isForAgent(call, record)) continue;
    const { narrow, suggestion } = await adviser.adviseOn(record);
    const as = isUpkeep
      ? asAgentOf(call, record)
      : { ...call, ...(call.actor === "person" && { decidesOn: record.id }) };
    if (narrow && suggestion)
      await repair.correct({ ...as, mends: record.id }, record, suggestion, evidenceAgainst(record));
    else if (!(await adviser.wasTakenBack(record))) open.push(record);
  }
  if (call.llm && !isUpkeep && open.length > 0)
    await (await import("./consult.js")).consultModel(repair, inspector, open);
  return repair;
}

const MOST_LEFT = 1000;

const NO_ROOT: Notice = {
  code: "no-root",
  message:
    "Nothing was repaired, because the project's files are not available here. Run stilltrue repair in the project's folder.",
};

/** A token has its project repaired in the server's folder for it, and cannot run up the server's bill for a model. */
async function atServer(call: Call): Promise<Call> {
  const roots = new ProjectFolders(await knownProjects(call.storage), call.remote?.serverRoot).roots();
  return { ...call, llm: undefined, root: roots.find(({ project }) => project === projectOf(call.scope)) };
}

export const repair = defineOperation({
  input: z.strictObject({
    dryRun: z.boolean().default(false).describe("Shows what would be corrected, and corrects nothing."),
  }),
  access: "anyone",
  async run({ dryRun }, call): Promise<RepairResult> {
    const here = call.root || !call.remote ? call : await atServer(call);
    const result = here.root
      ? (await repairProject(here, { dryRun })).result
      : { corrected: [], confirmed: [], notices: [{ ...NO_ROOT }] };
    const settled = new Set([
      ...result.corrected.map(({ replaces }) => replaces.id),
      ...result.confirmed.map(({ id }) => id),
    ]);
    const { items } = await review.run({ limit: MOST_LEFT, withWider: false }, here);
    const isDoubt = (reason: string) => reason === "check-failed" || reason === "evidence-changed";
    return {
      ...result,
      left: items.filter(({ memory, reasons }) => !settled.has(memory.id) && reasons.some(isDoubt)),
    };
  },
});

/** Makes the narrow corrections of what agents wrote, in each project's own folder. */
export async function repairEverywhere(call: Call): Promise<Pick<RepairResult, "corrected" | "notices">> {
  const results = [];
  for (const root of new ProjectFolders(await knownProjects(call.storage), call.root).roots())
    results.push((await repairProject({ ...call, root }, { isUpkeep: true })).result);
  return {
    corrected: results.flatMap(({ corrected }) => corrected),
    notices: results.flatMap(({ notices }) => notices),
  };
}
