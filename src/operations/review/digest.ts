import * as z from "zod";
import { endOf, HOLD_PERIOD, isLive, openRequest, statusOf } from "../../model/ageing.js";
import { fails, isInDoubt, verdictOf } from "../../model/attached-checks.js";
import { LEFT_ITS_SOURCE, REPAIRED } from "../../model/bookkeeping.js";
import { changesIn, type EvidenceChange } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import { isReported } from "../../model/holding.js";
import type { Actor, Memory } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import { maySee, withoutOthersRequest } from "../../model/privacy.js";
import type { EventRecord, MemoryRecord } from "../../model/record.js";
import { fromScopeKey, type HandleScope } from "../../model/scope.js";
import type { Filter, Reader, View } from "../../storage/storage.js";
import { mapInOrder, ready, type Work } from "../../storage/work.js";
import { shortened } from "../../text/display/values.js";
import { redactText } from "../../text/redaction.js";
import { withName } from "../../text/screen/fields.js";
import { findPersonalData } from "../../text/screen/personal-data.js";
import { findSecrets, maskSecrets } from "../../text/screen/secrets.js";
import { groupBy } from "../../util/collections.js";
import { shellWord } from "../../util/escaping.js";
import { DAY } from "../../util/time.js";
import * as field from "../input/fields.js";
import { scan, shadowedBy } from "../lookup.js";
import { type Call, defineOperation, timeZoneOf } from "../operation.js";
import { scopeFilter, scopeInput, withWiderInput } from "../read/filters.js";
import { surveyChecks } from "../verify/inspect.js";
import { countQueued, type QueueCounts } from "./parties.js";
import { scanQueue } from "./queue.js";

const LONGEST_TEXT = 500;

/** A digest leaves the machine, so its texts are cut to 500 characters, with credentials and personal numbers masked. */
export type DigestMemory = Pick<
  Memory,
  "id" | "fact" | "source" | "origin" | "reported" | "scope" | "status"
>;

const personalNumbers = (text: string) => findPersonalData(text, { allowContactDetails: true });

/** A hand edit passes no screen. Masking comes first, since a cut could leave half a token unrecognised. */
function excerpt(text: string): string {
  const masked = redactText(maskSecrets(text), personalNumbers, "[personal data]");
  return shortened(masked, LONGEST_TEXT);
}

/** Only its key gives away a one-word fact such as "hunter2". */
function factOf({ key, fact }: MemoryRecord): string {
  if (key === null || /\s/.test(fact)) return excerpt(fact);
  if (findSecrets(withName(key, fact)).length > 0) return "[secret]";
  return personalNumbers(withName(key, fact)).length > 0 ? "[personal data]" : excerpt(fact);
}

function summaryOf(record: MemoryRecord, now: number): DigestMemory {
  const scope = fromScopeKey(record.scope);
  return {
    id: maskSecrets(record.id),
    fact: factOf(record),
    source: excerpt(record.source),
    origin: record.origin,
    reported: isReported(record),
    scope:
      scope === "shared"
        ? scope
        : Object.fromEntries(Object.entries(scope).map(([name, id]) => [name, maskSecrets(id)])),
    status: statusOf(record, now),
  };
}

interface Change {
  record: MemoryRecord;
  event: EventRecord;
}

/** Counts all that it is given, and keeps the latest few. */
class Latest<Item> {
  items: Item[] = [];
  total = 0;

  constructor(
    private readonly limit: number,
    private readonly timeOf: (item: Item) => number,
  ) {}

  add(batch: readonly Item[]): void {
    this.total += batch.length;
    this.items = [...this.items, ...batch]
      .sort((a, b) => this.timeOf(b) - this.timeOf(a))
      .slice(0, this.limit);
  }

  section<Shown>(show: (item: Item) => Shown): { items: Shown[]; total: number } {
    return { items: this.items.map(show), total: this.total };
  }
}

type EventFinder = (record: MemoryRecord, events: EventRecord[], now: number) => EventRecord | undefined;

const last = (events: EventRecord[], wanted: string) => events.findLast(({ type }) => type === wanted);

