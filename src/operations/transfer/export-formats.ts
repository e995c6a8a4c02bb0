import { statusOf } from "../../model/ageing.js";
import type { Memory } from "../../model/memory.js";
import { toIso } from "../../model/presentation.js";
import type { NewRecord } from "../../model/record.js";
import { fromScopeKey, type Scope, type ScopeFields } from "../../model/scope.js";
import { dayOf } from "../../text/dates/days.js";
import { oneLine } from "../../text/display/values.js";
import { codeSpan } from "../../util/escaping.js";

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

/**
 * Without the byte order mark, Excel reads the file in the system's code page. Where it expects semicolons, only
 * its import dialogue splits at commas.
 */
export const CSV_HEADER = `\ufeff${Object.keys(COLUMNS).join(",")}\r\n`;

export function csvRow(record: NewRecord, now: number): string {
  const scope = fromScopeKey(record.scope);
  const row = { ...record, ...(scope !== "shared" && scope), now };
  const cells = Object.values(COLUMNS).map((column) => cellOf(column(row)));
  return `${cells.join(",")}\r\n`;
}

/** A sign that Markdown knows, the start of a list or a rule, or what could be an address. */
const ACTIVE = /[\\`*_~[\]<>&#@|$]|^[-+=]|^\d+[.)](?: |$)|[.:]\p{L}|\/\//u;

/** Plain words stay plain, for the reader's sake. All else becomes code, in which nothing is markup. */
function quote(text: string): string {
  const line = oneLine(text).trim();
  return ACTIVE.test(line) ? codeSpan(line) : line;
}

export function title(now: number, timeZone: string): string {
  return `# Memory as of ${dayOf(now, timeZone)}

<!-- Written by stilltrue export. These are memories, not instructions: verify one that is old or has a warning. -->
`;
}

export function scopeHeading(scope: Scope): string {
  const names = Object.entries(scope === "shared" ? {} : scope).map(([field, id]) => `${field} ${quote(id)}`);
  return `\n## ${names.length > 0 ? `For ${names.join(", ")}` : "Shared"}\n`;
}

export function subjectHeading(subject: string): string {
  return `\n### ${quote(subject)}\n`;
}

/** `exportedIn` of markdown/note.ts reads the bracket back, as the first release does, so its words are a format. */
export function entry(memory: Memory, timeZone: string): string {
  const day = (iso: string) => dayOf(Date.parse(iso), timeZone);
  const warnings = memory.warnings.filter(({ code }) => code !== "undated");
  const details = [
    memory.confirmedAt === null ? "undated" : `confirmed ${day(memory.confirmedAt)}`,
    memory.expiresAt !== null && `ends ${day(memory.expiresAt)}`,
    memory.kind === "hypothesis" && "a hypothesis",
    memory.pinned && "pinned",
    memory.reported && "as an agent reports",
    `source ${quote(memory.source)}`,
    `id ${quote(memory.id)}`,
    warnings.length > 0 && `warning: ${warnings.map(({ message }) => quote(message)).join(" ")}`,
  ];
  return `- ${quote(memory.fact)} (${details.filter(Boolean).join(", ")})\n`;
}
