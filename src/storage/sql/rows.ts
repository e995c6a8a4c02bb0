import type { AttachedCheck } from "../../model/attached-checks.js";
import type { AttachedCitation, Citations } from "../../model/citation.js";
import type { Field, FieldName } from "../../model/fields.js";
import { blankOf, FIELD_NAMES, FIELDS, fieldOf, recordWith, storedValueOf } from "../../model/fields.js";
import type { MemoryRecord, NewRecord, Snapshot } from "../../model/record.js";
import type { Dialect } from "./sql.js";

export function toChecksColumn(checks: readonly AttachedCheck[]): string | null {
  return checks.length > 0 ? JSON.stringify(checks.map(({ finding: _ofOneCall, ...kept }) => kept)) : null;
}

/** The schema only ensures a list. What a hand edit put there that is no check is passed over. */
function fromChecksColumn(column: string): AttachedCheck[] {
  return (JSON.parse(column) as (Partial<AttachedCheck> | null)[]).flatMap((entry) => {
    if (typeof entry?.check?.type !== "string") return [];
    const { check, derived, vouched, finding: _ofOneCall, ...rest } = entry;
    return [{ check, derived: derived === true, vouched: vouched === true, ...rest }];
  });
}

/** An empty list says that none were found, and null that none were sought. */
export function toCitationsColumn(citations: Citations): string | null {
  return citations && JSON.stringify(citations.map(({ followed: _ofOneCall, ...kept }) => kept));
}

function fromCitationsColumn(column: string): AttachedCitation[] {
  return (JSON.parse(column) as (Partial<AttachedCitation> | null)[]).flatMap((entry) => {
    if (typeof entry?.path !== "string" || typeof entry.text !== "string") return [];
    const { path, text, derived, followed: _ofOneCall, changed, ...rest } = entry;
    return [
      {
        path,
        text,
        derived: derived === true,
        ...rest,
        ...(typeof changed?.before === "string" && { changed }),
      },
    ];
  });
}

// Only years of four digits sort as text, and PostgreSQL has no year 0.
const FIRST_INSTANT = Date.parse("0001-01-01T00:00:00.000Z");
const LAST_INSTANT = Date.parse("9999-12-31T23:59:59.999Z");

/** One call spells the same instant many times. */
let last = { instant: Number.NaN, text: "" };

/** UTC text that compares rightly with SQLite's `datetime('now')`. */
export function toSqlTime(instant: number): string {
  if (instant === last.instant) return last.text;
  const iso = new Date(Math.min(Math.max(instant, FIRST_INSTANT), LAST_INSTANT)).toISOString();
  last = { instant, text: `${iso.slice(0, 10)} ${iso.slice(11, 23)}` };
  return last.text;
}

export function fromSqlTime(text: string): number {
  return Date.parse(`${text.slice(0, 10)}T${text.slice(11)}Z`);
}

const timeOrNull = (instant: number | null) => (instant === null ? null : toSqlTime(instant));

const columnOf = (name: FieldName) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

export type MemoryRow = Record<string, unknown>;

const jsonOrNull = (value: object) => (Object.keys(value).length > 0 ? JSON.stringify(value) : null);

/** How a value that is not null goes into its column, and comes back. */
interface Coding {
  write(value: never): unknown;
  read(cell: never): unknown;
}

const AS_JSON = { write: jsonOrNull, read: JSON.parse };

const CODINGS: Partial<Record<Field["type"], Coding>> = {
  flag: { write: Number, read: (cell) => cell === 1 },
  time: { write: toSqlTime, read: fromSqlTime },
  list: AS_JSON,
  object: AS_JSON,
};

const OWN_CODINGS: Partial<Record<FieldName, Coding>> = {
  checks: { write: toChecksColumn, read: fromChecksColumn },
  citations: { write: toCitationsColumn, read: fromCitationsColumn },
};

const COLUMNS = FIELD_NAMES.map((name) => ({
  name,
  column: columnOf(name),
  field: fieldOf(name),
  coding: OWN_CODINGS[name] ?? CODINGS[FIELDS[name].type],
}));

/** Some columns of `memory`, and a record's values for them in the same order. */
export function columnsWhere(test: (field: Field, name: FieldName) => unknown) {
  const chosen = COLUMNS.filter(({ field, name }) => test(field, name));
  return {
    names: chosen.map(({ column }) => `"${column}"`),
    valuesOf: (record: NewRecord): unknown[] =>
      chosen.map(({ name, coding }) => {
        const value = storedValueOf(record, name);
        return value === null || !coding ? value : coding.write(value as never);
      }),
  };
}

const STORED = { seq: 0, ...recordWith({}) };

/** What a query must select, of rows named `m`, to give records. Rows as lists cost half as much as objects. */
export const RECORD = `m.seq, ${COLUMNS.map(({ column }) => `m."${column}"`).join(", ")}`;

/** Takes the cells that `RECORD` names. */
export function recordOf(cells: unknown[]): MemoryRecord {
  const record: Record<string, unknown> = { ...STORED };
  let at = 0;
  record.seq = cells[at++];
  for (const { name, field, coding } of COLUMNS) {
    const cell = cells[at++];
    record[name] = cell === null ? blankOf(field) : coding ? coding.read(cell as never) : cell;
  }
  record.undated = record.confirmedAt === null;
  record.confirmedAt ??= record.createdAt;
  return record as unknown as MemoryRecord;
}

/** For a row of any format, which may lack the later columns. */
export function fromRow(row: MemoryRow): MemoryRecord {
  return recordOf([row.seq, ...COLUMNS.map(({ column }) => row[column] ?? null)]);
}

/** The columns whose earlier values each event keeps. None holds a user's text, so erasing need not look here. */
const VERSIONED = {
  state: "text",
  confidence: "float8",
  confirmed_at: "timestamptz",
  expires_at: "timestamptz",
  superseded_by: "text",
  depth: "integer",
  pinned: "smallint",
  vouched: "smallint",
};

const UNVERSIONED = columnsWhere((_, name) => name !== "recheck" && !(columnOf(name) in VERSIONED)).names;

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
  } satisfies Record<keyof typeof VERSIONED, unknown>;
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
export function pastMemory({ field }: Dialect): string {
  const versioned = Object.entries(VERSIONED).map(
    ([column, type]) =>
      `CASE WHEN next.seq IS NULL THEN m.${column} ELSE ${field("next.before", column, type)} END AS ${column}`,
  );
  return `(SELECT m.seq, ${UNVERSIONED.map((column) => `m.${column}`)}, NULL AS recheck, ${versioned.join(", ")}
    FROM memory m LEFT JOIN event next ON next.seq = (
      SELECT min(seq) FROM event WHERE memory_seq = m.seq AND at > :now AND before IS NOT NULL
    )
    WHERE created_at <= :now)`;
}
