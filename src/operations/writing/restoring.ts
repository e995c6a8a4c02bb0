import { endOfWorkingNote } from "../../model/expiry.js";
import type { MemoryRecord } from "../../model/record.js";
import { isLive } from "../../model/status.js";
import type { Work } from "../../storage/work.js";
import { headOfChain } from "../reading/find.js";
import type { Changed, Ledger } from "./ledger.js";
import { type Effects, plan, succeed } from "./succeed.js";

export type RestoreResult = Changed<"restored"> & Effects;

/** An expiry that has passed would undo the restore at once, so it gets its first span again. */
function renewedExpiry(
  { expiresAt, confirmedAt, createdAt, tier }: MemoryRecord,
  now: number,
): number | null {
  if (expiresAt === null || expiresAt > now) return expiresAt;
  if (tier === "session") return endOfWorkingNote(now);
  const span = expiresAt - Math.min(confirmedAt, createdAt);
  return span > 0 ? now + span : null;
}

/** Makes a memory the one that is served, in place of whatever holds its key or heads its chain. */
export function* applyRestore(ledger: Ledger, record: MemoryRecord): Work<RestoreResult> {
  const { db, call } = ledger;
  const head = yield* headOfChain(db, record);
  const corrects =
    head.id !== record.id && head.scope === record.scope && isLive(head, call.now) ? [head] : [];
  const restored = {
    state: "live",
    supersededBy: null,
    retiredAt: null,
    vouched: true,
    changedByAgent: false,
    reviewedAt: call.now,
    expiresAt: renewedExpiry(record, call.now),
  } as const;
  const succession = yield* plan(ledger, { ...record, ...restored }, { corrects, temporary: false });
  const effects = yield* succeed(
    ledger,
    { id: record.id, reason: `${record.id} was restored` },
    succession,
    (depth) => ledger.change(record, { ...restored, depth }, "restored"),
  );
  return { outcome: "restored", ...effects };
}
