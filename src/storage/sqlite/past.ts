import type { Snapshot } from "../../model/dossier.js";
import { fromSqlTime, timeOrNull } from "./rows.js";

/** The columns whose earlier values each event keeps. None holds a user's text, so erasing need not look here. */
const VERSIONED = [
  "state",
  "confidence",
  "confirmed_at",
  "expires_at",
  "superseded_by",
  "depth",
  "pinned",
  "vouched",
] as const;

const UNVERSIONED = `m.seq, id, fact, subject, key, kind, tier, scope, source, origin, "trigger", m.actor, created_at,
  last_used_at, retired_at, reviewed_at, verbatim, instruction_like, changed_by_agent, recheck_on, metadata, checks,
  proposal, request`;

function toSnapshotRow(snapshot: Snapshot) {
  return {
    state: snapshot.state,
    confidence: snapshot.confidence,
    confirmed_at: timeOrNull(snapshot.confirmedAt),
    expires_at: timeOrNull(snapshot.expiresAt),
    superseded_by: snapshot.supersededBy,
    depth: snapshot.depth,
    pinned: Number(snapshot.pinned),
    vouched: Number(snapshot.vouched),
  } satisfies Record<(typeof VERSIONED)[number], unknown>;
}

export function toSnapshotColumn(snapshot: Snapshot): string {
  return JSON.stringify(toSnapshotRow(snapshot));
}

/** A hand edit's trigger may have kept a time before it was made regular. */
const instantOf = (time: string | null) =>
  time === null || Number.isNaN(fromSqlTime(time)) ? null : fromSqlTime(time);

export function fromSnapshotColumn(column: string): Snapshot {
  const row: ReturnType<typeof toSnapshotRow> = JSON.parse(column);
  return {
    state: row.state,
    confidence: row.confidence,
    confirmedAt: instantOf(row.confirmed_at),
    expiresAt: instantOf(row.expires_at),
    supersededBy: row.superseded_by || null,
    depth: row.depth,
    pinned: row.pinned === 1,
    vouched: row.vouched === 1,
  };
}

/** The table `memory` as it stood at `:now`: the first later event knows the values of that time. */
export const PAST_MEMORY = `(
  SELECT ${UNVERSIONED}, NULL AS recheck,
    ${VERSIONED.map((column) => `iif(next.seq IS NULL, m.${column}, next.before ->> '${column}') AS ${column}`).join(", ")}
  FROM memory m LEFT JOIN event next ON next.seq = (
    SELECT min(seq) FROM event WHERE memory_seq = m.seq AND at > :now AND before IS NOT NULL
  )
  WHERE created_at <= :now
)`;
