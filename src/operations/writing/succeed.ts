import { relationOf } from "../../compare/relation.js";
import { readStatement } from "../../compare/statement.js";
import type { Memory } from "../../model/memory.js";
import { toMemory } from "../../model/presentation.js";
import type { MemoryRecord, NewRecord } from "../../model/record.js";
import { planSuccession, type Succession } from "../../model/succession.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { presentAll, rivalsOf } from "../reading/present.js";
import { frameHashOf } from "./draft.js";
import type { Ledger } from "./ledger.js";

/** Bounds the work of one write, however many memories begin alike. */
const MOST_NEIGHBOURS = 20;

/** What became of other memories when one went live. */
export interface Effects {
  /** Now superseded. */
  replaced: Memory[];
  /** Hidden until this one expires. */
  overrides: Memory[];
  /** Still live, and at odds with this one. */
  conflicts: Memory[];
}

export function noEffects(): Effects {
  return { replaced: [], overrides: [], conflicts: [] };
}

/** Works out, from what is stored now, what making this memory live would change. */
export function* plan(
  { db, call }: Ledger,
  record: NewRecord,
  { corrects, temporary }: { corrects: readonly MemoryRecord[]; temporary: boolean },
  statement = readStatement(record.fact),
): Work<Succession> {
  const onKey = record.key === null ? [] : yield* db.onKey(record.scope, record.key);
  const alike = yield* db.withFrame(frameHashOf(record.scope, statement), call.now, MOST_NEIGHBOURS);
  const neighbours = alike.flatMap((stored) => {
    const relation = relationOf(record, statement, stored);
    return relation ? [{ record: stored, relation }] : [];
  });
  return planSuccession(record, temporary, { corrects, onKey, neighbours }, call.now);
}

/** Carries out a plan. `goLive` runs once the key is free, since the database admits one holder. */
export function* succeed(
  ledger: Ledger,
  { id, reason }: { id: string; reason: string | null },
  succession: Succession,
  goLive: (depth: number) => Work<MemoryRecord>,
): Work<{ memory: Memory } & Effects> {
  const { db, call } = ledger;
  for (const record of succession.releases) yield* ledger.change(record, { state: "expired" }, "expired");
  const replaced = yield* mapInOrder(succession.replaces, ({ record, why }) =>
    ledger.retire(record, id, reason ?? why),
  );
  const covered = yield* mapInOrder(succession.covers, (record) => {
    const changedByAgent = record.changedByAgent || ledger.overrules(record);
    return ledger.change(record, { changedByAgent }, "overridden", reason);
  });
  const live = yield* goLive(succession.depth);
  for (const other of succession.conflicts) {
    yield* db.link({ kind: "conflict", queuedId: id, otherId: other.id, otherConfirmed: false });
  }
  for (const other of succession.resembles.slice(0, 1)) {
    yield* db.link({ kind: "duplicate", queuedId: id, otherId: other.id, otherConfirmed: false });
  }
  const rivals = yield* rivalsOf(db, call, live);
  const inOtherScopes = rivals.conflicts.filter(({ scope }) => scope !== live.scope);
  return {
    memory: toMemory(live, rivals, call.now),
    replaced: yield* presentAll(db, call, replaced),
    overrides: yield* presentAll(db, call, covered),
    conflicts: yield* presentAll(db, call, [...succession.conflicts, ...inOtherScopes]),
  };
}
