import { CellFault, decimalOf, textOfCell } from "../../../text/cells.js";

/** How databases, spreadsheets, data frames and people write that there is no value. */
const NOTHING = /^(?:null|nil|none|undefined|#?n\/a|na|nan|nat|\\n|[-–—])?$/i;
const YES = /^(?:true|t|yes|y|x|-?1(?:\.0)?)$/i;
const NO = /^(?:false|f|no|n|0(?:\.0)?)$/i;

export function isBlankCell(cell: unknown): boolean {
  return cell === null || cell === undefined || (typeof cell === "string" && cell.trim() === "");
}

export function isNothing(cell: unknown): boolean {
  return isBlankCell(cell) || (typeof cell === "string" && NOTHING.test(cell.trim()));
}

/** A data frame writes 3.0 in a column that has gaps, a spreadsheet may write 3E+00, and an input method ３. */
export function idOfCell(cell: unknown): string {
  const text = textOfCell(cell).replace(/^[０-９]+$/, (digits) => digits.normalize("NFKC"));
  const number = /^\d(?:[.,]\d+)?E\+\d\d$/i.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  return Number.isSafeInteger(number) ? String(number) : text.replace(/^(\d+)[.,]0$/, "$1");
}

export function flagOfCell(cell: unknown): boolean {
  const text = textOfCell(cell);
  if (YES.test(text)) return true;
  if (NO.test(text)) return false;
  throw new CellFault("must be true or false, yes or no, or 1 or 0");
}

export function shareOfCell(cell: unknown): number {
  const text = textOfCell(cell);
  const isPercentage = text.endsWith("%");
  const number = decimalOf(isPercentage ? text.slice(0, -1).trim() : text) ?? Number.NaN;
  const share = isPercentage ? number / 100 : number;
  if (share <= 1) return share;
  throw new CellFault("must be a number from 0 to 1, or a percentage such as 80%");
}

/** The names that each field goes by, the most certain first. */
export const NAMES = {
  /** The fact. It is the only column that is required. */
  fact: "fact memory text content statement note facts memories notes body value",
  /** Text or a number, where `3.0` and `3E+00` are `3`. A later import uses it to follow edits to the row. */
  id: "id memory_id fact_id uuid",
  /** The memory's subject. */
  subject: "subject topic title category",
  /** The memory's key. */
  key: "key",
  /** The memory's kind. A kind that stilltrue does not have goes to `metadata`. */
  kind: "kind type",
  /**
   * `superseded` and `expired` are kept, and `forgotten`, `deleted`, `rejected` or `archived` makes the memory
   * forgotten. A row that is `pending` or `draft` is skipped, and one with an unknown status is reported.
   */
  status: "status",
  /** The memory's source. By default it is the row's place in the file. */
  source: "source provenance",
  /** The user that it belongs to. */
  user: "user user_id username",
  /** The project that it belongs to. */
  project: "project project_id",
  /** The agent that it belongs to. */
  agent: "agent agent_id",
  /** A number such as `0.8`, `0,8` or `80%`. */
  confidence: "confidence",
  /** `true` or `false`, `yes` or `no`, `1` or `0`. */
  pinned: "pinned is_pinned",
  /** The date on which it was written. */
  createdAt:
    "created_at created created_on created_date created_time date_created added_at added added_on date_added " +
    "recorded_at inserted_at date timestamp datetime",
  /** The date on which it was last confirmed. */
  confirmedAt:
    "confirmed_at confirmed confirmed_on last_confirmed last_confirmed_at verified_at last_verified updated_at " +
    "updated updated_on last_updated date_updated modified_at modified last_modified date_modified",
  /** A date, or anything else that `expires` takes. */
  expires:
    "expires_at expires expires_on expire_at expiry expiry_date expiration expiration_date valid_until valid_to until",
  /** The id of the row that replaced it. Any value makes the memory superseded, even an id that no row has. */
  supersededBy: "superseded_by superseded_by_id replaced_by replaced_by_id",
  /** A JSON object, whose fields go to `metadata`. */
  metadata: "metadata",
};

/** A table may have several of these, and any one of them retires a row's memory. */
export const ENDINGS = {
  /** A date here retires the memory. */
  retiredAt: "superseded_at replaced_at deleted_at archived_at forgotten_at retired_at invalid_at",
  /** A true value retires the memory. */
  isRetired: "superseded deleted archived forgotten retired is_superseded is_deleted is_archived",
  /** A false value retires the memory. */
  isLive: "active is_active is_live is_current",
};

/** Another model's vectors mean nothing here. */
export const VECTORS = ["embedding", "embeddings", "vector"];

type Field = keyof typeof NAMES;
type Ending = keyof typeof ENDINGS;

export interface Column {
  name: string;
  index: number;
}

export interface Layout {
  fields: Partial<Record<Field, Column>>;
  endings: (Column & { ending: Ending })[];
  /** From left to right. */
  others: Column[];
}

function meaningsOf<Meaning extends string>(names: Record<Meaning, string>) {
  const entries = Object.entries<string>(names).flatMap(([meaning, list]) =>
    list.split(" ").map((name, rank) => [plainName(name), { meaning: meaning as Meaning, rank }] as const),
  );
  return new Map(entries);
}

const FIELD_BY_NAME = meaningsOf(NAMES);
const ENDING_BY_NAME = meaningsOf(ENDINGS);

/** `Created At`, `created_at`, `createdAt` and `Created at (UTC)` are one name. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/\(utc\)|[^\p{L}\p{N}]/gu, "");
}

export function fieldNamed(name: string): Field | undefined {
  return FIELD_BY_NAME.get(plainName(name))?.meaning;
}

/** Of two columns that could be one field, the more certain is taken, and the other is kept as metadata. */
export function layoutOf(names: readonly string[]): Layout {
  const layout: Layout = { fields: {}, endings: [], others: [] };
  const ranks: Partial<Record<Field, number>> = {};
  names.forEach((name, index) => {
    const plain = plainName(name);
    const field = FIELD_BY_NAME.get(plain);
    const ending = ENDING_BY_NAME.get(plain)?.meaning;
    if (ending) layout.endings.push({ name, index, ending });
    else if (field && field.rank < (ranks[field.meaning] ?? Number.POSITIVE_INFINITY)) {
      const lesser = layout.fields[field.meaning];
      if (lesser) layout.others.push(lesser);
      layout.fields[field.meaning] = { name, index };
      ranks[field.meaning] = field.rank;
    } else if (!VECTORS.includes(plain)) layout.others.push({ name, index });
  });
  layout.others.sort((a, b) => a.index - b.index);
  return layout;
}