/** The event that puts a memory in each list. What has been undone or decided since is no longer news. */
const EVENT_FOR = {
  added: (_, events) => events.find(({ type }) => type === "stored" || type === "approved"),
  held(record, events, now) {
    if (statusOf(record, now) === "pending") return last(events, "held");
    const request = openRequest(record, now);
    const event = request && last(events, "requested");
    return event && { ...event, reason: [request.verb, request.reason].filter(Boolean).join(": ") };
  },
  replaced: ({ state }, events) => (state === "superseded" ? last(events, state) : undefined),
  forgotten({ state }, events) {
    const event = state === "forgotten" ? last(events, state) : undefined;
    return event?.actor === "agent" ? event : undefined;
  },
  removed({ state }, events) {
    const event = state === "forgotten" ? last(events, state) : undefined;
    return event?.actor === "person" && event.reason === LEFT_ITS_SOURCE ? event : undefined;
  },
  archived: ({ state }, events) => (state === "archived" ? last(events, state) : undefined),
} satisfies Record<string, EventFinder>;

type List = keyof typeof EVENT_FOR;

type Within = Pick<Filter, "scope">;

const DECISIONS = ["superseded", "forgotten", "archived", "confirmed", "approved", "restored", "dismissed"];

function* changesSince(
  db: Reader,
  view: View,
  since: number,
  limit: number,
  within: Within,
): Work<Record<List, Latest<Change>>> {
  const latest = () => new Latest<Change>(limit, ({ event }) => event.at);
  const lists = {
    added: latest(),
    held: latest(),
    replaced: latest(),
    forgotten: latest(),
    removed: latest(),
    archived: latest(),
  };
  yield* scan(db, view, { ...within, status: "all", changedSince: since }, function* (page) {
    const histories = groupBy(yield* db.events(page), ({ memoryId }) => memoryId);
    for (const name of Object.keys(lists) as List[]) {
      const changes = page.flatMap((stored) => {
        const record = withoutOthersRequest(view, stored);
        const event = EVENT_FOR[name](record, histories.get(record.id) ?? [], view.now);
        return event && event.at >= since ? [{ record, event }] : [];
      });
      lists[name].add(changes);
    }
  });
  return lists;
}

/** The step by which the store or an agent settled a memory, unless that waits for a person or one has decided since. */
function settlingOf(record: MemoryRecord, events: EventRecord[]): EventRecord | undefined {
  if (record.changedByAgent || record.tier === "session" || record.verbatim) return undefined;
  const event = events.findLast(({ type }) => DECISIONS.includes(type));
  if (event?.type === "confirmed") {
    const isCited = record.citations?.some(({ derived }) => !derived);
    return event.actor === "agent" && event.reason !== "repeated" && isCited && !isInDoubt(record)
      ? event
      : undefined;
  }
  if (event?.type !== record.state) return undefined;
  const isTheStores =
    event.type === "archived" || event.reason === LEFT_ITS_SOURCE || event.reason?.startsWith(REPAIRED);
  return event.actor === "agent" || isTheStores ? event : undefined;
}

function* settledSince(db: Reader, call: Call, since: number, limit: number, within: Within) {
  const settled = new Latest<Change & { next: MemoryRecord | undefined }>(limit, ({ event }) => event.at);
  yield* scan(db, call, { ...within, status: "all", changedSince: since }, function* (page) {
    const histories = groupBy(yield* db.events(page), ({ memoryId }) => memoryId);
    for (const record of page) {
      const event = settlingOf(record, histories.get(record.id) ?? []);
      if (!event || event.at < since) continue;
      const next = record.supersededBy === null ? undefined : yield* db.get(record.supersededBy);
      // To bring back an earlier version would also take back all that came after it.
      const stands = event.type === "confirmed" ? record : event.type === "superseded" ? next : null;
      if (stands === null || (stands && isLive(stands, call.now) && maySee(call, stands)))
        settled.add([{ record, event, next }]);
    }
  });
  return settled.section((change) => ({
    ...describe(change, call),
    replacement: change.next ? summaryOf(change.next, call.now) : null,
  }));
}

