import type { ScopeKey } from "./scope.js";

/** Ties a record of another tool to the memory that stands for it, so that the next import can follow a change. */
export interface ImportTie {
  scope: ScopeKey;
  /** The name of a file that is mirrored, and a digest of any other's. */
  origin: string;
  /** A digest of the record's id, or of its words. */
  ref: string;
  memoryId: string;
  /** A digest of what the record said when it was last imported. */
  version: string;
  /** `over`: the source says that it has ended. `removed`: it left the source, and the import retired it. */
  state: "present" | "over" | "removed";
  /** The `ref` of its replacement, until that has been imported too. */
  successor: string | null;
}
