import { hash } from "node:crypto";
import { isLive, statusOf } from "../../model/ageing.js";
import { planSuccession, targetsOf } from "../../model/decision.js";
import { AFFIRMING_EVENTS, type EventType } from "../../model/memory.js";
import { byNewest } from "../../model/presentation.js";
import {
  type FullRecord,
  isSameMemory,
  type MemoryRecord,
  type NewRecord,
  type Standing,
} from "../../model/record.js";
import { sees } from "../../model/scope.js";
import type { Vector } from "../../search/vectors.js";
import type { IndexEntry, Reader, Writer } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { isRepeat } from "../../text/compare/relation.js";
import { pushTo } from "../../util/collections.js";
import type { Call } from "../operation.js";
import { inBatches, type Transaction } from "../transaction.js";
import { succeed } from "../write/apply.js";
import { indexEntryOf } from "../write/draft.js";
import { retireImported } from "./import-admit.js";
import type { Refused } from "./load-entries.js";

type Pair = [id: string, successorId: string];

function* join(db: Writer, { scope }: Call, [id, successorId]: Pair): Work<void> {
  const [record, successor] = [yield* db.get(id), yield* db.get(successorId)];
  const isOpen = record?.state === "superseded" && record.supersededBy === null;
  if (isOpen && successor && id !== successorId && sees(scope, successor.scope))
    yield* db.pointTo(record, successorId);
}

/**
 * A successor mostly stands further down the file, and may yet be refused or renamed. So a memory is stored dead
 * with no pointer, and gets that once its successor is there.
 */
export class Pointers {
  /** From an id in the file to the one that it has here, where that was taken. */
  readonly renamed = new Map<string, string>();
  /** By the file's id of their successor. */
  readonly #waiting = new Map<string, string[]>();
  readonly #due: Pair[] = [];

  constructor(private readonly call: Call) {}

  idOf = (idInFile: string): string => this.renamed.get(idInFile) ?? idInFile;

  wait(id: string, successorInFile: string): void {
    pushTo(this.#waiting, successorInFile, id);
  }

  #take(idInFile: string): string[] {
    const ids = this.#waiting.get(idInFile) ?? [];
    this.#waiting.delete(idInFile);
    return ids;
  }

