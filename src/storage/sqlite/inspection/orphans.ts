import { LENGTHS } from "../posting-cache.js";

const lacks = (parent: string, match: string) => `NOT EXISTS (SELECT 1 FROM ${parent} parent WHERE ${match})`;

/** Each foreign key but `superseded_by`. `REPLACE` and a changed id get round the triggers that guard them. */
export const ORPHANED_ROWS = [
  { table: "event", key: "seq", where: lacks("memory", "parent.seq = memory_seq") },
  {
    table: "link",
    key: "queued_id, other_id",
    where: `${lacks("memory", "parent.id = queued_id")} OR ${lacks("memory", "parent.id = other_id")}`,
  },
  { table: "imported", key: "scope, origin, ref", where: lacks("memory", "parent.id = memory_id") },
  { table: "fingerprint", key: "erasure, digest", where: lacks("erasure", "parent.seq = erasure") },
  { table: "vector", key: "n", where: lacks("vector_space", "parent.id = space") },
];

/** What `sweepIndexes` takes out. */
export const ORPHANED_ENTRIES = [
  {
    table: "term_index",
    where: lacks("memory", `parent.seq = term_index.rowid / ${LENGTHS} AND text_hash IS NOT NULL`),
  },
  { table: "vector", where: lacks("memory", "parent.seq = memory_seq") },
];
