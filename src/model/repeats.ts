import { isPersonsOwnWords } from "./holding.js";
import type { MemoryRecord, NewRecord } from "./record.js";
import { statusOf } from "./status.js";

/** What becomes of a write whose scope, key and text are stored already. */
export type RepeatVerdict =
  | { action: "write" }
  | { action: "hold"; why: string }
  | { action: "keep" | "confirm" | "approve"; existing: MemoryRecord };

/** `earlier` holds the same words in any status, newest first. */
export function judgeRepeat(
  write: NewRecord,
  isHeld: boolean,
  earlier: readonly MemoryRecord[],
  now: number,
): RepeatVerdict {
  const [latest] = earlier;
  if (!latest) return { action: "write" };
  const live = earlier.find((record) => statusOf(record, now) === "live");
  if (write.origin === "import" || write.trigger === "import")
    return { action: "keep", existing: live ?? latest };

  // An agent's repeat is often recalled text, which must not keep itself fresh.
  const vouches = write.actor === "person" && !isHeld;
  if (live) {
    if (live.tier === "session" && write.tier === "durable") return { action: "write" };
    return { action: vouches ? "confirm" : "keep", existing: live };
  }
  switch (statusOf(latest, now)) {
    case "pending":
      return { action: vouches && isPersonsOwnWords(write) ? "approve" : "keep", existing: latest };
    case "rejected":
      return vouches && isPersonsOwnWords(write) ? { action: "write" } : { action: "keep", existing: latest };
    case "superseded":
    case "forgotten":
      return write.actor === "agent"
        ? { action: "hold", why: `it repeats ${latest.id}, which was ${latest.state}` }
        : { action: "write" };
    default:
      return { action: "write" };
  }
}
