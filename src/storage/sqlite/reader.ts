import type { Status } from "../../model/memory.js";
import type { ProjectRecord } from "../../model/project.js";
import type { EventRecord, Link } from "../../model/record.js";
import { scopesSeenFrom } from "../../model/scope.js";
import type { Reader } from "../storage.js";
import { ready } from "../work.js";
import { dossiersOf, extentOf } from "./dossiers.js";
import { erasureReader } from "./erasures.js";
import { importTieReader } from "./import-ties.js";
import { neighboursOf } from "./neighbours.js";
import { fromRow, fromSqlTime, type MemoryRow } from "./rows.js";
import { STATUS, selection } from "./selection.js";
import type { Statements } from "./statements.js";
import type { TermIndex } from "./term-index.js";
import { tokenReader } from "./tokens.js";
import type { VectorIndex } from "./vector-index.js";

const VERSIONS = `
WITH RECURSIVE version (id) AS (
  SELECT :id
  UNION SELECT id FROM memory WHERE key = :key AND scope = :scope
  UNION SELECT superseded_by FROM memory JOIN version USING (id) WHERE superseded_by IS NOT NULL
  UNION SELECT memory.id FROM memory JOIN version ON superseded_by = version.id
)
SELECT memory.* FROM version CROSS JOIN memory USING (id) ORDER BY seq`;

