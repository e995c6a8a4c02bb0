import { isLive } from "../../model/ageing.js";
import type { Neighbour, Situation, Succession, Surroundings, Write } from "../../model/decision.js";
import { planSuccession } from "../../model/decision.js";
import { StilltrueError } from "../../model/errors.js";
import { wordsIn } from "../../model/fields.js";
import { isImported } from "../../model/holding.js";
import type { MemoryRecord, NewRecord } from "../../model/record.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { isRepeat } from "../../text/compare/relation.js";
import { readStatement } from "../../text/compare/statement.js";
import { contentMarks } from "../../text/redaction.js";
import { isRespelling } from "../../text/wording.js";
import { shadowedBy } from "../lookup.js";
import { holdsRedactedText } from "../redacted.js";
import type { Transaction } from "../transaction.js";
import type { Nearby } from "./compare.js";
import { findNearby, LATEST } from "./compare.js";
import type { Draft } from "./draft.js";
import { addsCommand } from "./draft.js";

/** The same words can come and go many times. The latest few say all that matters. */
export const MOST_ALIKE = 20;

/**
 * The refusal of a write that would bring back what was erased. A person may say anything anew.
 * After a whole scope is erased, so may an agent: its user starts afresh, and will tell it the same things.
 */
export function* refusalAsErased(db: Reader, draft: Draft): Work<StilltrueError | undefined> {
  const { record } = draft;
  const isImport = isImported(record);
  if (record.vouched && record.origin !== "tool" && !isImport) return undefined;
  const keys = yield* db.erasureKeys();
  if (keys.length === 0) return undefined;

  const kinds = yield* db.erasedAs(keys.flatMap((key) => contentMarks(key, record)));
  const refusal = (what: string) =>
    new StilltrueError("erased", `${what} Only a person can store it again, with stilltrue remember.`);
  if (kinds.some((kind) => isImport || kind !== "scope")) return refusal("A person has erased this fact.");
  return (yield* holdsRedactedText(db, record, [...Object.values(wordsIn(record)), draft.reason]))
    ? refusal("This contains text that a person has redacted.")
    : undefined;
}

/** The memories in the same words, in any status, newest first. */
export function* earlierRepeats(db: Reader, { record, entry }: Draft): Work<MemoryRecord[]> {
  const alike = yield* db.withText(entry.textHash, MOST_ALIKE);
  return alike.filter((stored) => isRepeat(record, stored) && !isRespelling(record.fact, stored.fact));
}

/** What holds a memory's key, and its related neighbours as they stand now. A ruling goes before the rules. */
function* surroundingsOf(
  db: Reader,
  record: NewRecord,
  nearby: readonly Nearby[],
  { corrects, rulings }: Pick<Surroundings, "corrects"> & Pick<Write, "rulings">,
  now: number,
): Work<Surroundings> {
  const neighbours: Neighbour[] = [];
  for (const [id, relation] of new Map([
    ...nearby.map(({ id, relation }) => [id, relation] as const),
    ...(rulings ?? []),
  ])) {
    const stored = relation && (yield* db.get(id));
    if (!stored || !isLive(stored, now)) continue;
    // Two files may differ only in case, so with no key neither spelling replaces the other.
    const isOtherName = relation === "repeats" && isRespelling(record.fact, stored.fact);
    neighbours.push({ record: stored, relation: isOtherName ? "conflicts" : relation });
  }
  return {
    corrects,
    neighbours,
    onKey: record.key === null ? [] : yield* db.onKey(record.scope, record.key),
  };
}

/** All that the decision on a write depends on, read under the lock. The comparison stands unless the scope has moved on. */
export function* gather(
  { db, call }: Transaction,
  draft: Draft,
  corrects: readonly MemoryRecord[],
): Work<Situation & { nearby: Nearby[] }> {
  const { record, compared, rulings } = draft;
  const isCurrent = compared && compared.edition === (yield* db.editionOf(record.scope));
  const nearby = isCurrent ? compared.nearby : yield* findNearby(db, call, draft, LATEST);
  const surroundings = yield* surroundingsOf(db, record, nearby, { corrects, rulings }, call.now);
  // Where the scope has a holder of the key, what is wider is hidden already.
  const isKeyFree = !surroundings.onKey.some((holder) => isLive(holder, call.now));
  return {
    ...surroundings,
    nearby,
    shadowed: isKeyFree ? yield* shadowedBy(db, record, call.now) : [],
    repeats: draft.isNoRepeat ? [] : yield* earlierRepeats(db, draft),
    addsCommand: addsCommand(record, [...corrects, ...surroundings.onKey]),
    refusal: yield* refusalAsErased(db, draft),
  };
}

/** What it would change to make a memory live that is stored already. */
export function* planFor(
  { db, call }: Transaction,
  record: MemoryRecord,
  intent: Pick<Surroundings, "corrects"> & Pick<Write, "rulings">,
): Work<Succession> {
  const comparable = {
    record,
    statement: readStatement(record.fact),
    vector: yield* db.vectorOf(record.seq),
  };
  const nearby = yield* findNearby(db, call, comparable, LATEST);
  return planSuccession(record, yield* surroundingsOf(db, record, nearby, intent, call.now), call.now);
}
