import { KINDS, STATUSES, type Status } from "../../../model/memory.js";
import { filled } from "../../../operations/transfer/import-items.js";
import type { ImportItem, ImportRecord } from "../../../operations/transfer/import-records.js";
import { CellFault, textOfCell } from "../../../text/cells.js";
import type { DateOrder } from "../../../text/dates/written.js";
import { hasPassed, pastTimeOfCell, timeOfCell } from "../../../text/dates/written.js";
import { isFields, tryJson } from "../../../util/json.js";
import {
  type Column,
  flagOfCell,
  idOfCell,
  isBlankCell,
  isNothing,
  type Layout,
  layoutOf,
  shareOfCell,
} from "./columns.js";

interface RowContext {
  place: string;
  from: string;
  dateOrder?: DateOrder | undefined;
  /** Its writer leaves a missing value empty, so a text such as "N/A" is meant. */
  literal?: boolean;
}

/** A pointer that dangles, so that the row counts as replaced and not as deleted. */
const UNNAMED_SUCCESSOR = "(a successor that is not named)";

const STATUS_WORDS: Record<Status, string[]> = {
  live: ["active", "current", "valid", "approved", "confirmed", "verified"],
  pending: ["draft", "proposed", "held"],
  rejected: [],
  expired: [],
  superseded: ["replaced", "outdated", "obsolete"],
  forgotten: ["deleted", "removed", "retired", "inactive", "invalid"],
  archived: [],
};

/** Reads an object whose fields are named loosely, such as `Created At`, `text` or `user_id`. */
export function recordOfRow(row: Readonly<Record<string, unknown>>, context: RowContext): ImportItem {
  return recordOfCells(layoutOf(Object.keys(row)), Object.values(row), context);
}

/** The same for a table, whose layout is worked out once. */
export function recordOfCells(layout: Layout, cells: readonly unknown[], context: RowContext): ImportItem {
  try {
    return new Row(layout, cells, context).item();
  } catch (error) {
    if (!(error instanceof CellFault)) throw error;
    return { place: context.place, error: error.message };
  }
}

class Row {
  constructor(
    private readonly layout: Layout,
    private readonly cells: readonly unknown[],
    private readonly context: RowContext,
  ) {}

  item(): ImportItem {
    const { fields } = this.layout;
    const { place, from, dateOrder } = this.context;
    const fact = this.text(fields.fact);
    if (fact === undefined) return { place, error: "It has no fact." };
    const status = this.read(fields.status, statusOf) ?? "live";
    if (status === "pending") return { place, skipped: "It is pending: nobody has approved it." };
    const kindName = this.read(fields.kind, textOfCell)?.toLowerCase();
    const kind = KINDS.find((name) => name === kindName);
    const expires = this.read(fields.expires, (cell) => timeOfCell(cell, dateOrder));
    const hasRunOut = status === "expired" && expires !== undefined && hasPassed(expires);
    return {
      place,
      from,
      fact,
      ...filled({
        ref: this.read(fields.id, idOfCell),
        subject: this.text(fields.subject),
        key: this.text(fields.key),
        kind,
        source: this.text(fields.source),
        owner: filled({
          user: this.text(fields.user),
          project: this.text(fields.project),
          agent: this.text(fields.agent),
        }),
        confidence: this.read(fields.confidence, shareOfCell),
        pinned: this.read(fields.pinned, flagOfCell) || undefined,
        createdAt: this.pastTime(fields.createdAt),
        confirmedAt: this.pastTime(fields.confirmedAt),
        expires,
        retired: this.retirement(hasRunOut ? "live" : status),
        metadata: this.metadata(kind ? undefined : fields.kind),
      }),
    };
  }

  private retirement(status: Status): ImportRecord["retired"] {
    const named = this.read(this.layout.fields.supersededBy, idOfCell);
    const replacedBy = named ?? (status === "superseded" ? UNNAMED_SUCCESSOR : undefined);
    let at: string | Date | undefined;
    let reason = status === "live" ? undefined : `It was ${status} in its source.`;
    for (const column of this.layout.endings) {
      if (column.ending === "retiredAt") at ??= this.pastTime(column);
      else if (this.read(column, flagOfCell) === (column.ending === "isRetired"))
        reason ??= `Its source marks it as retired, in the column "${column.name}".`;
    }
    return filled({ at, replacedBy, reason });
  }

  private metadata(unknownKind: Column | undefined): Record<string, unknown> {
    const { fields, others } = this.layout;
    // A short row under a wide header must cost only its own cells.
    const entries = [...others.slice(0, this.cells.length), unknownKind, fields.metadata].flatMap(
      (column) => {
        const cell = column && this.cells[column.index];
        if (!column || isNothing(cell) || cell instanceof Uint8Array) return [];
        const inner = column === fields.metadata && objectOf(cell);
        return inner ? Object.entries(inner) : [[column.name, plainOf(cell)] as const];
      },
    );
    return Object.fromEntries(entries);
  }

  private text(column: Column | undefined): string | undefined {
    return this.read(column, textOfCell, this.context.literal ? isBlankCell : isNothing);
  }

  private pastTime(column: Column | undefined): string | Date | undefined {
    return this.read(column, (cell) => pastTimeOfCell(cell, this.context.dateOrder));
  }

  private read<Value>(
    column: Column | undefined,
    parse: (cell: unknown) => Value,
    isMissing = isNothing,
  ): Value | undefined {
    if (!column || isMissing(this.cells[column.index])) return undefined;
    try {
      return parse(this.cells[column.index]);
    } catch (error) {
      throw error instanceof CellFault ? new CellFault(`${column.name} ${error.message}.`) : error;
    }
  }
}

/** An unknown word may mean dead, so it is never taken for live. */
function statusOf(cell: unknown): Status {
  const word = textOfCell(cell).toLowerCase();
  const status = STATUSES.find((name) => name === word || STATUS_WORDS[name].includes(word));
  if (status) return status;
  throw new CellFault(`must be one of ${STATUSES.join(", ")}; rename the column if it means something else`);
}

function objectOf(cell: unknown): object | undefined {
  const value = typeof cell === "string" && cell.trimStart().startsWith("{") ? tryJson(cell) : cell;
  return isFields(value) ? value : undefined;
}

function plainOf(cell: unknown): unknown {
  if (typeof cell === "bigint") return Number.isSafeInteger(Number(cell)) ? Number(cell) : String(cell);
  return typeof cell === "string" ? cell.trim() : cell;
}
