import type { UpkeepNotes } from "../../model/upkeep.js";
import { hasLostData, type Inspection, type SchemaFault } from "../../storage/inspection.js";
import { counted } from "../../wording/text.js";
import { finishErasing } from "../erasing/finish.js";
import { diagnoseChains } from "./chains.js";
import { type Diagnosis, fixable, problem, type Workshop } from "./finding.js";
import { diagnoseRows } from "./rows.js";
import { type Counts, diagnoseUpkeep } from "./upkeep.js";

export const RESTORE =
  'Run "stilltrue backup list", then "stilltrue backup restore PATH", which keeps this store aside.';

export interface Examination {
  /** In the order in which they are to be mended. */
  diagnoses: Diagnosis[];
  /** Absent when the store cannot be read, and so must not be touched. */
  contents?: { counts: Counts; notes: Partial<UpkeepNotes> };
  /** Its size, if a server tells it. */
  bytes?: number;
}

export type Terms = Pick<Workshop, "now" | "allowContactDetails">;

const lacking = (faults: readonly SchemaFault[]) =>
  `Missing from the schema, or changed: ${faults.map(({ type, name }) => `${type} ${name}`).join(", ")}.`;

async function* diagnoseContents(
  inspection: Inspection,
  faults: readonly SchemaFault[],
  { allowContactDetails }: Terms,
): AsyncGenerator<Diagnosis> {
  const mode = await inspection.wrongJournalMode();
  if (mode !== undefined) {
    const message = `The journal mode is ${mode}, in which readers and writers block each other.`;
    yield fixable("journal-mode", message, "sets it to WAL", ({ storage }) => storage());
  }

  const guard = faults.filter(({ name }) => name === "one_holder_per_key");
  const blocked = guard.length > 0 && (await inspection.rivalHolders()).length > 0 ? guard : [];
  const rebuildable = faults.filter((fault) => !blocked.includes(fault));
  if (rebuildable.length > 0) {
    yield fixable("schema", lacking(rebuildable), "makes that anew", async ({ repairs }) =>
      (await repairs()).rebuild(rebuildable),
    );
  }
  if (blocked.length > 0)
    yield problem("schema", lacking(blocked), 'Settle the rival holders, then run "stilltrue doctor --fix".');

  const rows = await inspection.orphanedRows();
  if (rows > 0) {
    const message = `${counted(rows, "event, link or other record refers", "events, links or other records refer")} to a row that is gone.`;
    yield fixable("foreign-keys", message, "deletes those records", async ({ repairs }) =>
      (await repairs()).deleteOrphanedRows(),
    );
  }

  yield* diagnoseChains(inspection);
  yield* diagnoseRows(inspection, allowContactDetails);

  const entries = await inspection.orphanedEntries();
  if (entries > 0) {
    const message = `${counted(entries, "index entry is", "index entries are")} left from what was deleted or reworded by hand.`;
    yield fixable("orphaned-entries", message, "sweeps the indexes", async ({ storage }) =>
      (await storage()).write((db) => db.sweepIndexes()),
    );
  }

  if ((await inspection.unfinishedErasures()) > 0) {
    const message = "The bytes of something that was erased may still be in the store's files.";
    const effect = "takes them out, once no other process is in the middle of a read";
    yield fixable("unfinished-erasure", message, effect, async ({ storage }) => {
      const obstacle = await finishErasing(await storage());
      if (obstacle) throw obstacle;
    });
  }
}

/** All that can be learned from inside a store. */
export async function examine(inspection: Inspection, terms: Terms): Promise<Examination> {
  const [damage] = await inspection.damage();
  if (damage !== undefined) {
    const detail = damage.split("\n").at(-1);
    return { diagnoses: [problem("damaged", `The store fails its integrity check: ${detail}.`, RESTORE)] };
  }
  const faults = await inspection.schemaFaults();
  if (hasLostData(faults)) return { diagnoses: [problem("damaged", lacking(faults), RESTORE)] };

  const diagnoses: Diagnosis[] = [];
  for await (const diagnosis of diagnoseContents(inspection, faults, terms)) diagnoses.push(diagnosis);
  const byStatus = await inspection.countByStatus(terms.now);
  const { live = 0, pending = 0 } = byStatus;
  const total = Object.values(byStatus).reduce((sum, count) => sum + count, 0);
  const counts = { total, live, pending, dead: total - live - pending };
  const notes = await inspection.notes();
  return {
    diagnoses: [...diagnoses, ...diagnoseUpkeep(notes, counts, terms.now)],
    contents: { counts, notes },
  };
}
