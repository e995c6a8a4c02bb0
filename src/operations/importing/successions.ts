import type { Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import type { Call } from "../operation.js";

const BATCH_SIZE = 500;
/** Only this far is a loop looked for, or a long chain would cost its square. Readers survive a longer one. */
const LONGEST_LOOP = 50;

function* leadsTo(db: Writer, from: string, to: string): Work<boolean> {
  let id: string | null | undefined = from;
  for (let steps = 0; id && id !== to && steps < LONGEST_LOOP; steps++)
    id = (yield* db.get(id))?.supersededBy;
  return id === to;
}

function* joinBatch(db: Writer): Work<number> {
  const due = yield* db.importSuccessions(BATCH_SIZE);
  for (const { successorId, ...tie } of due) {
    const record = yield* db.get(tie.memoryId);
    const isOpen = record?.state === "superseded" && record.supersededBy === null;
    if (isOpen && !(yield* leadsTo(db, successorId, record.id))) yield* db.pointTo(record, successorId);
    yield* db.saveImportTie({ ...tie, successor: null });
  }
  return due.length;
}

/** Points each replaced record to its successor, wherever in the source that stood. */
export async function joinSuccessions({ storage }: Call): Promise<void> {
  while ((await storage.write(joinBatch)) === BATCH_SIZE);
}
