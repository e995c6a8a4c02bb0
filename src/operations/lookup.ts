import { isLive, statusOf } from "../model/ageing.js";
import { StilltrueError } from "../model/errors.js";
import type { Memory } from "../model/memory.js";
import { type Rivals, toMemory } from "../model/presentation.js";
import { maySee } from "../model/privacy.js";
import type { Link, MemoryRecord, NewRecord } from "../model/record.js";
import { fromScopeKey, scopesSeenFrom, sees } from "../model/scope.js";
import type { Filter, Reader, View } from "../storage/storage.js";
import { mapInOrder, type Work } from "../storage/work.js";

const PAGE_SIZE = 1000;

/** Visits all that a filter admits, newest first, holding one page at a time. */
export function* scan(
  db: Reader,
  view: View,
  filter: Filter,
  visit: (page: MemoryRecord[]) => Work<unknown>,
): Work<void> {
  let before: number | undefined;
  do {
    const page: MemoryRecord[] = yield* db.select(view, filter, { limit: PAGE_SIZE, before });
    yield* visit(page);
    before = page[PAGE_SIZE - 1]?.seq;
  } while (before !== undefined);
}

export function* selectAll(db: Reader, view: View, filter: Filter): Work<MemoryRecord[]> {
  return yield* db.select(view, filter, { limit: Number.MAX_SAFE_INTEGER });
}

/** Only what looks like one of our ids is repeated back: other text could be a secret. */
export function notFound(id: string): StilltrueError {
  const named = /^[a-z0-9]{1,10}$/.test(id) ? `the id ${id}` : "that id";
  return new StilltrueError(
    "not-found",
    `No memory in this scope has ${named}. Take an id from recall or list.`,
  );
}

/** A memory in another scope gets the same answer as one that does not exist. */
export function* find(db: Reader, view: View, id: string): Work<MemoryRecord> {
  const record = yield* db.get(id);
  if (!record || !maySee(view, record)) throw notFound(id);
  return record;
}

/** The last of the memories that replaced this one in turn, or itself. */
export function* headOfChain(db: Reader, record: MemoryRecord): Work<MemoryRecord> {
  // Hand edits can make a loop.
  const seen = new Set<string>();
  let head = record;
  while (head.supersededBy !== null && !seen.has(head.id)) {
    seen.add(head.id);
    head = (yield* db.get(head.supersededBy)) ?? head;
  }
  return head;
}

/** The live memory that stands in this one's place: the holder of its key, or else the head of its chain. */
export function* presentHolder(
  db: Reader,
  record: MemoryRecord,
  now: number,
): Work<MemoryRecord | undefined> {
  const onKey = record.key === null ? [] : yield* db.onKey(record.scope, record.key);
  return [yield* headOfChain(db, record), ...onKey].findLast(
    (other) => other.id !== record.id && other.scope === record.scope && isLive(other, now),
  );
}

/** The error for acting on a memory that is no longer what the caller took it for. */
export function* staleError(db: Reader, record: MemoryRecord, now: number): Work<StilltrueError> {
  const status = statusOf(record, now);
  const holder = status === "pending" ? undefined : yield* presentHolder(db, record, now);
  const way =
    status === "pending" ? "A person must approve it first." : "Restore it, or remember the fact again.";
  const remedy = holder ? `Memory ${holder.id} has taken its place, so use that id.` : way;
  return new StilltrueError("stale", `Memory ${record.id} is ${status}. ${remedy}`);
}

export function* findLive(db: Reader, view: View, id: string): Work<MemoryRecord> {
  const record = yield* find(db, view, id);
  if (!isLive(record, view.now)) throw yield* staleError(db, record, view.now);
  return record;
}

/** A handle sees at most 16 scopes, and each serves one memory on a key. */
const MOST_SERVED_ON_A_KEY = 16;

/** The links of a memory whose other side is still live, each with that side. */
export function* liveLinks(db: Reader, id: string, now: number): Work<{ link: Link; other: MemoryRecord }[]> {
  const found = [];
  for (const link of yield* db.links(id)) {
    const other = yield* db.get(link.queuedId === id ? link.otherId : link.queuedId);
    if (other && isLive(other, now)) found.push({ link, other });
  }
  return found;
}

function* rivalsOnKey(db: Reader, view: View, record: MemoryRecord): Work<Rivals> {
  if (record.key === null) return { conflicts: [] };
  // Across all scopes, one key in two projects is two separate things.
  const own = view.scope === "all" ? { ...view, scope: fromScopeKey(record.scope) } : view;
  const served = yield* db.select(
    own,
    { status: ["live"], key: record.key },
    { limit: MOST_SERVED_ON_A_KEY },
  );
  const others = served.filter(({ id }) => id !== record.id);
  if (others.length < served.length) return { conflicts: others };
  return { conflicts: [], overriddenBy: others.find(({ scope }) => sees(fromScopeKey(scope), record.scope)) };
}

export function* rivalsOf(db: Reader, view: View, record: MemoryRecord): Work<Rivals> {
  if (!isLive(record, view.now)) return { conflicts: [] };
  const { conflicts, overriddenBy } = yield* rivalsOnKey(db, view, record);
  const links = view.past || overriddenBy ? [] : yield* liveLinks(db, record.id, view.now);
  const seqs = links.filter(({ link }) => link.kind === "conflict").map(({ other }) => other.seq);
  const linked =
    seqs.length > 0 ? yield* db.select(view, { status: ["live"], seqs }, { limit: seqs.length }) : [];
  return { conflicts: [...conflicts, ...linked], overriddenBy };
}

export function* present(db: Reader, view: View, record: MemoryRecord): Work<Memory> {
  return toMemory(record, yield* rivalsOf(db, view, record), view.now);
}

export function presentAll(db: Reader, view: View, records: readonly MemoryRecord[]): Work<Memory[]> {
  return mapInOrder(records, (record) => present(db, view, record));
}

/** The live memories of wider scopes that this one hides from its own, by having their key. */
export function* shadowedBy(db: Reader, { key, scope }: NewRecord, now: number): Work<MemoryRecord[]> {
  if (key === null || scope === "shared") return [];
  const wider = scopesSeenFrom(fromScopeKey(scope)).filter((other) => other !== scope);
  return (yield* mapInOrder(wider, (other) => db.onKey(other, key))).flat().filter((old) => isLive(old, now));
}

/** The error for a decision that comes too late, or that nobody asked for. */
export function nothingWaits(record: MemoryRecord, now: number): StilltrueError {
  const status = statusOf(record, now);
  const remedy = status === "live" ? "Confirm, correct or forget it instead." : "Restore it if it is true.";
  return new StilltrueError(
    "stale",
    `Memory ${record.id} is ${status}, and nothing about it awaits approval. ${remedy}`,
  );
}