/** What the clock has ended since then, with no event: memories that expired, and pending ones that nobody reviewed. */
function* endingsSince(db: Reader, view: View, since: number, limit: number, within: Within) {
  const latest = () => new Latest<MemoryRecord>(limit, endOf);
  const [expired, lapsed] = [latest(), latest()];
  const ended = { ...within, status: ["expired"], tier: "durable" } as const;
  yield* scan(db, view, { ...ended, expiresAfter: since, expiresBy: view.now }, (page) =>
    ready(expired.add(page.filter(({ state }) => state !== "pending"))),
  );
  yield* scan(db, view, { ...ended, hasAuthor: true, createdAfter: since - HOLD_PERIOD }, (page) =>
    ready(lapsed.add(page.filter((record) => record.state === "pending" && endOf(record) > since))),
  );
  return { expired, lapsed };
}

export interface DigestSection<Item> {
  /** The latest first, and at most `limit`. */
  items: Item[];
  total: number;
}

export interface DigestChange {
  memory: DigestMemory;
  at: string;
  /** Who made the change. */
  actor: Actor;
  reason: string | null;
}

interface DigestEnding {
  memory: DigestMemory;
  at: string;
}

export interface DigestResult {
  /** The start of the period. */
  since: string;
  /** The time of the call. */
  until: string;
  scope: HandleScope;
  /** Stored or approved in this period, whatever has become of them since. `hides` has the memories with its key in wider scopes. */
  added: DigestSection<DigestChange & { hides: DigestMemory[] }>;
  /** Became pending in this period, and still are. With a `request` the memory is live, and an agent's change to it is pending. */
  held: DigestSection<DigestChange & { request: "forget" | "confirm" | null }>;
  /** Superseded in this period. `replacement` is null if it is gone or outside this scope. `undo` is the command that brings one back. */
  replaced: DigestSection<DigestChange & { replacement: DigestMemory | null; undo: string }>;
  /** Forgotten by agents in this period. */
  forgotten: DigestSection<DigestChange>;
  /** Forgotten because their lines were deleted from an imported file. `undo` is the command that brings one back. */
  removed: DigestSection<DigestChange & { undo: string }>;
  /** Expired in this period. Working notes are left out. */
  expired: DigestSection<DigestEnding>;
  /** They were pending, and expired before anyone approved or rejected them. */
  lapsed: DigestSection<DigestEnding>;
  /** Archived by `prune` because nobody used them. */
  archived: DigestSection<DigestChange>;
  /**
   * What the store or an agent retired, or confirmed with citations, where that is still in effect and needs no review.
   * `reason` is the evidence. All but the confirmations are in the lists above too.
   */
  settled: DigestSection<DigestChange & { replacement: DigestMemory | null }>;
  /** All memories with a check that fails now, however long it has, unless a person has dismissed that failure. */
  failing: DigestSection<{ memory: DigestMemory; evidence: string[] }>;
  /** All whose cited lines changed and that fail no check, unless dismissed. A digest never has the lines themselves. */
  doubted: DigestSection<{ memory: DigestMemory; changes: Pick<EvidenceChange, "path" | "commit">[] }>;
  /** The size of the review queue. */
  review: QueueCounts;
  /** Nothing changed apart from confirmations, and nothing waits for a person or an agent. */
  empty: boolean;
}

async function startOf(since: string | Date | undefined, call: Call): Promise<number> {
  if (since === undefined) return call.now - DAY;
  const { parseMoment, readDuration } = await import("../../text/dates/parse.js");
  const isSpan = typeof since === "string" && readDuration(since.toLowerCase()) !== undefined;
  const start = parseMoment(isSpan ? `${since} ago` : since, "since", call.now, timeZoneOf(call), "start");
  if (start <= call.now) return start;
  throw new StilltrueError("invalid", "since is in the future. Give a past date, or a span such as 7d.");
}

function describe({ record, event }: Change, { now }: Call): DigestChange {
  return {
    memory: summaryOf(record, now),
    at: toIso(event.at),
    actor: event.actor,
    reason: event.reason && excerpt(event.reason),
  };
}

