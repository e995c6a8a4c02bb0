import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import type { DateOrder } from "../../../text/dates/written.js";
import { orderShownBy } from "../../../text/dates/written.js";
import type { Layout } from "./columns.js";

const WORDS = { dmy: "day", mdy: "month" };

/** Learns from a first pass over a file whether its dates put the day or the month first. */
export class DateOrderSurvey {
  readonly #first: Partial<Record<DateOrder | "either", { place: string; date: string }>> = {};

  see({ fields, endings }: Layout, cells: readonly unknown[], place: string): void {
    for (const column of [fields.createdAt, fields.confirmedAt, fields.expires, ...endings]) {
      const cell = column && cells[column.index];
      if (typeof cell !== "string") continue;
      const shown = orderShownBy(cell.trim());
      // Only its three numbers are ever shown, which can be no secret.
      if (shown) this.#first[shown] ??= { place, date: /\d+\D+\d+\D+\d+/.exec(cell)?.[0] ?? "" };
    }
  }

  /** Refuses the file if a date could be either and nothing settles it. */
  settle(given: DateOrder | undefined, notices: Notice[]): DateOrder | undefined {
    const { dmy, mdy, either } = this.#first;
    if (!either) return given;
    const proof = dmy && mdy ? undefined : (dmy ?? mdy);
    if (proof) {
      const order = dmy ? "dmy" : "mdy";
      const message = `Dates such as ${either.date} were read ${WORDS[order]} first, because ${proof.date} at ${proof.place} can only be read that way.`;
      if (order !== given) notices.push({ code: "date-order", message });
      return order;
    }
    if (given) return given;
    const doubt =
      dmy && mdy
        ? `the file has both orders (${dmy.date} at ${dmy.place}, ${mdy.date} at ${mdy.place})`
        : "no other date in the file settles it";
    throw new StilltrueError(
      "ambiguous",
      `${either.place}: ${either.date} could have the day or the month first, and ${doubt}. Give --date-order dmy or --date-order mdy.`,
    );
  }
}
