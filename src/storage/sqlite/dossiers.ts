import {
  type Dossier,
  type DossierEvent,
  type DossierLink,
  type Extent,
  rewound,
} from "../../model/dossier.js";
import type { MemoryRecord } from "../../model/record.js";
import { type HandleScope, scopesSeenFrom } from "../../model/scope.js";
import { fromSnapshotColumn, toSnapshotColumn } from "./past.js";
import { fromRow, fromSqlTime, type MemoryRow, toSqlTime } from "./rows.js";
import type { Statements } from "./statements.js";

type EventRow = Omit<DossierEvent, "at" | "before"> & { seq: number; at: string; before: string | null };

const EXTENT = `SELECT ${["memory", "event", "erasure"].map((table) => `(SELECT coalesce(max(seq), 0) FROM ${table}) AS ${table}`)}`;

// The plus has SQLite walk the table in order, and not sort whole scopes for each page.
const PAGE = `SELECT * FROM memory WHERE seq > :after AND seq <= :last
  AND (:scopes IS NULL OR +scope IN (SELECT value FROM json_each(:scopes))) ORDER BY seq LIMIT +:limit`;

const EVENTS = `SELECT seq, type, at, actor, reason, coalesce(position, seq) AS "order", before
  FROM event WHERE memory_seq = ? ORDER BY seq`;

const LINKS = `SELECT link.kind, queued_id AS queuedId, other_id AS otherId, other_confirmed AS otherConfirmed
  FROM link CROSS JOIN memory other ON other.id = iif(queued_id = :id, other_id, queued_id)
  WHERE (queued_id = :id OR other_id = :id) AND other.seq < :seq AND other.scope = :scope ORDER BY other.seq`;

const TIES = "SELECT origin, ref, version, state, successor FROM imported WHERE memory_id = ? ORDER BY 1, 2";

export function extentOf(sql: Statements): Extent {
  return sql.rows<Extent>(EXTENT)[0] as Extent;
}

function toEvent({ seq: _seq, at, before, ...event }: EventRow): DossierEvent {
  return { ...event, at: fromSqlTime(at), before: before === null ? null : fromSnapshotColumn(before) };
}

function dossierOf(sql: Statements, record: MemoryRecord, until: Extent): Dossier & { record: MemoryRecord } {
  const { id, seq, scope } = record;
  const events = sql.rows<EventRow>(EVENTS, [seq]);
  const since = events.find((event) => event.seq > until.event && event.before !== null)?.before;
  const links = sql.rows<Omit<DossierLink, "otherConfirmed"> & { otherConfirmed: number }>(LINKS, {
    id,
    seq,
    scope,
  });
  return {
    record: since ? rewound(record, fromSnapshotColumn(since)) : record,
    events: events.filter((event) => event.seq <= until.event).map(toEvent),
    links: links.map((link) => ({ ...link, otherConfirmed: link.otherConfirmed === 1 })),
    ties: sql.rows(TIES, [id]),
  };
}

export function dossiersOf(sql: Statements, scope: HandleScope, until: Extent, after: number, limit: number) {
  const scopes = scope === "all" ? null : JSON.stringify(scopesSeenFrom(scope));
  return sql
    .rows<MemoryRow>(PAGE, { scopes, after, limit, last: until.memory })
    .map((row) => dossierOf(sql, fromRow(row), until));
}

/** All of a dossier but its memory, which is stored already. */
export function attachDossier(sql: Statements, { seq, id, scope }: MemoryRecord, dossier: Dossier): void {
  for (const { type, at, actor, reason, order, before } of dossier.events) {
    // No `seq` is less than its position, so whatever happens later is sorted after it.
    sql.run(
      `INSERT INTO event (seq, memory_seq, type, at, actor, reason, before, position)
       VALUES (max(coalesce((SELECT max(seq) FROM event), 0) + 1, coalesce(:order, 0)),
         :seq, :type, :at, :actor, :reason, :before, :order)`,
      { seq, type, at: toSqlTime(at), actor, reason, order, before: before && toSnapshotColumn(before) },
    );
  }
  for (const { queuedId, otherId, kind, otherConfirmed } of dossier.links)
    sql.run("INSERT OR IGNORE INTO link VALUES (?, ?, ?, ?)", [
      queuedId,
      otherId,
      kind,
      Number(otherConfirmed),
    ]);
  for (const tie of dossier.ties) {
    sql.run(
      "INSERT OR IGNORE INTO imported VALUES (:scope, :origin, :ref, :id, :version, :state, :successor)",
      {
        ...tie,
        scope,
        id,
      },
    );
  }
}
