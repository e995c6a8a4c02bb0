import { lacks, ORPHANED_RECORDS } from "../../sql/inspection.js";
import { LENGTHS } from "../posting-cache.js";

/** Each foreign key but `superseded_by`. `REPLACE` and a changed id get round the triggers that guard them. */
export const ORPHANED_ROWS = [
  ...ORPHANED_RECORDS,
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
