import type { ImportTie } from "./import-tie.js";
import type { EventRecord, Link, NewRecord, Standing } from "./record.js";

/** What an event keeps of its memory as it was until then. `confirmedAt` is null if it was undated. */
export type Snapshot = Pick<
  Standing,
  "state" | "confidence" | "expiresAt" | "supersededBy" | "depth" | "pinned" | "vouched"
> & { confirmedAt: number | null };

export interface DossierEvent extends Omit<EventRecord, "memoryId"> {
  /** Sorts it among the events of other memories. Without it, it comes after all that are stored. */
  order: number | null;
  before: Snapshot | null;
}

/** A settled link keeps a pair that a person has judged from being linked again. */
export type DossierLink = Omit<Link, "kind"> & { kind: Link["kind"] | "settled" };

/** A memory with all else that a store keeps of it, but for what can be computed again. */
export interface Dossier {
  record: NewRecord;
  /** Oldest first. */
  events: DossierEvent[];
  /** Only those to memories that were written before it. */
  links: DossierLink[];
  ties: Omit<ImportTie, "memoryId" | "scope">[];
}

/** How far a store had come at some moment: the `seq` of its latest memory, event and erasure. */
export interface Extent {
  memory: number;
  event: number;
  erasure: number;
}

/** The memory as it stood before an event. */
export function rewound<Stored extends NewRecord>(
  record: Stored,
  { confirmedAt, ...rest }: Snapshot,
): Stored {
  const hasChangedState = rest.state !== record.state;
  return {
    ...record,
    ...rest,
    confirmedAt: confirmedAt ?? record.createdAt,
    undated: confirmedAt === null,
    ...(hasChangedState && { retiredAt: null, changedByAgent: false }),
  };
}

/** Of two records with one id, from two stores. Its words may have been redacted or edited in either. */
export function isSameMemory(a: NewRecord, b: NewRecord): boolean {
  return a.scope === b.scope && a.createdAt === b.createdAt;
}
