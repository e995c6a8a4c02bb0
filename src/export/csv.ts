import { toIso } from "../model/presentation.js";
import type { NewRecord } from "../model/record.js";
import { fromScopeKey, type ScopeFields } from "../model/scope.js";
import { statusOf } from "../model/status.js";

type Cell = string | number | boolean | null | undefined;
type Row = NewRecord & ScopeFields & { now: number };

const COLUMNS: Record<string, (row: Row) => Cell> = {
  id: (row) => row.id,
  fact: (row) => row.fact,
  subject: (row) => row.subject,
  key: (row) => row.key,
  kind: (row) => row.kind,
  status: (row) => statusOf(row, row.now),
  source: (row) => row.source,
  // As of its confirmation, or a reader would age it twice.
  confidence: (row) => row.confidence,
  pinned: (row) => row.pinned,
  user: (row) => row.user,
  project: (row) => row.project,
  agent: (row) => row.agent,
  // A reader would take the day of its import for the date of an undated fact.
  created_at: (row) => (row.undated ? null : toIso(row.createdAt)),
  confirmed_at: (row) => (row.undated ? null : toIso(row.confirmedAt)),
  expires_at: (row) => toIso(row.expiresAt),
  superseded_by: (row) => row.supersededBy,
};

/** What starts a formula, and the apostrophe itself, so that a reader can always take one off. */
const ACTIVE_START = /^[=+\-@'\t\r]/;

/** A reader may split at semicolons and tabs as well as at commas. */
const NEEDS_QUOTES = /[",;\t\r\n]/;

function cellOf(value: Cell): string {
  const text = String(value ?? "").replace(ACTIVE_START, "'$&");
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Without the byte order mark, Excel reads the file in the system's code page. */
export const CSV_HEADER = `\ufeff${Object.keys(COLUMNS).join(",")}\r\n`;

export function csvRow(record: NewRecord, now: number): string {
  const scope = fromScopeKey(record.scope);
  const row = { ...record, ...(scope !== "shared" && scope), now };
  const cells = Object.values(COLUMNS).map((column) => cellOf(column(row)));
  return `${cells.join(",")}\r\n`;
}