  arrived(idInFile: string): void {
    for (const id of this.#take(idInFile)) this.#due.push([id, this.idOf(idInFile)]);
  }

  /** The chain closes over the gap, as it does when a version is deleted. */
  refused({ id, supersededBy }: Refused): void {
    const earlier = typeof id === "string" ? this.#take(id) : [];
    if (typeof supersededBy !== "string" || earlier.length === 0) return;
    // The shorter list joins the longer, or a long gap would copy the same ids at every step.
    const others = this.#take(supersededBy);
    const [shorter, longer] = earlier.length < others.length ? [earlier, others] : [others, earlier];
    this.#waiting.set(supersededBy, longer);
    for (const one of shorter) longer.push(one);
  }

  /** What still waits points up the file, or to nothing. */
  endOfFile(): void {
    for (const idInFile of [...this.#waiting.keys()]) this.arrived(idInFile);
  }

  async write(): Promise<void> {
    const { call } = this;
    await inBatches(this.#due.splice(0), (pairs) =>
      call.storage.write((db) => mapInOrder(pairs, (pair) => join(db, call, pair))),
    );
  }
}

const MOST_TWINS = 20;

interface Newcomer {
  memory: FullRecord;
  entry: IndexEntry;
  /** Whether this store had that memory by itself. The file's own memories agree with each other already. */
  isLocal(record: MemoryRecord): boolean;
}

interface Placed {
  record: MemoryRecord;
  /** What the store had that did not go with it, and what came of that. */
  clash?: string;
}

function insertEnded(
  tx: Transaction,
  { memory, entry }: Newcomer,
  changes: Partial<Standing>,
  type: EventType,
  reason: string | null,
): Work<MemoryRecord> {
  const events = [...memory.events, { ...tx.event(type, reason), order: null, before: null }];
  return tx.db.insertFull({ ...memory, events, record: { ...memory.record, ...changes } }, entry);
}

/** Keeps it as an earlier version of a stored memory, from where `restore` can bring it back. */
function* insertBehind(tx: Transaction, newcomer: Newcomer, id: string, why: string): Work<Placed> {
  const retiredAt = newcomer.memory.record.retiredAt ?? tx.call.now;
  const behind = { state: "superseded", supersededBy: id, retiredAt, request: null } as const;
  const record = yield* insertEnded(tx, newcomer, behind, "outdated", why);
  return { record, clash: `It is stored as the superseded memory ${record.id}: ${why}.` };
}

/** What has no date is older than all that has one. A tie goes to what the store has. */
function isNewer(record: NewRecord, holder: MemoryRecord): boolean {
  return !record.undated && (holder.undated || record.confirmedAt > holder.confirmedAt);
}

function* takeKey(tx: Transaction, newcomer: Newcomer, onKey: MemoryRecord[]): Work<Placed> {
  const { db, call } = tx;
  const { memory, entry } = newcomer;
  const { record } = memory;
  if (!isLive(record, call.now))
    return { record: yield* insertEnded(tx, newcomer, { state: "expired" }, "expired", null) };
  const plan = planSuccession(record, { corrects: [], onKey, neighbours: [] }, call.now);
  const [holder] = targetsOf(plan).sort(byNewest);
  if (holder && !isNewer(record, holder))
    return yield* insertBehind(
      tx,
      newcomer,
      holder.id,
      `${holder.id} has the same key, and is at least as recent`,
    );
  yield* succeed(
    tx,
    { id: record.id, reason: "an import has a newer fact with the same key" },
    plan,
    (depth) => db.insertFull({ ...memory, record: { ...record, depth } }, entry),
  );
  const stored = yield* tx.find(record.id);
  return holder
    ? { record: stored, clash: `It is newer than ${holder.id}, and is live in its place.` }
    : { record: stored };
}

/** The twin that a person retired or rejected after this memory was last stood by. */
function* laterDeath(
  { db }: Transaction,
  record: NewRecord,
  twins: MemoryRecord[],
): Work<MemoryRecord | undefined> {
  const lastSaid = record.undated ? 0 : Math.max(record.confirmedAt, record.reviewedAt ?? 0);
  for (const twin of twins) {
    const rejection = twin.state === "rejected" ? (yield* db.events([twin])).at(-1) : undefined;
    const endedAt =
      rejection?.at ?? (["superseded", "forgotten"].includes(twin.state) ? twin.retiredAt : null);
    if (endedAt !== null && endedAt >= lastSaid) return twin;
  }
  return undefined;
}

/** Stores a memory whose id is free. Into an empty store, that changes nothing about it. */
function* place(tx: Transaction, newcomer: Newcomer): Work<Placed> {
  const { db, call } = tx;
  const { memory, entry, isLocal } = newcomer;
  const { record } = memory;
  const runs = ["live", "pending"].includes(statusOf(record, call.now));
  const alike = runs ? yield* db.withText(entry.textHash, MOST_TWINS) : [];
  const twins = alike.filter((stored) => isLocal(stored) && isRepeat(record, stored));
  const liveTwin = twins.find((twin) => isLive(twin, call.now));
  const dead = !liveTwin && (yield* laterDeath(tx, record, twins));
  if (dead)
    return yield* insertBehind(
      tx,
      newcomer,
      dead.id,
      `it is a duplicate of ${dead.id}, which was ${dead.state}`,
    );

  const onKey =
    record.state === "live" && record.key !== null ? yield* db.onKey(record.scope, record.key) : [];
  if (onKey.some((holder) => isLocal(holder) || holder.depth === record.depth))
    return yield* takeKey(tx, newcomer, onKey);

  const stored = yield* db.insertFull(memory, entry);
  if (liveTwin && record.state === "live" && !(yield* db.wereLinked(record.id, liveTwin.id)))
    yield* db.link({ kind: "duplicate", queuedId: record.id, otherId: liveTwin.id, otherConfirmed: false });
  return { record: stored };
}

export interface Taken extends Placed {
  /** `retired`: the store had it, and learns from the file that it has ended since. */
  fate: "new" | "known" | "retired";
}

/** The same on every import, so that the second finds it. */
function spareIdOf({ id, scope, createdAt, fact }: NewRecord): string {
  return `x${hash("sha256", JSON.stringify([id, scope, createdAt, fact])).slice(0, 9)}`;
}

/** Takes the memories of one export into a store that may have moved on. What it notes is the same on a retry. */
export class Intake {
  readonly #retired = new Set<string>();

  constructor(
    private readonly pointers: Pointers,
    /** The `seq` of the last memory that was there before. */
    private readonly lastLocal: number,
  ) {}

  #isLocal = ({ seq, id }: MemoryRecord) => seq <= this.lastLocal && !this.#retired.has(id);

  /** Under the ids that things have here. Nothing may reach into another scope, and a link needs both its sides. */
  *#localised(db: Reader, memory: FullRecord, id: string): Work<FullRecord> {
    const { idOf } = this.pointers;
    const { proposal, request, scope } = memory.record;
    const scopeOf = function* (other: string) {
      return (yield* db.get(other))?.scope;
    };
    const inScope = function* (ids: string[]) {
      const kept: string[] = [];
      for (const other of ids.map(idOf)) if (((yield* scopeOf(other)) ?? scope) === scope) kept.push(other);
      return kept;
    };
    const links: FullRecord["links"] = [];
    for (const link of memory.links) {
      const [queuedId, otherId] = [idOf(link.queuedId), idOf(link.otherId)];
      const other = queuedId === id ? otherId : otherId === id && queuedId;
      if (other && (yield* scopeOf(other)) === scope) links.push({ ...link, queuedId, otherId });
    }
    const follow = <Holder extends { supersededBy: string | null }>(holder: Holder): Holder => ({
      ...holder,
      supersededBy: holder.supersededBy && idOf(holder.supersededBy),
    });
    return {
      links,
      ties: memory.ties,
      events: memory.events.map((event) => ({ ...event, before: event.before && follow(event.before) })),
      record: {
        ...memory.record,
        id,
        supersededBy: null,
        request: request?.verb === "forget" ? follow(request) : request,
        proposal: proposal && {
          ...proposal,
          corrects: yield* inScope(proposal.corrects),
          targets: yield* inScope(proposal.targets),
        },
      },
    };
  }

  /** A later export may tell that a memory was retired. Nothing else of it counts against what the store has. */
  *#follow(tx: Transaction, { record, events }: FullRecord, stored: MemoryRecord): Work<Taken> {
    const { db, call } = tx;
    const known = { fate: "known", record: stored } as const;
    const { state, retiredAt, supersededBy } = record;
    if (stored.state !== "live" && stored.state !== "pending") return known;
    if (state !== "superseded" && state !== "forgotten") return known;
    const history = yield* db.events([stored]);
    if (history.some(({ type, at }) => AFFIRMING_EVENTS.includes(type) && at >= (retiredAt ?? 0)))
      return known;
    // What is dead here stays dead, so to retire this one for its sake would leave neither.
    const successor = supersededBy === null ? undefined : yield* db.get(this.pointers.idOf(supersededBy));
    if (successor && this.#isLocal(successor) && !isLive(successor, call.now)) return known;
    const reason = events.findLast(({ type }) => type === state)?.reason ?? "in an export";
    this.#retired.add(stored.id);
    return { fate: "retired", record: yield* retireImported(tx, stored, state === "superseded", reason) };
  }

  *take(tx: Transaction, given: FullRecord, vector: Vector | undefined): Work<Taken> {
    const { db } = tx;
    const { record } = given;
    const namesake = yield* db.get(record.id);
    const isEdit = namesake !== undefined && isSameMemory(namesake, record);
    if (isEdit && namesake.fact === record.fact) return yield* this.#follow(tx, given, namesake);

    const id = namesake ? spareIdOf(record) : record.id;
    // Other memories of the file still mean the one that was edited.
    if (namesake && !isEdit) this.pointers.renamed.set(record.id, id);
    const spare = namesake && (yield* db.get(id));
    if (spare) return yield* this.#follow(tx, given, spare);

    const memory = yield* this.#localised(db, given, id);
    const newcomer = { memory, entry: { ...indexEntryOf(record), vector }, isLocal: this.#isLocal };
    if (isEdit) {
      const why = `${namesake.id} has a different fact in this store`;
      return { fate: "new", ...(yield* insertBehind(tx, newcomer, namesake.id, why)) };
    }
    const placed = yield* place(tx, newcomer);
    const renaming = namesake && { clash: `Another memory has its id, so it is now ${id}.` };
    return { fate: "new", ...renaming, ...placed };
  }
}
