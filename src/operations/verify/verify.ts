import { join } from "node:path";
import * as z from "zod";
import { runCheck } from "../../checks/active.js";
import { allowanceFor, ensureKey } from "../../checks/allowance.js";
import { isLive } from "../../model/ageing.js";
import {
  type AttachedCheck,
  confirmsFact,
  type Finding,
  type Findings,
  hasGrounds,
  identityOf,
  isBorneOut,
  needsAllowing,
  overallResult,
  storedFailures,
  withFindings,
  withVerdictsKept,
} from "../../model/attached-checks.js";
import { type ActiveCheck, isFileCheck, runsInFolder, type Verdict } from "../../model/check.js";
import type { AttachedCitation } from "../../model/citation.js";
import { changesIn, identityOfCitation, withChangesKept } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { mayJudge } from "../../model/scope.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { attempt } from "../../util/errors.js";
import { sizeOf } from "../../util/files.js";
import { findRepository } from "../../util/git.js";
import { giveWay } from "../../util/turns.js";
import * as field from "../input/fields.js";
import { find, findLive, present } from "../lookup.js";
import { type Call, defineOperation } from "../operation.js";
import { withoutRedactedLines } from "../redacted.js";
import { type Changed, type Transaction, transact, transactOnOne } from "../transaction.js";
import { inspectorFor, liveWithGrounds, seekGrounds } from "./inspect.js";
import { Inspector } from "./inspector.js";

interface Examined {
  /** As it stood before its checks ran. */
  record: MemoryRecord;
  findings: Findings;
}

interface VerifiedMemory {
  memory: Memory;
  /** `fails` if any check fails, and `holds` if all hold. With only citations, `holds` while those are unchanged. */
  result: Verdict["result"];
  /** It counts as confirmed now, because the checks that a person gave, approved or allowed all hold. */
  confirmed: boolean;
}

/** Without those of checks that a person withdrew while they ran. */
function stillValid(findings: Findings, { checks }: MemoryRecord): Findings {
  const withdrawn = checks.flatMap(({ check, allowances }) => (allowances ? [] : [identityOf(check)]));
  return new Map(
    [...findings].filter(([identity, { allowed }]) => !(allowed && withdrawn.includes(identity))),
  );
}

/** Stores what `verify` found. Gives nothing for a memory that was retired or reworded meanwhile. */
function* recordVerdicts(tx: Transaction, { record, findings }: Examined): Work<VerifiedMemory | undefined> {
  const { db, call } = tx;
  const stored = yield* db.get(record.id);
  if (!stored || !isLive(stored, call.now) || stored.fact !== record.fact || !hasGrounds(stored))
    return undefined;

  const seen = withFindings(stored, stillValid(findings, stored));
  const checks = withVerdictsKept(seen.checks);
  const { citations } = yield* withoutRedactedLines(db, {
    ...seen,
    citations: withChangesKept(seen.citations),
  });
  const grounds = { checks, citations };
  const failures = storedFailures(checks);
  const confirmed = confirmsFact(checks);
  let after = { ...stored, ...grounds };
  if (confirmed) {
    const confirmedAt = Math.max(stored.confirmedAt, call.now);
    after = yield* tx.change(
      stored,
      { ...grounds, confirmedAt, recheck: null },
      "confirmed",
      "its checks hold",
    );
  } else if (failures !== storedFailures(stored.checks)) {
    yield* tx.change(stored, grounds, failures ? "check-failed" : "check-cleared", failures || null);
  } else if (changesIn(citations).length > 0 && changesIn(stored.citations).length === 0) {
    yield* tx.change(stored, grounds, "evidence-changed");
  } else {
    yield* db.saveGrounds(after);
  }
  const result = checks.length > 0 ? overallResult(checks) : isBorneOut(seen) ? "holds" : "unknown";
  return { memory: yield* present(db, call, after), result, confirmed };
}

/** Small enough that other writers get their turn. */
const BATCH_SIZE = 200;

export const CHECK_TIMEOUT = 10_000;

export interface VerifyProgress {
  /** How many memories are done. */
  done: number;
  total: number;
  /** The memory that has just been checked. */
  id: string;
}