const undoOf = ({ record }: Change) => `stilltrue restore ${shellWord(maskSecrets(record.id))}`;

function placesOfChanges({ citations }: MemoryRecord) {
  const places = changesIn(citations).map(({ path, commit }) => ({ path: excerpt(path), commit }));
  return [...new Map(places.map((place) => [JSON.stringify(place), place])).values()];
}

function* withReplacement(db: Reader, call: Call, change: Change) {
  const { supersededBy } = change.record;
  const next = supersededBy === null ? undefined : yield* db.get(supersededBy);
  const replacement = next && maySee(call, next) ? summaryOf(next, call.now) : null;
  return { ...describe(change, call), replacement, undo: undoOf(change) };
}

function* withHidden(db: Reader, call: Call, change: Change) {
  const hidden = isLive(change.record, call.now) ? yield* shadowedBy(db, change.record, call.now) : [];
  return { ...describe(change, call), hides: hidden.map((record) => summaryOf(record, call.now)) };
}

export const digest = defineOperation({
  input: z.strictObject({
    since: field.when
      .optional()
      .describe("The start of the period: a span such as 7d, or a date. By default the last 24 hours."),
    limit: z.int().min(1).max(1000).default(20).describe("The most to give in each list."),
    scope: scopeInput,
    withWider: withWiderInput,
  }),
  access: "anyone",
  async run({ since, limit, scope, withWider }, call): Promise<DigestResult> {
    const within = scopeFilter(scope, withWider);
    const start = await startOf(since, call);
    await call.usage.flush();
    const survey = await surveyChecks(call);
    return call.storage.read(function* (db): Work<DigestResult> {
      const { added, held, replaced, forgotten, removed, archived } = yield* changesSince(
        db,
        call,
        start,
        limit,
        within,
      );
      const { expired, lapsed } = yield* endingsSince(db, call, start, limit, within);
      const ending = (record: MemoryRecord) => ({
        memory: summaryOf(record, call.now),
        at: toIso(endOf(record)),
      });
      const latest = () => new Latest<Pick<Change, "record">>(limit, ({ record }) => record.createdAt);
      const [failing, doubted] = [latest(), latest()];
      const review = { total: 0, byParty: { agent: 0, person: 0 } };
      yield* scanQueue(
        db,
        call,
        survey,
        (batch) => {
          countQueued(call, review, batch);
          failing.add(batch.filter(({ reasons }) => reasons.includes("check-failed")));
          doubted.add(
            batch.filter(
              ({ record, reasons }) => reasons.includes("evidence-changed") && !record.checks.some(fails),
            ),
          );
        },
        within,
      );
      return {
        since: toIso(start),
        until: toIso(call.now),
        scope: structuredClone(call.scope),
        added: {
          items: yield* mapInOrder(added.items, (change) => withHidden(db, call, change)),
          total: added.total,
        },
        held: held.section((change) => ({
          ...describe(change, call),
          request: openRequest(change.record, call.now)?.verb ?? null,
        })),
        replaced: {
          items: yield* mapInOrder(replaced.items, (change) => withReplacement(db, call, change)),
          total: replaced.total,
        },
        forgotten: forgotten.section((change) => describe(change, call)),
        removed: removed.section((change) => ({ ...describe(change, call), undo: undoOf(change) })),
        expired: expired.section(ending),
        lapsed: lapsed.section(ending),
        archived: archived.section((change) => describe(change, call)),
        settled: yield* settledSince(db, call, start, limit, within),
        failing: failing.section(({ record }) => ({
          memory: summaryOf(record, call.now),
          evidence: [...new Set(record.checks.filter(fails).map((one) => excerpt(verdictOf(one).evidence)))],
        })),
        doubted: doubted.section(({ record }) => ({
          memory: summaryOf(record, call.now),
          changes: placesOfChanges(record),
        })),
        review,
        empty:
          review.byParty.agent + review.byParty.person === 0 &&
          [added, held, replaced, forgotten, removed, expired, lapsed, archived].every(
            ({ total }) => total === 0,
          ),
      };
    });
  },
});
