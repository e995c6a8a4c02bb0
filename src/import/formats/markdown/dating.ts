import { DAY } from "../../../model/durations.js";
import { StilltrueError } from "../../../model/errors.js";
import { parseMoment } from "../../../model/time/moment.js";
import { timeZoneOf } from "../../../operations/operation.js";
import { type DateOrder, orderShownBy, timeOf } from "../table/times.js";
import { dateIn, looksAhead, ownDate, stampedDate } from "./dates.js";
import type { Entry } from "./entries.js";

const DATE_FIELDS = `modified updated lastupdated lastmodified datemodified updatedat lastmod
  date created createdat datecreated`.split(/\s+/);

export interface DatedFile {
  /** Its name, without the ending. */
  stem: string;
  text: string;
  fields: ReadonlyMap<string, string>;
  /** When each committed line was written, by its trimmed text. */
  lineTimes: ReadonlyMap<string, number>;
  dateOrder?: DateOrder | undefined;
}

export type Dating = { date: string | Date | undefined } | { error: string };

/** "Last updated" dates its own section, and at either end of the file all of it. */
function stampsOf(entries: readonly Entry[]): (entry: Entry) => string | undefined {
  const bySection = new Map<number | undefined, string | undefined>();
  const stamps = entries.filter(({ text }) => stampedDate(text));
  for (const stamp of stamps) {
    const section = stamp.headings.at(-1);
    const isOfFile = stamps.length === 1 && (stamp === entries.at(-1) || section?.level === 1);
    bySection.set(isOfFile ? undefined : section?.line, stampedDate(stamp.text));
  }
  return ({ headings }) =>
    headings.map(({ line }) => bySection.get(line)).findLast(Boolean) ?? bySection.get(undefined);
}

/** Nearest first. */
function writtenAround({ text, leads, headings }: Entry): (string | undefined)[] {
  const titles = headings.map((heading) => heading.text);
  if ([...titles.slice(-2), ...leads].some(looksAhead)) return [];
  return [...titles.map(dateIn), ...leads.map(ownDate), ownDate(text)].reverse();
}

function orderShownIn(text: string): DateOrder | undefined {
  const shown = new Set(text.match(/\b\d\d?[./-]\d\d?[./-]\d{4}\b/g)?.map(orderShownBy));
  return shown.has("dmy") === shown.has("mdy") ? undefined : shown.has("dmy") ? "dmy" : "mdy";
}

/** Makes the function that dates each entry of a file. */
export function datingOf(entries: readonly Entry[], { stem, text, fields, lineTimes, dateOrder }: DatedFile) {
  const lines = text.split("\n").map((line) => line.trim());
  const order = orderShownIn(text) ?? dateOrder;
  const [now, timeZone] = [Date.now(), timeZoneOf({})];
  const stampOf = stampsOf(entries);
  const inName = dateIn(stem.replace(/_|-(?=\D)|(?<=\D)-/g, " "));
  const inFields = DATE_FIELDS.map((field) => dateIn(fields.get(field) ?? ""));
  // A daily note is about its day, whenever it was last saved.
  const ofFile = /^\d/.test(stem) ? [inName, ...inFields] : [...inFields, inName];

  function firstBefore(limit: number, dates: readonly (string | undefined)[]): Dating | undefined {
    for (const written of dates.filter((date) => date !== undefined)) {
      if (!order && orderShownBy(written) === "either")
        return {
          error: `${written} could have the day or the month first. Give --date-order dmy or --date-order mdy.`,
        };
      const date = timeOf(written, order) ?? written;
      try {
        if (parseMoment(date, "date", now, timeZone, "start") <= limit) return { date };
      } catch (error) {
        // It only looks like a date.
        if (!(error instanceof StilltrueError)) throw error;
      }
    }
    return undefined;
  }

  return (entry: Entry): Dating => {
    const times = lines
      .slice(entry.line - 1, entry.end)
      .filter(Boolean)
      .map((line) => lineTimes.get(line) ?? Number.NaN);
    const committed = times.reduce((latest, time) => Math.max(latest, time), 0) || undefined;
    return (
      // A date that had not come when the line was committed was a plan.
      firstBefore(Math.min(now, (committed ?? now) + DAY), writtenAround(entry)) ??
      firstBefore(now, [stampOf(entry), ...ofFile]) ?? {
        date: committed ? new Date(Math.min(committed, now)) : undefined,
      }
    );
  };
}