export interface VerifyResult {
  /** One for each live memory that has checks or citations, oldest first. */
  results: VerifiedMemory[];
  /** How many memories have each result. */
  holds: number;
  fails: number;
  unknown: number;
  /** How many have the warning `evidence-changed`. That is a doubt, and does not count as failing. */
  doubted: number;
}

const hasActiveChecks = ({ checks }: MemoryRecord) => checks.some(({ check }) => !isFileCheck(check));

async function runActive(check: ActiveCheck, folder: string | undefined, timeout: number): Promise<Finding> {
  return { allowed: true, verdict: await runCheck(check, folder, timeout) };
}

async function runAll(
  call: Call,
  inspector: Inspector,
  record: MemoryRecord,
  timeout: number,
): Promise<Findings> {
  const findings = new Map(inspector.findingsOf(record));
  for (const { check } of record.checks) {
    const identity = identityOf(check);
    if (call.remote || isFileCheck(check) || !findings.get(identity)?.allowed) continue;
    // Earlier checks took their time, in which a person may have withdrawn this one.
    const latest = await call.storage.read((db) => db.get(record.id));
    const stands = latest && isLive(latest, call.now) && inspector.findingsOf(latest).get(identity)?.allowed;
    findings.set(identity, stands ? await runActive(check, inspector.folderFor(record.scope), timeout) : {});
  }
  return findings;
}

interface Run {
  timeout: number;
  onProgress?: ((progress: VerifyProgress) => void) | undefined;
  /** Takes a fresh look at the files. */
  look(): Inspector;
}

/** Runs the checks of these memories, and stores the verdicts. */
export async function verifyRecords(
  call: Call,
  records: readonly MemoryRecord[],
  { timeout, onProgress, look }: Run,
): Promise<VerifyResult> {
  let inspector = look();
  const results: VerifiedMemory[] = [];
  const waiting: Examined[] = [];
  for (const [at, record] of records.entries()) {
    waiting.push({ record, findings: await runAll(call, inspector, record, timeout) });
    await giveWay();
    onProgress?.({ done: at + 1, total: records.length, id: record.id });
    // What was slow to learn is stored at once, so that an interrupted run keeps it.
    if (hasActiveChecks(record) || waiting.length === BATCH_SIZE || at === records.length - 1) {
      // Time has passed, and a command may have changed the files.
      inspector = look();
      const batch = waiting.splice(0);
      const stored = await transact(call, (tx) => mapInOrder(batch, (one) => recordVerdicts(tx, one)));
      results.push(...stored.filter((one) => one !== undefined));
    }
  }
  const doubted = results.filter(({ memory }) =>
    memory.warnings.some(({ code }) => code === "evidence-changed"),
  ).length;
  const count = (wanted: string) => results.filter(({ result }) => result === wanted).length;
  return { results, holds: count("holds"), fails: count("fails"), unknown: count("unknown"), doubted };
}

/** In bytes of git's index: some hundreds of files, which the first check may have to list and search. */
const LARGE_INDEX = 30_000;

function hasManyFiles(root: string): boolean {
  const repository = attempt(() => findRepository(root));
  return repository !== undefined && sizeOf(join(repository.ownFolder, "index")) > LARGE_INDEX;
}

export const verify = defineOperation({
  input: z.strictObject({
    id: field.id.optional().describe("The one memory to check. By default all live ones."),
    timeout: z
      .number()
      .min(1)
      .max(3_600_000)
      .default(CHECK_TIMEOUT)
      .describe("How long each command or http check may take, in milliseconds."),
    onProgress: field
      .callback<(progress: VerifyProgress) => void>()
      .optional()
      .describe("Called after each memory."),
  }),
  access: "anyone",
  blocks: ({ root }, { id }) => id === undefined && root !== undefined && hasManyFiles(root.path),
  async run({ id, timeout, onProgress }, call): Promise<VerifyResult> {
    await seekGrounds(call);
    const chosen =
      id === undefined
        ? await liveWithGrounds(call)
        : [await call.storage.read((db) => findLive(db, call, id))];
    const records = chosen.filter(hasGrounds);
    return verifyRecords(call, records, { timeout, onProgress, look: () => new Inspector(call) });
  },
});

