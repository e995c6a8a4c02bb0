import { isLive } from "../../model/ageing.js";
import type { Findings, Grounds } from "../../model/attached-checks.js";
import { hasGrounds, mergeChecks } from "../../model/attached-checks.js";
import { namesIn } from "../../model/check.js";
import { StilltrueError } from "../../model/errors.js";
import type { Memory } from "../../model/memory.js";
import { withGroundsOf } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import { mayDerive, type ScopeKey, scopesSeenFrom } from "../../model/scope.js";
import type { View } from "../../storage/storage.js";
import { mapInOrder } from "../../storage/work.js";
import { memoised, once } from "../../util/collections.js";
import { attempt } from "../../util/errors.js";
import { findRepository } from "../../util/git.js";
import { mapInTurns } from "../../util/turns.js";
import { find, selectAll } from "../lookup.js";
import type { Call } from "../operation.js";
import { withoutRedactedLines } from "../redacted.js";
import { homesOf } from "./homes.js";
import type { Inspector } from "./inspector.js";

/** Loaded on first use, so that a store without checks never pays for the probes. */
const loadInspector = once(() => import("./inspector.js"));

export async function inspectorFor(call: Call): Promise<Inspector> {
  return new (await loadInspector()).Inspector(call);
}

/** Gives the inspector for the memories of a scope. */
async function inspectorsFor(call: Call): Promise<(scope: ScopeKey) => Inspector> {
  const [{ Inspector }, homeOf] = await Promise.all([loadInspector(), homesOf(call)]);
  const inspectorAt = memoised((home: Call) => new Inspector(home));
  return (scope) => inspectorAt(homeOf(scope));
}

/** Whether a look at this machine could tell more than is stored. */
function needsInspection({ root }: Call, record: MemoryRecord): boolean {
  return root === undefined
    ? record.checks.some(({ allowances }) => allowances !== undefined)
    : hasGrounds(record);
}

function unchecked(record: MemoryRecord): MemoryRecord {
  const finding = { verdict: { result: "unknown", evidence: "not checked for a past time" } } as const;
  const citations = record.citations?.map((one) => ({ ...one, changed: undefined })) ?? null;
  return { ...record, citations, checks: record.checks.map((one) => ({ ...one, finding })) };
}

function isUnsought({ root, now }: Call, record: MemoryRecord): boolean {
  return (
    record.citations === null &&
    !record.verbatim &&
    root !== undefined &&
    mayDerive(root, record.scope) &&
    isLive(record, now)
  );
}

/** Checks that were read from its words when it was written are kept, and the same ones are not added again. */
function withFormerGrounds(record: MemoryRecord, { checks, citations }: Grounds): MemoryRecord {
  const names = record.checks.map(({ check }) => `${check.type} ${namesIn(check)}`);
  const added = checks.filter(({ check }) => !names.includes(`${check.type} ${namesIn(check)}`));
  return { ...record, citations, checks: mergeChecks(record.checks, added) };
}

function saveFormerGrounds({ storage }: Call, found: ReadonlyMap<MemoryRecord, Grounds>): Promise<void> {
  return storage.write(function* (db) {
    for (const [{ id, fact }, grounds] of found) {
      const stored = yield* db.get(id);
      if (stored?.citations === null && stored.fact === fact)
        yield* db.saveGrounds(yield* withoutRedactedLines(db, withFormerGrounds(stored, grounds)));
    }
  });
}

async function formerGrounds(
  call: Call,
  records: readonly MemoryRecord[],
): Promise<Map<MemoryRecord, Grounds>> {
  const unsought = records.filter((record) => isUnsought(call, record));
  if (unsought.length === 0) return new Map();
  const inspector = await inspectorFor(call);
  const found = await mapInTurns(unsought, (record) => {
    const grounds = inspector.formerGroundsOf(record);
    return grounds ? [[record, grounds] as const] : [];
  });
  return new Map(found.flat());
}

/** Each takes a search of an earlier tree, so a read does only so many. */
const SOUGHT_AT_ONCE = 50;

