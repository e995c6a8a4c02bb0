import type { Inspection } from "../inspection.js";
import { mapInOrder, type Work } from "../work.js";
import { brokenLinks } from "./chains.js";
import { countReader } from "./counts.js";
import { erasureReader } from "./erasures.js";
import type { Sql } from "./sql.js";

/** The rows of a table that belong to nothing. */
export interface Orphans {
  table: string;
  where: string;
}

export const lacks = (parent: string, match: string) =>
  `NOT EXISTS (SELECT 1 FROM ${parent} parent WHERE ${match})`;

/** Each foreign key that both databases have, but `superseded_by`. */
export const ORPHANED_RECORDS = [
  { table: "event", key: "seq", where: lacks("memory", "parent.seq = memory_seq") },
  {
    table: "link",
    key: "queued_id, other_id",
    where: `${lacks("memory", "parent.id = queued_id")} OR ${lacks("memory", "parent.id = other_id")}`,
  },
  { table: "imported", key: "scope, origin, ref", where: lacks("memory", "parent.id = memory_id") },
  { table: "fingerprint", key: "erasure, digest", where: lacks("erasure", "parent.seq = erasure") },
];

const RIVAL_HOLDERS = `
SELECT id FROM (
  SELECT id, seq, count(*) OVER (PARTITION BY scope, key, depth) AS holders
  FROM memory WHERE key IS NOT NULL AND state = 'live'
) counted WHERE holders > 1 ORDER BY seq`;

function parsed([name, value]: [string, string]): [string, unknown][] {
  try {
    return [[name, JSON.parse(value)]];
  } catch {
    // A note that was spoilt by hand is as good as none.
    return [];
  }
}

type Own = "damage" | "wrongJournalMode" | "schemaFaults" | "page";

/** The questions that are the same on both databases. `ask` runs one. */
export function sharedInspection(
  sql: Sql,
  ask: <Answer>(question: () => Work<Answer>) => Promise<Answer>,
  orphans: { rows: readonly Orphans[]; entries: readonly Orphans[] },
): Omit<Inspection, Own> {
  async function countAll(kinds: readonly Orphans[]): Promise<number> {
    const count = ({ table, where }: Orphans) =>
      sql.values<number>(`SELECT count(*) FROM ${table} WHERE ${where}`);
    return (await ask(() => mapInOrder(kinds, count))).flat().reduce((sum, one) => sum + one);
  }
  return {
    countByStatus: (now) => ask(() => countReader(sql).countByStatus({ scope: "all", now })),
    async notes() {
      const notes = await ask(() => sql.tuples<[string, string]>("SELECT name, value FROM upkeep"));
      return Object.fromEntries(notes.flatMap(parsed));
    },
    brokenLinks: () => ask(() => brokenLinks(sql)),
    liveButReplaced: () =>
      ask(() =>
        sql.values("SELECT id FROM memory WHERE state = 'live' AND superseded_by <> '' ORDER BY seq"),
      ),
    rivalHolders: () => ask(() => sql.values(RIVAL_HOLDERS)),
    orphanedRows: () => countAll(orphans.rows),
    orphanedEntries: () => countAll(orphans.entries),
    unfinishedErasures: async () => (await ask(() => erasureReader(sql).unscrubbedErasures())).length,
  };
}
