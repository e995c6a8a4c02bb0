import { scopesSeenFrom, shadowingPairs } from "../../model/scope.js";
import { HOLD_PERIOD } from "../../model/status.js";
import type { Filter, View } from "../storage.js";
import { PAST_MEMORY } from "./past.js";
import { toSqlTime } from "./rows.js";

const isLive = (row: string) =>
  `${row}.state = 'live' AND (${row}.expires_at IS NULL OR ${row}.expires_at > :now)`;

/** `statusOf`, in SQL. */
export const STATUS = `CASE
  WHEN m.state IN ('live', 'pending') AND m.expires_at <= :now THEN 'expired'
  WHEN m.state = 'pending' AND m.created_at <= :lapsed THEN 'expired'
  ELSE m.state END`;

const MAY_NEED_REVIEW = `(m.state = 'pending' OR m.changed_by_agent = 1 OR m.state = 'live' AND (
  m.confirmed_at IS NULL OR m.confirmed_at <= :confirmedBy OR m.confidence <= :confidenceUpTo
  OR m.recheck IS NOT NULL OR m.request IS NOT NULL OR m.checks IS NOT NULL OR m.id IN (SELECT queued_id FROM link WHERE kind <> 'settled')))`;

function isServed(table: string): string {
  return `${isLive("m")} AND (m.key IS NULL OR NOT EXISTS (
    SELECT 1 FROM ${table} over WHERE over.scope = m.scope AND over.key = m.key AND over.depth > m.depth AND ${isLive("over")}
  ) AND NOT EXISTS (
    SELECT 1 FROM json_each(:shadowing) pair CROSS JOIN ${table} over
    WHERE pair.value ->> 0 = m.scope AND over.scope = pair.value ->> 1 AND over.key = m.key AND ${isLive("over")}
  ))`;
}

/** The FROM and WHERE clauses that give what a view and a filter admit, as rows named `m`. */
export function selection(view: View, filter: Filter): { sql: string; parameters: Record<string, unknown> } {
  const table = view.past ? PAST_MEMORY : "memory";
  const conditions: string[] = [];
  const parameters: Record<string, unknown> = {
    now: toSqlTime(view.now),
    lapsed: toSqlTime(view.now - HOLD_PERIOD),
  };
  const where = (condition: string, values: Record<string, unknown> = {}) => {
    conditions.push(`(${condition})`);
    Object.assign(parameters, values);
  };

  if (view.scope !== "all") {
    // The plus keeps SQLite from walking a whole scope when it has something narrower to go by.
    const scope = filter.seqs || filter.idPrefix ? "+m.scope" : "m.scope";
    where(`${scope} IN (SELECT value FROM json_each(:scopes))`, {
      scopes: JSON.stringify(scopesSeenFrom(view.scope)),
    });
  }
  if (filter.status !== "all") {
    const others = filter.status.filter((status) => status !== "live");
    const alternatives = [
      filter.status.includes("live") && isServed(table),
      others.length > 0 && `${STATUS} IN (SELECT value FROM json_each(:statuses))`,
    ];
    where(alternatives.filter(Boolean).join(" OR "), {
      statuses: JSON.stringify(others),
      shadowing: JSON.stringify(view.scope === "all" ? [] : shadowingPairs(view.scope)),
    });
  }
  for (const column of ["scope", "key", "subject", "kind", "tier"] as const) {
    const plus = column === "scope" && filter.seqs ? "+" : "";
    if (filter[column] !== undefined) where(`${plus}m.${column} = :${column}`, { [column]: filter[column] });
  }
  const { seqs, pinned, recheckOn, idPrefix, keyPrefix, mayNeedReview, changedSince } = filter;
  if (seqs) where("m.seq IN (SELECT value FROM json_each(:seqs))", { seqs: JSON.stringify(seqs) });
  if (pinned !== undefined) where(pinned ? "m.pinned = 1" : "m.pinned = 0");
  if (recheckOn) where(":recheckOn IN (SELECT value FROM json_each(m.recheck_on))", { recheckOn });
  if (filter.hasChecks) where("m.checks IS NOT NULL");
  if (changedSince !== undefined)
    where("m.seq IN (SELECT memory_seq FROM event WHERE at >= :since)", { since: toSqlTime(changedSince) });
  if (filter.createdAfter !== undefined)
    where("m.created_at > :createdAfter", { createdAfter: toSqlTime(filter.createdAfter) });
  if (filter.expiresBy !== undefined)
    where("m.expires_at <= :expiresBy", { expiresBy: toSqlTime(filter.expiresBy) });
  if (idPrefix) where("m.id >= :idPrefix AND m.id < :idPrefix || char(1114111)", { idPrefix });
  // A search has its few candidates already, and must not walk all keys.
  if (keyPrefix && seqs) where("substr(m.key, 1, length(:keyPrefix)) = :keyPrefix", { keyPrefix });
  else if (keyPrefix) where("m.key >= :keyPrefix AND m.key < :keyPrefix || char(1114111)", { keyPrefix });
  if (mayNeedReview)
    where(MAY_NEED_REVIEW, { ...mayNeedReview, confirmedBy: toSqlTime(mayNeedReview.confirmedBy) });

  return { sql: `FROM ${table} m WHERE ${conditions.join(" AND ") || "1"}`, parameters };
}
