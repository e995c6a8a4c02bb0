import { isDeepStrictEqual } from "node:util";
import type { MemoryRecord } from "../../model/record.js";
import type { InspectedRow } from "../../storage/inspection.js";
import { mapInOrder } from "../../storage/work.js";
import { inBatches } from "../batches.js";
import { indexEntryOf } from "../writing/index-entry.js";
import type { Workshop } from "./finding.js";
import { readsLikeCommand, refusalOf } from "./screening.js";

/** The ids of memories, each with the length of its fact. */
export type Marked = Map<string, number>;

const inBatchesOfIds = (marked: Marked, write: (ids: string[]) => Promise<unknown>) =>
  inBatches([...marked.keys()], write, (id) => marked.get(id) ?? 0);

/** A memory with no entry is searched as it stands, so keeping its words out takes an entry that has none. */
const wordlessEntry = ({ scope }: MemoryRecord) =>
  indexEntryOf({ fact: "", subject: null, key: null, scope });

function isInUse({ state, changedByAgent }: MemoryRecord): boolean {
  return state === "live" || state === "pending" || changedByAgent;
}

export function isWithdrawn({ record, textHash }: InspectedRow): boolean {
  return !isInUse(record) && textHash === wordlessEntry(record).textHash;
}

/** Takes memories that the screen refuses out of service, review and keyword search. Their text stays. */
export function withdraw(marked: Marked, workshop: Workshop): Promise<void> {
  const { storage, now, allowContactDetails } = workshop;
  return inBatchesOfIds(marked, async (batch) =>
    (await storage()).write(function* (db) {
      for (const record of yield* mapInOrder(batch, db.get)) {
        if (!record || !refusalOf(record, allowContactDetails)) continue;
        yield* db.rewrite(record, wordlessEntry(record));
        if (!isInUse(record)) continue;
        const state = record.state === "superseded" ? record.state : "forgotten";
        yield* db.update(
          record,
          { ...record, state, retiredAt: record.retiredAt ?? now, changedByAgent: false, request: null },
          {
            type: "forgotten",
            at: now,
            actor: "person",
            reason: "doctor found text that the screen refuses",
          },
        );
      }
    }),
  );
}

/** The slow part is done before the store is locked. What is edited meanwhile is left for the next run. */
export function reindex(marked: Marked, workshop: Workshop, { isScreened = false } = {}): Promise<void> {
  return inBatchesOfIds(marked, async (batch) => {
    const storage = await workshop.storage();
    const records = (await storage.read((db) => mapInOrder(batch, db.get)))
      .filter((record) => record !== undefined)
      .filter((record) => isScreened || !refusalOf(record, workshop.allowContactDetails));
    const entries = records.map((record) => ({
      record,
      entry: indexEntryOf(record),
      instructionLike: readsLikeCommand(record),
    }));
    await storage.write(function* (db) {
      for (const { record, entry, instructionLike } of entries) {
        const latest = yield* db.get(record.id);
        const isAsRead = isDeepStrictEqual(latest, { ...record, lastUsedAt: latest?.lastUsedAt });
        if (isAsRead) yield* db.rewrite({ ...record, instructionLike }, entry);
      }
    });
  });
}
