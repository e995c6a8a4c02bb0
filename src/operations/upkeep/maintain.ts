import { existsSync } from "node:fs";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import { counted } from "../../text/display/values.js";
import { maskSecrets } from "../../text/screen/secrets.js";
import { DAY } from "../../util/time.js";
import { backup } from "../backup/create.js";
import { scrubBackups } from "../backup/scrub.js";
import { finishErasing } from "../erase/removal.js";
import * as field from "../input/fields.js";
import { parseInput } from "../input/parse.js";
import { type Call, defineOperation, type Operation } from "../operation.js";
import { embed } from "../read/vectors.js";
import { type DigestResult, digest } from "../review/digest.js";
import { judgeWaiting } from "../write/relink.js";
import { type OtherRun, UpkeepLock } from "./claim.js";
import type { Followed } from "./follow.js";
import { prune } from "./prune.js";
import { STEP_NAMES, type StepName } from "./step-names.js";
import type { CheckCounts } from "./verify-everywhere.js";

export interface MaintainStep {
  /** Later releases may add steps. A failed step `record` means that the store could not record the run. */
  name: StepName | (string & {});
  status: "done" | "skipped" | "failed";
  /** What it did, in counts and paths. It never has the text of a memory. */
  summary: string;
  /** Why it failed, if it did. */
  error?: { code: string; message: string };
  milliseconds: number;
}

type Ending = Pick<MaintainStep, "status" | "summary">;

const done = (summary: string): Ending => ({ status: "done", summary });
const skipped = (summary: string): Ending => ({ status: "skipped", summary });

function explained(error: unknown): StilltrueError {
  if (error instanceof StilltrueError) return error;
  return new StilltrueError("failed", maskSecrets(error instanceof Error ? error.message : String(error)));
}

/** Never rejects. */
async function runStep(name: MaintainStep["name"], work: () => Promise<Ending>): Promise<MaintainStep> {
  const start = performance.now();
  const ending = await work().catch((thrown: unknown) => {
    const error = explained(thrown).toJSON();
    return { status: "failed", summary: error.message, error } as const;
  });
  return { name, ...ending, milliseconds: Math.round(performance.now() - start) };
}

/** What the steps have found so far. */
interface Report {
  /** When the run began. */
  at: string;
  steps: MaintainStep[];
  /** What the step `verify` found. */
  checks: CheckCounts;
  /** What the step `follow` did. */
  followed: Followed;
  /** What changed since the last upkeep, and at least in the last 24 hours. Null if its step was skipped or failed. */
  digest: DigestResult | null;
  notices: Notice[];
}

interface Upkeep {
  /** On all scopes. */
  call: Call;
  report: Report;
  backupFolder?: string | undefined;
  keep?: number | undefined;
  purge: boolean;
  skip: readonly StepName[];
  onProgress(done: number, total?: number): void;
}

/** With no root, so that nothing is judged against the folder in which the job happened to start. */
function run<Input extends z.ZodObject, Result>(
  operation: Operation<Input, Result>,
  input: z.input<Input>,
  call: Call,
) {
  return operation.run(parseInput(operation.input, input), { ...call, root: undefined });
}

/** Gives what it did. A missing folder, as on an unplugged drive, gives a notice and fails nothing. */
async function scrubCopies({ call, report }: Upkeep, awaitsBackup: boolean): Promise<string[]> {
  if ((await call.storage.read((db) => db.erasureKeys())).length === 0) return [];
  const { backups, notices } = await run(scrubBackups, {}, call);
  const isNew = ({ message }: Notice) => !report.notices.some((told) => told.message === message);
  report.notices.push(...notices.filter(isNew));
  const having = (wanted: string) => backups.filter(({ status }) => status === wanted);
  const stuck = [...having("unreadable"), ...(awaitsBackup ? [] : having("beyond-scrubbing"))];
  const { length } = stuck.filter(({ path }) => existsSync(path));
  if (length > 0)
    throw new StilltrueError("storage", `${length} of the backups may still contain erased text.`);
  return ["scrubbed", "deleted"].flatMap((status) =>
    having(status).length > 0 ? [`${having(status).length} of the backups ${status}`] : [],
  );
}

async function erasures(upkeep: Upkeep): Promise<Ending> {
  const { storage } = upkeep.call;
  const { length } = await storage.read((db) => db.unscrubbedErasures());
  const obstacle = await finishErasing(storage);
  const copies = await scrubCopies(upkeep, !upkeep.skip.includes("backup"));
  if (obstacle) throw obstacle;
  const deeds = [...(length > 0 ? [`${length} finished`] : []), ...copies];
  return deeds.length > 0 ? done(deeds.join(", ")) : skipped("none is unfinished");
}

async function follow({ call, report, onProgress }: Upkeep): Promise<Ending> {
  await (await import("./follow.js")).followFiles(call, report, onProgress);
  const { files, held, moved, removed, spared } = report.followed;
  if (files === 0) return done("no imported file has changed");
  const kept = spared.length > 0 ? `, ${spared.length} kept for review` : "";
  return done(
    `${counted(files, "file")} changed: ${held} pending, ${moved.length} moved, ${removed} retired${kept}`,
  );
}

async function repair({ call, report }: Upkeep): Promise<Ending> {
  const { repairEverywhere } = await import("../repair/repair.js");
  const { corrected, notices } = await repairEverywhere(call);
  report.notices.push(...notices);
  return done(`${corrected.length} corrected`);
}

async function verify({ call, report, onProgress }: Upkeep): Promise<Ending> {
  await (await import("./verify-everywhere.js")).verifyEverywhere(call, report, onProgress);
  const { holds, fails, unknown, skipped } = report.checks;
  return done(
    `${holds} holding, ${fails} failing, ${unknown} unknown${skipped ? `, ${skipped} skipped` : ""}`,
  );
}

