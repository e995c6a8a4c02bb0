import * as z from "zod";
import { runCommand } from "../checks/active/command.js";
import { runRequest } from "../checks/active/http.js";
import { type Finding, type Findings, identityOf } from "../model/attached-checks.js";
import { type ActiveCheck, isFileCheck } from "../model/check.js";
import type { MemoryRecord } from "../model/record.js";
import { isLive } from "../model/status.js";
import { mapInOrder } from "../storage/work.js";
import { liveWithChecks } from "./checking/inspect.js";
import { Inspector } from "./checking/inspector.js";
import { type Examined, recordVerdicts, type VerifiedMemory } from "./checking/verdicts.js";
import * as field from "./input/fields.js";
import { type Call, defineOperation } from "./operation.js";
import { findLive } from "./reading/find.js";
import { transact } from "./writing/ledger.js";

/** Small enough that other writers get their turn. */
const BATCH_SIZE = 200;

export const CHECK_TIMEOUT = 10_000;

export interface VerifyProgress {
  /** How many memories are done. */
  done: number;
  total: number;
  /** The memory that is done with this call. */
  id: string;
}

export interface VerifyResult {
  /** One for each live memory that has checks, oldest first. */
  results: VerifiedMemory[];
  /** How many memories have each result. */
  holds: number;
  fails: number;
  unknown: number;
}

const hasActiveChecks = ({ checks }: MemoryRecord) => checks.some(({ check }) => !isFileCheck(check));

async function runActive(check: ActiveCheck, folder: string | undefined, timeout: number): Promise<Finding> {
  if (check.type === "http") return { allowed: true, verdict: await runRequest(check, timeout) };
  return {
    allowed: true,
    verdict: folder === undefined ? undefined : await runCommand(check, folder, timeout),
  };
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
    onProgress?.({ done: at + 1, total: records.length, id: record.id });
    // What was slow to learn is stored at once, so that an interrupted run keeps it.
    if (hasActiveChecks(record) || waiting.length === BATCH_SIZE || at === records.length - 1) {
      // Time has passed, and a command may have changed the files.
      inspector = look();
      const batch = waiting.splice(0);
      const stored = await transact(call, (ledger) =>
        mapInOrder(batch, (one) => recordVerdicts(ledger, one)),
      );
      results.push(...stored.filter((one) => one !== undefined));
    }
  }
  const count = (wanted: string) => results.filter(({ result }) => result === wanted).length;
  return { results, holds: count("holds"), fails: count("fails"), unknown: count("unknown") };
}

export const verify = defineOperation({
  input: z.strictObject({
    id: field.id.optional(),
    timeout: z
      .number()
      .min(1)
      .max(3_600_000)
      .default(CHECK_TIMEOUT)
      .describe("For each command or request, in milliseconds."),
    onProgress: field.callback<(progress: VerifyProgress) => void>().optional(),
  }),
  access: "anyone",
  async run({ id, timeout, onProgress }, call): Promise<VerifyResult> {
    const chosen =
      id === undefined
        ? await liveWithChecks(call)
        : [await call.storage.read((db) => findLive(db, call, id))];
    const records = chosen.filter(({ checks }) => checks.length > 0);
    return verifyRecords(call, records, { timeout, onProgress, look: () => new Inspector(call) });
  },
});