export function createReader(sql: Statements, index: TermIndex, vectors: VectorIndex): Reader {
  const records = (...query: Parameters<Statements["rows"]>) => sql.rows<MemoryRow>(...query).map(fromRow);
  const erasures = erasureReader(sql);

  return {
    get: (id) => ready(records("SELECT * FROM memory WHERE id = ?", [id])[0]),

    has: (id) => ready(sql.values("SELECT 1 FROM memory WHERE id = ?", [id]).length > 0),

    select(view, filter, { limit, before }) {
      const { sql: from, parameters } = selection(view, filter);
      const page = `${before === undefined ? "" : "AND m.seq < :before"} ORDER BY m.seq DESC LIMIT +:limit`;
      return ready(records(`SELECT m.* ${from} ${page}`, { ...parameters, before, limit }));
    },

    count(view, filter) {
      const { sql: from, parameters } = selection(view, filter);
      return ready(sql.values<number>(`SELECT count(*) ${from}`, parameters)[0] ?? 0);
    },

    countByStatus(view, scope) {
      const { sql: from, parameters } = selection(view, { status: "all", scope });
      const rows = sql.rows<{ status: Status; count: number }>(
        `SELECT ${STATUS} AS status, count(*) AS count ${from} GROUP BY 1`,
        parameters,
      );
      return ready(Object.fromEntries(rows.map(({ status, count }) => [status, count])));
    },

    countByScope(view, limit) {
      const { sql: from, parameters } = selection(view, { status: "all" });
      return ready(
        sql.rows(
          `SELECT m.scope, count(*) FILTER (WHERE ${STATUS} = 'live') AS live, count(*) AS total ${from}
           GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT :limit`,
          { ...parameters, limit },
        ),
      );
    },

    countByAge(view, filter, since) {
      const { sql: from, parameters } = selection(view, filter);
      const column = since === "createdAt" ? "m.created_at" : "m.confirmed_at";
      return ready(
        sql.rows(
          `SELECT max(0, CAST(julianday(:now) - julianday(${column}) AS INTEGER)) AS days, count(*) AS count
           ${from} GROUP BY 1`,
          parameters,
        ),
      );
    },

    soonestToExpire(view, filter, limit) {
      const { sql: from, parameters } = selection(view, filter);
      return ready(
        records(`SELECT m.* ${from} ORDER BY m.expires_at, m.seq LIMIT :limit`, { ...parameters, limit }),
      );
    },

    topics(view, limit) {
      const { sql: from, parameters } = selection(view, { status: ["live"], pinned: false });
      return ready(
        sql.rows(
          `SELECT coalesce(m.subject, m.key, m.kind) AS name, count(*) AS count ${from}
           GROUP BY 1 ORDER BY 2 DESC, max(m.seq) DESC LIMIT :limit`,
          { ...parameters, limit },
        ),
      );
    },

    onKey: (scope, key) =>
      ready(
        records("SELECT * FROM memory WHERE scope = ? AND key = ? AND state = 'live' ORDER BY depth", [
          scope,
          key,
        ]),
      ),

    // The plus in `LIMIT +?` keeps SQLite from planning the statement anew on each run.
    withText: (textHash, limit) =>
      ready(
        records("SELECT * FROM memory WHERE text_hash = ? ORDER BY seq DESC LIMIT +?", [textHash, limit]),
      ),

    neighbours: (...query) => ready(neighboursOf(sql, ...query)),

    versions: ({ id, key, scope }) => ready(records(VERSIONS, { id, key, scope })),

    events(of) {
      const rows = sql.rows<Omit<EventRecord, "at"> & { at: string }>(
        `SELECT memory.id AS memoryId, type, at, event.actor, reason FROM event JOIN memory ON memory.seq = memory_seq
         WHERE memory_seq IN (SELECT value FROM json_each(?)) ORDER BY coalesce(position, event.seq), event.seq`,
        [JSON.stringify(of.map(({ seq }) => seq))],
      );
      return ready(rows.map((row) => ({ ...row, at: fromSqlTime(row.at) })));
    },

    links(id) {
      const rows = sql.rows<Omit<Link, "otherConfirmed"> & { otherConfirmed: number }>(
        `SELECT kind, queued_id AS queuedId, other_id AS otherId, other_confirmed AS otherConfirmed
         FROM link WHERE (queued_id = :id OR other_id = :id) AND kind <> 'settled'`,
        { id },
      );
      return ready(rows.map((row) => ({ ...row, otherConfirmed: row.otherConfirmed === 1 })));
    },

    wereLinked: (a, b) =>
      ready(
        sql.values("SELECT 1 FROM link WHERE queued_id IN (:a, :b) AND other_id IN (:a, :b)", { a, b })
          .length > 0,
      ),

    postings: (...query) => ready(index.postings(...query)),
    latestPostings: (...query) => ready(index.latestPostings(...query)),

    // The plus keeps SQLite from walking the scope.
    unindexed: (scope) =>
      ready(
        records(
          `SELECT * FROM memory WHERE text_hash IS NULL
           AND (:scopes IS NULL OR +scope IN (SELECT value FROM json_each(:scopes))) ORDER BY seq`,
          { scopes: scope === "all" ? null : JSON.stringify(scopesSeenFrom(scope)) },
        ),
      ),

    nearest: (...query) => ready(vectors.nearest(...query)),
    nearestWithin: (...query) => ready(vectors.nearestWithin(...query)),
    packedVectors: (...query) => ready(vectors.packed(...query)),
    vectorOf: (seq) => ready(vectors.vectorOf(seq)),
    unembedded: (...query) => ready(vectors.unembedded(...query)),

    ...importTieReader(sql),
    ...tokenReader(sql),

    extent: () => ready(extentOf(sql)),
    dossiers: (...query) => ready(dossiersOf(sql, ...query)),

    projects: () =>
      ready(
        sql.rows<ProjectRecord>(
          "SELECT id, root, git_folder AS gitFolder, remote, first_commit AS firstCommit FROM project ORDER BY rowid",
        ),
      ),

    scopes: () => ready(sql.values("SELECT DISTINCT scope FROM memory")),

    erasures: () => ready(erasures.all()),
    erasureKeys: () => ready(erasures.keys()),
    redactedSpans: () => ready(erasures.spans()),
    erasedAs: (fingerprints) => ready(erasures.kindsOf(fingerprints)),
    unscrubbedErasures: () => ready(erasures.unscrubbed()),

    note(name) {
      const [value] = sql.values<string>("SELECT value FROM upkeep WHERE name = ?", [name]);
      return ready(value && JSON.parse(value));
    },
  };
}