async function backUp(upkeep: Upkeep): Promise<Ending> {
  const { call, report, backupFolder: folder, keep } = upkeep;
  if (folder === undefined && call.storage.location === ":memory:") return skipped("the store has no file");
  const { path, notices } = await run(backup, { folder, keep }, call);
  report.notices.push(...notices);
  const lacking = notices.find(({ code }) => code === "erasures-not-saved");
  if (lacking) throw new StilltrueError("storage", lacking.message);
  // These copies have waited for a good backup.
  const others = report.notices.filter(({ code }) => code !== "beyond-scrubbing");
  if (others.length < report.notices.length) {
    report.notices = others;
    await scrubCopies(upkeep, false);
  }
  return done(path);
}

async function pruneAll({ call, report, purge }: Upkeep): Promise<Ending> {
  const isBackedUp = report.steps.some(({ name, status }) => name === "backup" && status === "done");
  const message = "Nothing was purged, since this run made no backup.";
  if (purge && !isBackedUp) report.notices.push({ code: "purge-left-out", message });
  const { archived, deleted } = await run(prune, { purge: purge && isBackedUp }, call);
  return done(`${archived.length} archived, ${deleted.length} deleted`);
}

async function embedAll({ call, onProgress }: Upkeep): Promise<Ending> {
  if (call.embeddings.isOff) return skipped("the embedder is off");
  const input = { onProgress: (progress: { done: number }) => onProgress(progress.done) };
  const { embedded, wordsOnly, notices } = await run(embed, input, call);
  if (notices[0]) throw new StilltrueError("no-model", notices[0].message);
  await judgeWaiting(call);
  return done(`${embedded} embedded${wordsOnly > 0 ? `, ${wordsOnly} by their words only` : ""}`);
}

async function sumUp({ call, report }: Upkeep): Promise<Ending> {
  const last = await call.storage.read((db) => db.note("lastUpkeep"));
  const since = new Date(Math.min(last?.at ?? call.now, call.now - DAY));
  report.digest = await run(digest, { since }, call);
  const { added, held, replaced, review } = report.digest;
  return done(
    `${added.total} new, ${held.total} pending, ${replaced.total} superseded, ${review.byParty.person} to review`,
  );
}

const STEPS: Record<StepName, (upkeep: Upkeep) => Promise<Ending>> = {
  erasures,
  follow,
  repair,
  verify,
  backup: backUp,
  prune: pruneAll,
  embed: embedAll,
  digest: sumUp,
};

export interface MaintainProgress {
  step: StepName;
  /** How many memories this step has finished. It is 0 when the step begins. */
  done: number;
  total?: number | undefined;
}

export interface MaintainResult extends Report {
  /** `failed` if any step did. With `already-running` and `already-done`, another run does the work. */
  outcome: "done" | "failed" | OtherRun;
}

const failedIn = ({ steps }: Report) =>
  steps.flatMap(({ name, status }) => (status === "failed" ? [name] : []));

export const maintain = defineOperation({
  input: z.strictObject({
    backupFolder: field
      .text(4096)
      .optional()
      .describe('Where the backup goes. By default "backups", beside the store.'),
    keep: z.int().min(1).optional().describe("For how many days to keep backups, as for backup."),
    purge: z
      .boolean()
      .default(false)
      .describe("Also purges, as prune does, but only if this run's backup succeeded."),
    skip: z.array(z.enum(STEP_NAMES)).default([]).describe("The steps to leave out."),
    unlessDoneSince: z
      .date()
      .optional()
      .describe(
        "Does nothing if another upkeep has succeeded since this time. By default the start of this call.",
      ),
    onProgress: field.callback<(progress: MaintainProgress) => void>().optional(),
  }),
  access: "person",
  async run({ skip, unlessDoneSince = new Date(), onProgress, ...options }, own): Promise<MaintainResult> {
    // Nobody watches the upkeep, so it sends nothing to a language model.
    const call = { ...own, scope: "all" as const, llm: undefined };
    const checks = { holds: 0, fails: 0, unknown: 0, skipped: 0 };
    const followed = { files: 0, held: 0, removed: 0, retired: [], moved: [], spared: [] };
    const report: Report = { at: toIso(call.now), steps: [], checks, followed, digest: null, notices: [] };
    const claim = new UpkeepLock(call.storage);
    // A store that cannot be written to needs its backup more than ever.
    const other = await claim.take(unlessDoneSince.getTime()).catch((error: unknown) => {
      const message = `This run could not take the upkeep's lock, so another may run at the same time. ${explained(error).message}`;
      report.notices.push({ code: "unclaimed", message });
    });
    if (other) return { outcome: other, ...report };

    for (const step of STEP_NAMES) {
      const tell = (done: number, total?: number) => {
        void claim.renew();
        onProgress?.({ step, done, total });
      };
      const ending = await runStep(step, async () => {
        await claim.renew();
        if (claim.isLost) return skipped("another run has taken over");
        if (skip.includes(step)) return skipped("as asked");
        tell(0);
        return STEPS[step]({ ...options, skip, call, report, onProgress: tell });
      });
      report.steps.push(ending);
    }

    const upkeep = claim.isLost ? undefined : { at: call.now, failed: failedIn(report) };
    const record = await runStep("record", () => claim.release(upkeep).then(() => done("")));
    if (record.status === "failed") report.steps.push(record);
    return { outcome: failedIn(report).length > 0 ? "failed" : "done", ...report };
  },
});
