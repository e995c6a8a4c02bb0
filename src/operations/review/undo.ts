import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Work } from "../../storage/work.js";
import * as field from "../input/fields.js";
import type { Change } from "../journal.js";
import { defineOperation, refuseBeyondToken } from "../operation.js";
import { type Changed, type Transaction, transactOnOne } from "../transaction.js";

/** Being used is no change, and nor is what a check or a citation finds. */
function standingOf({
  lastUsedAt: _used,
  daysUsed: _days,
  citations: _followed,
  checks,
  ...rest
}: MemoryRecord): unknown {
  return JSON.parse(JSON.stringify([rest, checks.map(({ check }) => check)]));
}

function changedSince(id: string): StilltrueError {
  return new StilltrueError(
    "stale",
    `Memory ${id} has changed since, so this cannot be undone. See its history.`,
  );
}

/** Each memory must stand as the decision left it. */
function* refuseIfChanged({ db }: Transaction, steps: readonly Change[]): Work<void> {
  const left = new Map(steps.flatMap((step) => (step.did === "link" ? [] : [[step.after.id, step.after]])));
  for (const [id, after] of left) {
    const stored = yield* db.get(id);
    if (!stored || !isDeepStrictEqual(standingOf(stored), standingOf(after))) throw changedSince(id);
  }
}

function* reverse(tx: Transaction, step: Change): Work<void> {
  const { db } = tx;
  if (step.did === "link") return yield* step.before ? db.link(step.before) : db.unlink(step.link);
  if (step.did === "insert") return yield* db.delete(step.after);
  const { id, key, scope, state, depth } = step.before;
  const holders = key !== null && state === "live" ? yield* db.onKey(scope, key) : [];
  const newcomer = holders.find((holder) => holder.id !== id && holder.depth === depth);
  if (newcomer) throw changedSince(newcomer.id);
  yield* db.update((yield* db.get(id)) ?? step.after, step.before, tx.event("undone"));
}

export const undo = defineOperation({
  input: z.strictObject({ id: field.id }),
  access: "person",
  async run({ id }, call): Promise<Changed<"undone">> {
    const steps = call.journal.lastOn(call, id);
    const undone = await transactOnOne(call, function* (tx) {
      refuseBeyondToken(call, (yield* tx.find(id)).scope);
      if (!steps) {
        throw new StilltrueError(
          "invalid",
          `You have made no recent decision on memory ${id} since this store was opened. Use restore to bring back a retired memory.`,
        );
      }
      yield* refuseIfChanged(tx, steps);
      for (const step of steps.toReversed()) yield* reverse(tx, step);
      return yield* tx.answer("undone", yield* tx.find(id));
    });
    if (steps) call.journal.remove(steps);
    return undone;
  },
});
