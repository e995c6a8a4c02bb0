import type { Clause } from "../clause.js";
import type { Statement } from "../statement.js";

export type Parsed = Statement & { clause: Clause };

/** A new fact and a stored one, whose frames differ. */
export interface Pair {
  said: Parsed;
  known: Parsed;
  /** 0 with no embedder. It may be crude, so it can link two facts and never retire one. */
  similarity: number;
}

/** Nothing else is said that retiring the stored fact would lose, or that narrows the new one. */
export function saysNothingMore({ tail }: Statement): boolean {
  return tail === "none" || tail === "remark";
}