/** Worktrees come and go, so the oldest allowances give way. */
const MOST_ROOTS = 20;

export type AllowResult = Changed<"allowed" | "revoked">;

/** The new allowance of each check, by its identity. */
async function grant(call: Call, { id, checks, scope }: MemoryRecord): Promise<Map<string, string>> {
  const active = checks.flatMap(({ check }) => (isFileCheck(check) ? [] : [check]));
  const folder = (await inspectorFor(call)).folderFor(scope);
  const isElsewhere = call.root !== undefined && !mayJudge(call.root, scope);
  if (isElsewhere || (folder === undefined && active.some(runsInFolder))) {
    throw new StilltrueError(
      "invalid",
      `The checks of ${id} run in their project's folder, which is not available here. Allow them from that folder, or give it as root.`,
    );
  }
  const key = ensureKey(call.allowanceKeyPath());
  return new Map(active.map((check) => [identityOf(check), allowanceFor(check, folder, key)]));
}

function withAllowance({ fromToken, ...one }: AttachedCheck, granted: Map<string, string>): AttachedCheck {
  if (fromToken) return { ...one, admitted: true };
  const allowance = granted.get(identityOf(one.check));
  if (allowance === undefined) return one;
  return { ...one, allowances: [...new Set([...(one.allowances ?? []), allowance])].slice(-MOST_ROOTS) };
}

/** Its last verdict goes too, since nothing could clear a failure any more. */
function withoutAllowance(one: AttachedCheck): AttachedCheck {
  const { check, derived, vouched } = one;
  if (one.admitted) return { check, derived, vouched, fromToken: true };
  return isFileCheck(check) ? one : { check, derived, vouched };
}

/** A token's citations as they are stored once allowed, by their identities. Throws for one that the files do not have. */
async function admit(
  call: Call,
  { id, citations, scope }: MemoryRecord,
): Promise<Map<string, AttachedCitation>> {
  const waiting = citations?.filter(({ fromToken }) => fromToken) ?? [];
  if (waiting.length === 0) return new Map();
  const inspector = await inspectorFor(call);
  const files = inspector.ownFilesFor(scope);
  if (!files)
    throw new StilltrueError(
      "invalid",
      `The citations of ${id} can be allowed only in their project's folder.`,
    );
  const attached = inspector.attach(waiting, files);
  return new Map(
    waiting.map((one, at) => [identityOfCitation(one), { ...(attached[at] ?? one), admitted: true }]),
  );
}

function waitingAgain(one: AttachedCitation): AttachedCitation {
  return one.admitted ? { path: one.path, text: one.text, derived: false, fromToken: true } : one;
}

export const allow = defineOperation({
  input: z.strictObject({
    id: field.id,
    revoke: z.boolean().default(false).describe("Takes the permission back."),
  }),
  access: "person",
  async run({ id, revoke }, call): Promise<AllowResult> {
    const seen = await call.storage.read((db) => (revoke ? find : findLive)(db, call, id));
    if (
      !seen.checks.some(needsAllowing) &&
      !seen.citations?.some(({ fromToken, admitted }) => fromToken || admitted)
    ) {
      throw new StilltrueError(
        "invalid",
        `Memory ${id} has nothing that waits to be allowed. Only command and http checks do, and the checks and citations that came with a token.`,
      );
    }
    const granted = revoke ? undefined : await grant(call, seen);
    const admitted = revoke ? undefined : await admit(call, seen);
    const outcome = revoke ? "revoked" : "allowed";
    return transactOnOne(call, function* (tx) {
      const record = yield* tx.find(id);
      const checks = record.checks.map((one) =>
        granted ? withAllowance(one, granted) : withoutAllowance(one),
      );
      const citations =
        record.citations?.map((one) =>
          admitted ? (admitted.get(identityOfCitation(one)) ?? one) : waitingAgain(one),
        ) ?? null;
      const isSame =
        JSON.stringify([checks, citations]) === JSON.stringify([record.checks, record.citations]);
      return yield* tx.answer(
        outcome,
        isSame ? record : yield* tx.change(record, { checks, citations }, outcome),
      );
    });
  },
});
