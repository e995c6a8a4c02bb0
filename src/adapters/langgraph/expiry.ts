import type { Item } from "@langchain/langgraph-checkpoint";
import { StilltrueError } from "../../model/errors.js";

/** How long an item lasts: minutes, as in `PostgresStore`, or what `expires` takes, such as `"7d"` or a `Date`. */
export type Ttl = number | string | Date;

export type DefaultTtl = Ttl | ((item: Pick<Item, "namespace" | "key" | "value">) => Ttl | null | undefined);

/** A duration and not a date, since only the store knows its clock. */
export function expiresOf(ttl: Ttl | null | undefined): string | Date | undefined {
  if (typeof ttl !== "number") return ttl ?? undefined;
  if (ttl > 0 && Number.isFinite(ttl)) return `${Math.max(ttl * 60, 0.001).toFixed(3)}s`;
  throw new StilltrueError(
    "invalid",
    'ttl must be a number of minutes above 0, or text such as "7d" or "never".',
  );
}