/** Finds checks and citations for the memories of the root's project that have never been searched for: all, or the latest `most`. */
export async function seekGrounds(call: Call, most = Number.POSITIVE_INFINITY): Promise<void> {
  const { root } = call;
  if (!root || !attempt(() => findRepository(root.path))) return;
  const scopes =
    call.scope === "all" ? await call.storage.read((db) => db.scopes()) : scopesSeenFrom(call.scope);
  const own = scopes.filter((scope) => mayDerive(root, scope));
  for (const scope of own) {
    for (let before: number | undefined, done = 0; done < most; done += SOUGHT_AT_ONCE) {
      const page = await call.storage.read((db) =>
        db.select(call, { status: "all", has: "unsought", scope }, { limit: SOUGHT_AT_ONCE, before }),
      );
      const found = await formerGrounds(call, page);
      if (found.size > 0) await saveFormerGrounds(call, found);
      before = page[SOUGHT_AT_ONCE - 1]?.seq;
      if (before === undefined) break;
    }
  }
}

/** Gives a function that adds, to any of these records, what its checks and citations find now. */
export async function inspecting(
  call: Call,
  records: readonly MemoryRecord[],
  view: View = call,
): Promise<(record: MemoryRecord) => MemoryRecord> {
  if (view.past) return unchecked;
  const former = await formerGrounds(call, records.slice(0, SOUGHT_AT_ONCE));
  if (former.size > 0) call.usage.defer(() => saveFormerGrounds(call, former));
  else if (!records.some((record) => needsInspection(call, record))) return (record) => record;
  const inspectorOf = await inspectorsFor(call);
  return memoised((record: MemoryRecord) => {
    const grounds = former.get(record);
    return inspectorOf(record.scope).inspect(grounds ? withFormerGrounds(record, grounds) : record);
  });
}

/** Brings the checks and citations of memories up to date, once the transaction that gave them is over. */
export async function withCurrentChecks(
  call: Call,
  memories: Memory[],
  view: View = call,
): Promise<Memory[]> {
  const ids = memories.flatMap(({ id, checks, citations }) =>
    call.root || checks.length + citations.length > 0 ? [id] : [],
  );
  if (ids.length === 0) return memories;
  const found = await call.storage.read((db) => mapInOrder(ids, db.get));
  const records = found.filter((record) => record !== undefined);
  const inspect = await inspecting(call, records, view);
  const byId = new Map(records.map((record) => [record.id, record]));
  return mapInTurns(memories, (memory) => {
    const record = byId.get(memory.id);
    return record ? withGroundsOf(inspect(record), memory) : memory;
  });
}

/** The same for the one memory of an answer. */
export async function inspected<Answer extends { memory: Memory }>(
  call: Call,
  answer: Answer,
): Promise<Answer> {
  const [memory = answer.memory] = await withCurrentChecks(call, [answer.memory]);
  return { ...answer, memory };
}

/** What one memory's checks and citations find, for a write that must know it before the store is locked. */
export async function findingsById(call: Call, id: string): Promise<Findings | undefined> {
  if (!call.root) return undefined;
  await call.usage.flush();
  const record = await call.storage.read((db) => find(db, call, id));
  return hasGrounds(record) ? (await inspectorFor(call)).findingsOf(record) : undefined;
}

/** Oldest first. Also those that an override hides for now, since they will be served again. */
export async function liveWithGrounds(call: Call): Promise<MemoryRecord[]> {
  const lists = await call.storage.read((db) =>
    mapInOrder(["checks", "citations"] as const, (has) => selectAll(db, call, { status: "all", has })),
  );
  const bySeq = new Map(lists.flat().map((record) => [record.seq, record]));
  return [...bySeq.values()]
    .filter((record) => hasGrounds(record) && isLive(record, call.now))
    .sort((a, b) => a.seq - b.seq);
}

/** What the checks and citations of all live memories find, by id. */
export async function surveyChecks(call: Call): Promise<ReadonlyMap<string, Findings>> {
  // A store that cannot be written to can still be surveyed.
  await seekGrounds(call, SOUGHT_AT_ONCE).catch((error: unknown) => {
    if (!(error instanceof StilltrueError)) throw error;
  });
  return surveyOf(call, call.root ? await liveWithGrounds(call) : []);
}

/** The same for some memories. */
export async function surveyOf(
  call: Call,
  records: readonly MemoryRecord[],
): Promise<ReadonlyMap<string, Findings>> {
  if (!call.root || records.length === 0) return new Map();
  const inspectorOf = await inspectorsFor(call);
  return new Map(
    await mapInTurns(records, (record) => [record.id, inspectorOf(record.scope).findingsOf(record)] as const),
  );
}
