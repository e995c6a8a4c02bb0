import { StilltrueError } from "../../model/errors.js";
import type { MemoryRecord } from "../../model/record.js";
import type { Work } from "../../storage/work.js";
import { findLive } from "../reading/find.js";
import type { Ledger } from "./ledger.js";

/** A successor must be live, so that no chain loops, and in the same scope, so that all who saw the old see the new. */
export function* checkSuccessor({ db, call }: Ledger, record: MemoryRecord, id: string | null): Work<void> {
  if (id === null) return;
  const successor = yield* findLive(db, call, id);
  if (successor.id === record.id || successor.scope !== record.scope) {
    throw new StilltrueError(
      "invalid",
      "supersededBy must be another memory in the same scope. Name one, or leave it out.",
    );
  }
}
