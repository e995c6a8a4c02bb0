import type { Standing } from "../../model/record.js";
import { toStandingRow } from "./rows.js";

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

export function snapshotOf(standing: Standing): string {
  return JSON.stringify(toStandingRow(standing), [...VERSIONED]);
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
