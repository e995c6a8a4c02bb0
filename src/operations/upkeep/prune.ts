import * as z from "zod";
import type { Memory } from "../../model/memory.js";
import { toMemory } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import { fateInPrune, wasAffirmed } from "../../model/review.js";
import type { Reader } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { holdToPreview, previewInput } from "../erase/preview.js";
import { finishErasing } from "../erase/removal.js";
import { scan } from "../lookup.js";
import { type Call, defineOperation, isBeyondToken, onALargeStore } from "../operation.js";
import { inBatches, type Transaction, transact } from "../transaction.js";

export interface PruneResult {
  /** The unused memories that were archived. `restore` makes one live again. */
  archived: Memory[];
  /** The memories that were deleted for good, as they were just before. */
  deleted: Memory[];
  dryRun: boolean;
  /** Given by a dry run. Pass it to the real call, which then fails as `stale` if it would affect other memories. */
  preview?: string;
}

function* fateOf(
  db: Reader,
  call: Call,
  record: MemoryRecord,
  purge: boolean,
): Work<ReturnType<typeof fateInPrune>> {
  const fate = fateInPrune(record, purge, call, call.now);
  return fate === "archive" && wasAffirmed(yield* db.events([record])) ? "keep" : fate;
}

function* findDue(db: Reader, call: Call, purge: boolean): Work<MemoryRecord[]> {
  const due: MemoryRecord[] = [];
  yield* scan(db, call, { status: "all" }, function* (page) {
    for (const record of page) if ((yield* fateOf(db, call, record, purge)) !== "keep") due.push(record);
  });
  return due.filter(({ scope }) => !isBeyondToken(call, scope)).reverse();
}

const WHY_ARCHIVED = "unused, and no person said or confirmed it";

/** Judges the memory again, as it may have been confirmed or restored since it was found. */
function* carryOut(tx: Transaction, id: string, purge: boolean): Work<MemoryRecord[]> {
  const { db, call } = tx;
  const record = yield* db.get(id);
  const fate = record ? yield* fateOf(db, call, record, purge) : "keep";
  if (!record || fate === "keep") return [];
  if (fate === "delete") yield* db.delete(record);
  else yield* tx.change(record, { state: "archived", retiredAt: call.now }, "archived", WHY_ARCHIVED);
  return [record];
}

export const prune = defineOperation({
  input: z.strictObject({
    purge: z
      .boolean()
      .default(false)
      .describe("Also deletes memories that expired, or were superseded or forgotten, long enough ago."),
    dryRun: z.boolean().default(false).describe("Only reports what would be archived or deleted."),
    preview: previewInput,
  }),
  access: "person",
  blocks: onALargeStore,
  async run({ purge, dryRun, preview }, call): Promise<PruneResult> {
    await call.usage.flush();
    const due = await call.storage.read((db) => findDue(db, call, purge));
    const result: PruneResult = {
      archived: [],
      deleted: [],
      dryRun,
      ...holdToPreview(due, { dryRun, preview }),
    };
    await inBatches(due, async (batch) => {
      const done = dryRun
        ? batch
        : (await transact(call, (tx) => mapInOrder(batch, ({ id }) => carryOut(tx, id, purge)))).flat();
      for (const record of done) {
        const archives = fateInPrune(record, purge, call, call.now) === "archive";
        const after = archives && !dryRun ? { ...record, state: "archived" as const } : record;
        result[archives ? "archived" : "deleted"].push(toMemory(after, { conflicts: [] }, call.now));
      }
    });
    if (!dryRun) await finishErasing(call.storage);
    return result;
  },
});
