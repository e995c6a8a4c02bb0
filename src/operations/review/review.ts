import * as z from "zod";
import { isLive, openRequest } from "../../model/ageing.js";
import { isInDoubt } from "../../model/attached-checks.js";
import { changesIn } from "../../model/citation.js";
import type { Memory } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import { maySee } from "../../model/privacy.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Party } from "../../model/review.js";
import { byUrgency, PARTIES, type Queued, type ReviewItem } from "../../model/review.js";
import type { Reader } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { memoised, pushTo } from "../../util/collections.js";
import * as field from "../input/fields.js";
import { liveLinks, present, presentAll, presentHolder, selectAll } from "../lookup.js";
import { type Call, defineOperation, isBeyondToken } from "../operation.js";
import { scopeFilter, scopeInput, withWiderInput } from "../read/filters.js";
import { transact } from "../transaction.js";
import { homesOf } from "../verify/homes.js";
import { surveyChecks, surveyOf, withCurrentChecks } from "../verify/inspect.js";
import { judgeWaiting, PAGE_SIZE } from "../write/relink.js";
import { sharesOf } from "./parties.js";
import { scanQueue } from "./queue.js";

export interface ReviewResult {
  /** By their most urgent reason, and then by oldest confirmation. */
  items: ReviewItem[];
  /** How many are in the queue, or with `for` in that part of it, whatever the `limit`. */
  total: number;
  /** With `for`: how many others are in the queue. */
  others?: number;
}

interface Assigned extends Queued {
  parties: Party[];
}

/** With a party, each item has only the reasons that it can settle. */
function assigned(call: Call, batch: readonly Queued[], party: Party | undefined): Assigned[] {
  return batch.flatMap((queued) => {
    const shares = sharesOf(call, queued);
    const parties = PARTIES.filter((one) => shares[one].length > 0);
    if (party === undefined) return [{ ...queued, parties }];
    return parties.includes(party) ? [{ ...queued, parties, reasons: shares[party] }] : [];
  });
}

async function withAdvice(
  call: Call,
  records: readonly MemoryRecord[],
  items: ReviewItem[],
): Promise<ReviewItem[]> {
  if (!call.root || !records.some(isInDoubt)) return items;
  const [{ Adviser }, { Inspector }, homeOf] = await Promise.all([
    import("../repair/advise.js"),
    import("../verify/inspector.js"),
    homesOf(call),
  ]);
  const adviserAt = memoised((home: Call) => new Adviser(home, new Inspector(home)));
  const advised: ReviewItem[] = [];
  for (const [at, item] of items.entries()) {
    const record = records[at];
    const advice = record && isLive(record, call.now) && adviserAt(homeOf(record.scope)).adviseOn(record);
    advised.push({ ...item, ...(await advice) });
  }
  return advised;
}

function* relatedTo(db: Reader, { record, reasons }: Queued, now: number): Work<MemoryRecord[]> {
  const request = openRequest(record, now);
  const ids = record.state === "pending" ? [...(record.proposal?.targets ?? [])] : [];
  if (request?.verb === "forget" && request.supersededBy) ids.push(request.supersededBy);
  const related = yield* mapInOrder(ids, db.get);
  if (record.state === "pending" || reasons.includes("agent-change"))
    related.push(yield* presentHolder(db, record, now));
  if (record.state === "live")
    related.push(...(yield* liveLinks(db, record.id, now)).map(({ other }) => other));
  return [...new Map(related.flatMap((other) => (other ? [[other.id, other] as const] : []))).values()];
}

function* changeReasonOf(db: Reader, { record, reasons }: Queued): Work<string | null | undefined> {
  if (!reasons.includes("agent-change")) return undefined;
  const events = yield* db.events([record]);
  return events.findLast(
    ({ type, actor }) => actor === "agent" && ["superseded", "forgotten", "overridden"].includes(type),
  )?.reason;
}

/** The pending writes that would replace a memory, by its id. */
function* waitingCorrections(db: Reader, call: Call): Work<Map<string, MemoryRecord[]>> {
  const waiting = new Map<string, MemoryRecord[]>();
  for (const held of yield* selectAll(db, call, { status: ["pending"], hasAuthor: true }))
    for (const id of held.proposal?.targets ?? []) pushTo(waiting, id, held);
  return waiting;
}

