import { type AttachedCheck, identityOf, MOST_CHECKS } from "../../model/attached-checks.js";
import type { Check } from "../../model/check.js";
import type { AttachedCitation } from "../../model/citation.js";
import { decide } from "../../model/decision.js";
import type { ExpiryRule } from "../../model/expiry.js";
import type { Memory, Notice } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Work } from "../../storage/work.js";
import { withoutRedactedLines } from "../redacted.js";
import type { Transaction } from "../transaction.js";
import type { Applied } from "./apply.js";
import { apply } from "./apply.js";
import type { Nearby } from "./compare.js";
import type { Draft } from "./draft.js";
import { gather } from "./gather.js";

const MOST_NEAREST = 3;
const LONGEST_QUOTE = 500;

/** A long fact is cut to its first 500 characters. */
type NearMemory = Pick<Memory, "id" | "fact" | "key"> & {
  /** About the cosine of the two, or null if it was found by its words. */
  similarity: number | null;
};

export interface WriteResult extends Applied {
  /** The three live memories of its scope that are most like it, in case it should have corrected one of them. */
  nearest: NearMemory[];
  /** When the memory expires, and which rule said so. A duplicate that keeps its expiry has the rule `unchanged`. */
  expiry: { expiresAt: string | null; rule: ExpiryRule | "unchanged"; message: string };
  /** Such as `claim-false` if the project's files contradict the fact already, and `not-judged` if the judge will compare it later. */
  notices: Notice[];
  /** Given with a `quote`: whether it made this count as the person's own word. */
  attested?: boolean;
}

function nearestOf(candidates: readonly Nearby[], { memory, replaced, overrides }: Applied): NearMemory[] {
  const told = [memory, ...replaced, ...overrides].map(({ id }) => id);
  return candidates
    .filter(({ id, isNear, relation }) => (isNear || relation) && !told.includes(id))
    .slice(0, MOST_NEAREST)
    .map(({ id, fact, key, similarity }) => ({
      id,
      key,
      similarity: similarity === undefined ? null : Math.round(similarity * 100) / 100,
      fact: fact.slice(0, LONGEST_QUOTE).toWellFormed(),
    }));
}

/** A repeat adds no row, so its writer must hear when it did not add the checks either. */
function checksLeftOut({ record }: Draft, kept: readonly AttachedCheck[]): Notice[] {
  const has = (check: Check) => kept.some((one) => identityOf(one.check) === identityOf(check));
  if (record.checks.every(({ check, derived }) => derived || has(check))) return [];
  const message = `This fact was stored already, and some of the checks were not added to it. Only a person can add checks this way, up to ${MOST_CHECKS}. Use correct to set a memory's checks.`;
  return [{ code: "checks-left-out", message }];
}

function citationsLeftOut({ record }: Draft, { outcome, memory }: Applied): Notice[] {
  const isKept = (one: AttachedCitation) =>
    one.derived || memory.citations.some(({ text }) => text === one.text);
  if (outcome !== "duplicate" || (record.citations ?? []).every(isKept)) return [];
  return [
    {
      code: "citations-left-out",
      message:
        "This fact was stored already, and the citations were not added to it. Use confirm to add them.",
    },
  ];
}

/** Whether a judge has yet to see it: it came in a batch or beside another writer's, or the judge was unavailable. */
function awaitsJudge(draft: Draft, nearby: readonly Nearby[], { replaced }: Applied): boolean {
  const isOpen = ({ id, isLikely }: Nearby) =>
    isLikely && !draft.rulings?.has(id) && !replaced.some((old) => old.id === id);
  return draft.isUnjudged || nearby.some(isOpen);
}

/** The one way in for a new memory: gather what is stored, decide, and apply that. */
export function* commit(
  tx: Transaction,
  prepared: Draft,
  corrects: readonly MemoryRecord[] = [],
): Work<WriteResult> {
  const record = yield* withoutRedactedLines(tx.db, prepared.record);
  const draft = record === prepared.record ? prepared : { ...prepared, record };
  const situation = yield* gather(tx, draft, corrects);
  const decision = decide(draft, situation, tx.call, tx.call.now);
  const applied = yield* apply(tx, draft, decision);

  const isNew = applied.outcome === "stored" || decision.action === "approve";
  if (isNew && awaitsJudge(draft, situation.nearby, applied))
    yield* tx.db.setUnjudged(applied.memory.id, true);

  const { expiresAt } = applied.memory;
  const { rule, message } =
    expiresAt === toIso(draft.expiry.expiresAt)
      ? draft.expiry
      : ({ rule: "unchanged", message: "as before" } as const);
  const repeated =
    applied.outcome === "duplicate" && draft.statesChecks && (yield* tx.find(applied.memory.id));
  return {
    ...applied,
    nearest: nearestOf(situation.nearby, applied),
    expiry: { expiresAt, rule, message },
    notices: [
      ...draft.notices,
      ...(repeated ? checksLeftOut(draft, repeated.checks) : []),
      ...citationsLeftOut(draft, applied),
    ],
  };
}
