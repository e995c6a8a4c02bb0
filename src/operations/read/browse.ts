import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { type CurvePoint, curveOf, isLive, type Stretch } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import { storedValueOf } from "../../model/fields.js";
import { hasWarning, ORDERS, type Order } from "../../model/listing.js";
import type { Memory, MemoryEvent } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import { maySee, withoutPrivateReason } from "../../model/privacy.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Filter, Position, Sorting, View } from "../../storage/storage.js";
import { DAY } from "../../util/time.js";
import * as field from "../input/fields.js";
import { find, notFound, present, presentAll } from "../lookup.js";
import { type Call, defineOperation } from "../operation.js";
import { inspected, withCurrentChecks } from "../verify/inspect.js";
import { filterInput, readFilters } from "./filters.js";

export const get = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "anyone",
  async run({ id }, call) {
    await call.usage.flush();
    const memory = await call.storage.read(function* (db) {
      return yield* present(db, call, yield* find(db, call, id));
    });
    return (await inspected(call, { memory })).memory;
  },
});

const SHORTEST_PREFIX = 3;
const MOST_NAMED = 5;

export const resolveId = defineOperation({
  input: z.strictObject({ prefix: field.id }),
  access: "anyone",
  async run({ prefix }, call): Promise<string> {
    const found = await call.storage.read((db) =>
      db.select(call, { status: "all", idPrefix: prefix }, { limit: MOST_NAMED }),
    );
    const ids = found.map(({ id }) => id);
    const [only] = ids;
    if (only === undefined) throw notFound(prefix);
    if (ids.includes(prefix)) return prefix;
    if (ids.length === 1 && prefix.length >= SHORTEST_PREFIX) return only;
    throw new StilltrueError(
      "ambiguous",
      `That id is too short: it could be ${ids.join(", ")}. Type more of it.`,
    );
  },
});

export interface ListResult {
  /** Newest first, unless `order` says otherwise. */
  memories: Memory[];
  /** Pass it as `cursor` to get the next page. Null on the last page. */
  cursor: string | null;
}

const NEWEST: Sorting = { by: "seq", descending: true };

const SORTINGS: Record<Order, Sorting> = {
  newest: NEWEST,
  oldest: { by: "seq", descending: false },
  stalest: { by: "confirmedAt", descending: false },
  freshest: { by: "confirmedAt", descending: true },
  ending: { by: "expiresAt", descending: false },
  kind: { by: "kind", descending: false },
  warning: NEWEST,
};

function positionOf(record: MemoryRecord, { by }: Sorting): Position {
  const absent = by === "expiresAt" ? Number.MAX_SAFE_INTEGER : Number.MIN_SAFE_INTEGER;
  return {
    seq: record.seq,
    value: by === "seq" ? record.seq : ((storedValueOf(record, by) as Position["value"] | null) ?? absent),
  };
}

/** The order by warning takes two passes: those that have one, and then the rest. */
interface Place {
  pass: number;
  after?: Position | undefined;
}

const CURSOR = /^([0-9a-z]{1,10})(?:\.([a-z]+)\.([01])\.(-?\d{1,16}|[a-z]{1,20}))?$/;
const NOT_A_CURSOR = "is not one that list gave: pass it on unchanged";

function toCursor(order: Order, pass: number, { seq, value }: Position): string {
  return [seq.toString(36), ...(order === "newest" ? [] : [order, pass, value])].join(".");
}

function fromCursor(order: Order, cursor: string | undefined): Place {
  if (cursor === undefined) return { pass: 0 };
  const [, digits = "", madeFor = "newest", pass = 0, text] = CURSOR.exec(cursor) ?? [];
  const seq = Number.parseInt(digits, 36);
  const value = order === "kind" ? String(text) : Number(text ?? seq);
  if (madeFor !== order || Number.isNaN(value))
    throw new StilltrueError("invalid", `cursor ${NOT_A_CURSOR}, with the same order.`);
  return { pass: Number(pass), after: { seq, value } };
}

const SIFTED_AT_ONCE = 500;