function* itemOf(
  db: Reader,
  call: Call,
  queued: Assigned,
  waiting: readonly MemoryRecord[] = [],
): Work<ReviewItem> {
  const related = [...(yield* relatedTo(db, queued, call.now)), ...waiting].filter((other) =>
    maySee(call, other),
  );
  const changeReason = yield* changeReasonOf(db, queued);
  const changes = call.actor === "person" ? changesIn(queued.record.citations) : [];
  const item: ReviewItem = {
    memory: yield* present(db, call, queued.record),
    reasons: queued.reasons,
    for: queued.parties,
    related: yield* presentAll(db, call, related),
    ...(changeReason && { changeReason }),
    ...(changes.length > 0 && { changes }),
  };
  const request = openRequest(queued.record, call.now);
  if (!request) return item;
  const expiry = request.verb === "confirm" &&
    request.expiresAt !== undefined && { expiresAt: toIso(request.expiresAt) };
  return { ...item, request: { verb: request.verb, reason: request.reason, ...expiry } };
}

/** These memories, and those under which a conflict or a likeness of theirs is queued. */
function* recordsAbout(db: Reader, call: Call, ids: readonly string[]): Work<MemoryRecord[]> {
  const links = (yield* mapInOrder(ids, db.links)).flat();
  const records = yield* mapInOrder([...new Set([...ids, ...links.map(({ queuedId }) => queuedId)])], db.get);
  return records.flatMap((record) => (record && maySee(call, record) ? [record] : []));
}

export const review = defineOperation({
  input: z.strictObject({
    limit: z.int().min(1).max(1000).default(20),
    scope: scopeInput,
    withWider: withWiderInput,
    for: z
      .enum(PARTIES)
      .optional()
      .describe("agent: what the project's files can settle. person: what only a person can."),
    ids: z
      .array(field.id)
      .min(1)
      .max(1000)
      .optional()
      .describe("Gives only the review items about these memories."),
  }),
  access: "anyone",
  async run({ limit, scope, withWider, for: party, ids }, call): Promise<ReviewResult> {
    await call.usage.flush();
    await judgeWaiting(call, { most: PAGE_SIZE });
    const named = ids && (await call.storage.read((db) => recordsAbout(db, call, ids)));
    if (named?.length === 0) return { items: [], total: 0, ...(party && { others: 0 }) };
    const survey = await (named ? surveyOf(call, named) : surveyChecks(call));
    const within = { ...scopeFilter(scope, withWider), ...(named && { seqs: named.map(({ seq }) => seq) }) };
    const { first, items, total, all } = await call.storage.read(function* (db) {
      let first: Assigned[] = [];
      let [total, all] = [0, 0];
      const keepFirst = (batch: Queued[]) => {
        const wanted = assigned(call, batch, party);
        total += wanted.length;
        all += batch.length;
        first = [...first, ...wanted].sort(byUrgency).slice(0, limit);
      };
      yield* scanQueue(db, call, survey, keepFirst, within);
      const waiting = yield* waitingCorrections(db, call);
      const items = yield* mapInOrder(first, (queued) =>
        itemOf(db, call, queued, waiting.get(queued.record.id)),
      );
      return { first, items, total, all };
    });
    // Pending memories and related ones are not in the survey.
    const others = items.flatMap(({ memory, related }) =>
      survey.has(memory.id) ? related : [memory, ...related],
    );
    const byId = new Map((await withCurrentChecks(call, others)).map((memory) => [memory.id, memory]));
    const current = (memory: Memory) => byId.get(memory.id) ?? memory;
    const checked = items.map((item) => ({
      ...item,
      memory: current(item.memory),
      related: item.related.map(current),
    }));
    const records = first.map(({ record }) => record);
    return { items: await withAdvice(call, records, checked), total, ...(party && { others: all - total }) };
  },
});

export interface SignalResult {
  /** The live memories that name the event, and are now in review. */
  memories: Memory[];
}

export const signal = defineOperation({
  input: z.strictObject({ event: field.label.describe("An event that memories name in recheckOn.") }),
  access: "anyone",
  async run({ event }, call): Promise<SignalResult> {
    const memories = await transact(call, function* (tx) {
      // Also those that an override hides for now, since they will be served again.
      const naming = yield* selectAll(tx.db, call, { status: "all", recheckOn: event });
      const flagged = yield* mapInOrder(
        naming.filter((record) => isLive(record, call.now) && !isBeyondToken(call, record.scope)),
        (record) => tx.change(record, { recheck: event }, "signalled", event),
      );
      return yield* presentAll(tx.db, call, flagged);
    });
    return { memories: await withCurrentChecks(call, memories) };
  },
});
