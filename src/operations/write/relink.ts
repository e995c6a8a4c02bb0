import { isLive } from "../../model/ageing.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { byNewest } from "../../model/presentation.js";
import type { Link, MemoryRecord } from "../../model/record.js";
import type { ScopeKey } from "../../model/scope.js";
import type { Reader, Writer } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { readStatement } from "../../text/compare/statement.js";
import { giveWay } from "../../util/turns.js";
import type { Call } from "../operation.js";
import { embed, fillSomeVectors } from "../read/vectors.js";
import { findNearby, type Nearby } from "./compare.js";
import { type Case, judgeAll } from "./judge.js";

// Compares memories that are stored already: those of a batch, those written while the judge was unavailable, or all.

/** Small enough that other calls get their turn. */
export const PAGE_SIZE = 50;

type StoredCase = Case & { record: MemoryRecord; suspected: Link[] };

/**
 * The older memories near one that it has never been linked to, since a pair that a person settled stays settled.
 * If it has waited for a judge, also those that the rules linked to it meanwhile.
 */
function* caseOf(db: Reader, call: Call, record: MemoryRecord, hasWaited: boolean): Work<StoredCase> {
  const comparable = {
    record,
    statement: readStatement(record.fact),
    vector: yield* db.vectorOf(record.seq),
  };
  const links = hasWaited ? yield* db.links(record.id) : [];
  const nearby: Nearby[] = [];
  const suspected: Link[] = [];
  for (const other of yield* findNearby(
    db,
    call,
    comparable,
    undefined,
    (one) => byNewest(record, one) < 0,
  )) {
    const sharesKey = record.key !== null && other.key === record.key;
    // In a batch, what the rules make of a pair has been acted on.
    const isOpen = other.isLikely || (!hasWaited && (other.relation || (call.judge && other.isNear)));
    if (sharesKey || !isOpen) continue;
    const link = links.find(({ otherId, otherConfirmed }) => otherId === other.id && !otherConfirmed);
    if (link && other.relation) suspected.push(link);
    else if (yield* db.wereLinked(record.id, other.id)) continue;
    nearby.push(other);
  }
  return { record, nearby, suspected };
}

export interface Relinking {
  links: Link[];
  unlinks: Link[];
  /** The ids of those that wait for a judge no longer. */
  judged: string[];
  notices: Notice[];
}

export async function planRelinking(
  call: Call,
  records: readonly MemoryRecord[],
  hasWaited: boolean,
): Promise<Relinking> {
  const cases: StoredCase[] = [];
  for (const record of records) {
    cases.push(await call.storage.read((db) => caseOf(db, call, record, hasWaited)));
    await giveWay();
  }
  const { rulings, notices } = await judgeAll(call, cases);
  const plan: Relinking = { links: [], unlinks: [], judged: [], notices };
  for (const [at, { record, nearby, suspected }] of cases.entries()) {
    const ruled = rulings[at] ?? new Map();
    for (const { id, relation: byRules } of nearby) {
      const relation = ruled.has(id) ? ruled.get(id) : byRules;
      const kind = relation === "denies" || relation === "conflicts" ? "conflict" : "duplicate";
      const made = suspected.find(({ otherId }) => otherId === id);
      if (relation && made?.kind !== kind)
        plan.links.push({ kind, queuedId: record.id, otherId: id, otherConfirmed: false });
      else if (!relation && made) plan.unlinks.push(made);
    }
    if (hasWaited && nearby.every(({ id }) => ruled.has(id))) plan.judged.push(record.id);
  }
  return plan;
}

/** Gives the links that were made. Either side may have been retired or settled meanwhile. */
export function* relink(db: Writer, call: Call, { links, unlinks, judged }: Relinking): Work<Link[]> {
  for (const id of judged) yield* db.setUnjudged(id, false);
  for (const link of unlinks) yield* db.unlink(link);
  const made = yield* mapInOrder(links, function* (link) {
    const { queuedId, otherId } = link;
    const sides = yield* mapInOrder([queuedId, otherId], db.get);
    const isOpen = (yield* db.links(queuedId)).some(
      (one) => one.otherId === otherId && one.kind === "duplicate",
    );
    if (
      !sides.every((side) => side && isLive(side, call.now)) ||
      (!isOpen && (yield* db.wereLinked(queuedId, otherId)))
    )
      return [];
    yield* db.link(link);
    return [link];
  });
  return made.flat();
}

/** A memory is compared with the older ones, so those need their vectors first. */
async function hasVectors(call: Call, isWhole: boolean): Promise<boolean> {
  if (call.embeddings.isOff) return true;
  const [vector] = await call.embeddings.attempt(["memory"]);
  // The language model alone can do with keywords.
  if (!vector) return !call.localJudge;
  return isWhole
    ? (await embed.run({ dropOthers: false }, call)).failed === 0
    : fillSomeVectors(call, vector.model);
}

interface Caught {
  /** Nothing in reach waits for a judge any more. */
  isComplete: boolean;
  links: Link[];
  notices: Notice[];
}

/** Has the memories judged that wait for it: all that the call sees, or so as not to hold it up, the latest few. */
export async function judgeWaiting(
  call: Call,
  { most, scope, onProgress }: { most?: number; scope?: ScopeKey; onProgress?(judged: number): void } = {},
): Promise<Caught> {
  const caught: Caught = { isComplete: true, links: [], notices: [] };
  if (!call.localJudge && !call.llm) return caught;
  const filter = {
    status: "all",
    has: "unjudged",
    alsoPrivate: true,
    ...(scope !== undefined && { scope }),
  } as const;
  const pageBefore = (before?: number) =>
    call.storage.read((db) => db.select(call, filter, { limit: most ?? PAGE_SIZE, before }));
  let page = await pageBefore();
  let judged = 0;
  try {
    if (page.length > 0 && !(await hasVectors(call, most === undefined)))
      return { ...caught, isComplete: false };
    while (page.length > 0) {
      const plan = await planRelinking(call, page, true);
      caught.links.push(...(await call.storage.write((db) => relink(db, call, plan))));
      judged += plan.judged.length;
      onProgress?.(judged);
      caught.notices = plan.notices.length > 0 ? plan.notices : caught.notices;
      if (plan.judged.length < page.length || page.length === most) return { ...caught, isComplete: false };
      page = await pageBefore(page.at(-1)?.seq);
    }
    return caught;
  } catch (error) {
    // They go on waiting, and the call that came by does its own job.
    if (!(error instanceof StilltrueError)) throw error;
    return { ...caught, isComplete: false };
  }
}