/** Warnings come from the files and the clock, so no query can find them. */
async function sift(
  call: Call,
  { view, filter }: { view: View; filter: Filter },
  {
    order,
    warning,
    limit,
    start,
  }: { order: Order; warning: string | undefined; limit: number; start: Place },
) {
  const sorting = SORTINGS[order];
  const size = warning || order === "warning" ? Math.max(limit, SIFTED_AT_ONCE) : limit;
  const isWanted = (memory: Memory, pass: number) =>
    (!warning || hasWarning(memory, warning)) && (order !== "warning" || hasWarning(memory) === (pass === 0));
  const found: { record: MemoryRecord; memory: Memory; pass: number }[] = [];
  for (let { pass, after } = start; pass < (order === "warning" ? 2 : 1); ) {
    const { records, memories } = await call.storage.read(function* (db) {
      const records = yield* db.sorted(view, filter, sorting, size, after);
      return { records, memories: yield* presentAll(db, view, records) };
    });
    for (const [at, memory] of (await withCurrentChecks(call, memories, view)).entries()) {
      const record = records[at];
      if (record && isWanted(memory, pass)) found.push({ record, memory, pass });
    }
    if (found.length >= limit) break;
    const last = records[size - 1];
    after = last && positionOf(last, sorting);
    if (last) await setImmediate();
    else pass++;
  }
  return found;
}

export const list = defineOperation({
  input: filterInput.extend({
    warning: field.label
      .optional()
      .describe(
        'Gives only memories that have a warning with this code, or with "any" a warning of any code.',
      ),
    order: z
      .enum(ORDERS)
      .default("newest")
      .describe(
        "newest and oldest sort by creation, stalest and freshest by confirmation, ending by the nearest expiry, and warning puts memories with a warning first.",
      ),
    limit: z.int().min(1).max(10_000).default(100).describe("The most memories on one page."),
    cursor: z
      .string()
      .regex(CURSOR, NOT_A_CURSOR)
      .optional()
      .describe("The cursor that the page before gave."),
    markUsed: z
      .boolean()
      .default(false)
      .describe("Counts the memories as used, as recall does, but at most once a day."),
  }),
  access: "anyone",
  async run({ warning, order, limit, cursor, markUsed, ...filters }, call): Promise<ListResult> {
    const { view, filter } = await readFilters(filters, call);
    const start = fromCursor(order, cursor);
    await call.usage.flush();
    const found = await sift(call, { view, filter }, { order, warning, limit: limit + 1, start });
    const given = found.slice(0, limit);
    const last = found.length > limit ? given.at(-1) : undefined;
    // Once a day is enough, and spares each next list a write.
    const isDue = (record: MemoryRecord) =>
      isLive(record, view.now) && (record.lastUsedAt ?? 0) <= view.now - DAY;
    if (markUsed && !view.past) call.usage.record(given.map(({ record }) => record).filter(isDue), call.now);
    return {
      memories: given.map(({ memory }) => memory),
      cursor: last ? toCursor(order, last.pass, positionOf(last.record, SORTINGS[order])) : null,
    };
  },
});

export interface HistoryResult {
  /** The memory, those that it replaced and those that replaced it, oldest first. */
  versions: Memory[];
  /** All that happened to those versions, oldest first. */
  events: MemoryEvent[];
}

export const history = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "anyone",
  async run({ id }, call): Promise<HistoryResult> {
    const found = await call.storage.read(function* (db) {
      const joined = yield* db.versions(yield* find(db, call, id));
      const versions = joined.filter((version) => maySee(call, version));
      const scopes = new Map(versions.map(({ id, scope }) => [id, scope]));
      const events = (yield* db.events(versions)).map((event) =>
        withoutPrivateReason(call, scopes.get(event.memoryId) ?? "shared", event),
      );
      return {
        versions: yield* presentAll(db, call, versions),
        events: events.map((event) => ({ ...event, at: toIso(event.at) })),
      };
    });
    return { ...found, versions: await withCurrentChecks(call, found.versions) };
  },
});

const MOST_EVENTS = 100;

export interface CurveResult {
  /** The corners of the line, oldest first. Those after `now` show what happens if nobody confirms the memory. */
  points: CurvePoint<string>[];
  now: string;
}

export const curve = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "anyone",
  run: ({ id }, call) =>
    call.storage.read(function* (db) {
      const present = yield* find(db, call, id);
      const times = [...new Set((yield* db.events([present])).map(({ at }) => at))].slice(-MOST_EVENTS);
      const latest = times.pop() ?? present.createdAt;
      const stretches: Stretch[] = [];
      for (const from of times) {
        const then = { ...call, now: from, past: true };
        const [record] = yield* db.select(then, { status: "all", seqs: [present.seq] }, { limit: 1 });
        if (record) stretches.push({ from, record });
      }
      const points = curveOf([...stretches, { from: latest, record: present }], call.now);
      const result: CurveResult = {
        points: points.map((point) => ({ ...point, at: toIso(point.at) })),
        now: toIso(call.now),
      };
      return result;
    }),
});
