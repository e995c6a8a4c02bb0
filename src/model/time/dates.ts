import { DAY } from "../durations.js";
import { CLOCK, readClock } from "./clock.js";
import { readPeriod } from "./periods.js";
import { exactly, type Reading, spanBetween, type Viewpoint } from "./reading.js";
import { midnightOf, toWallTime } from "./wall-clock.js";

const LONGEST_FORM = 100;
const ISO = new RegExp(String.raw`^(\d{4})-(\d\d)-(\d\d)(?:[t ](${CLOCK}))?$`);
const CLOCK_LAST = new RegExp(`^(?:(?<date>.+?) )??(?:at )?(?<clock>${CLOCK})$`);
const CLOCK_FIRST = new RegExp(`^(?:at )?(?<clock>${CLOCK}) (?:on )?(?<date>.+)$`);
const PART_OF_DAY = /(?<=day|tomorrow) (?:morning|afternoon|evening|night|eod)$|^eod (?:on )?/;

/** Reads a `Date`, or hands text to `read` in the shape that the grammars expect. */
export function readInput(value: string | Date, read: (text: string) => Reading): Reading {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "invalid-date" : exactly(value.getTime());
  const text = value.trim();
  if (text.length > LONGEST_FORM) return "unreadable";
  return /^[+-]?\d+(?:\.\d+)?$/.test(text) ? "bare-number" : read(normalize(text));
}

/** Lower case, single spaces, and none of the commas and full stops that dates are written with. */
export function normalize(text: string): string {
  return text
    .toLowerCase()
    .replace(/(?<=[a-z])\.(?!\d)/g, "")
    .replace(/,?\s+/g, " ");
}

/** Reads a period, a time of day, or a day with a time. The whole text must be understood. */
export function readDateTime(text: string, viewpoint: Viewpoint): Reading {
  return readIso(text, viewpoint.timeZone) ?? readWritten(text, viewpoint);
}

/** Bulk imports come this way, so it builds no calendar objects. */
function readIso(text: string, timeZone: string): Reading | undefined {
  const match = ISO.exec(text);
  if (!match) return undefined;
  const [, year, month, day, clock] = match;
  const midnight = midnightOf(Number(year), Number(month), Number(day));
  if (midnight === undefined) return "impossible";
  return clock ? readClock(clock, midnight, timeZone) : spanBetween(midnight, midnight + DAY, timeZone);
}

function readWritten(text: string, { anchor, timeZone, looking }: Viewpoint): Reading {
  const { clock, date = "today" } = (CLOCK_LAST.exec(text) ?? CLOCK_FIRST.exec(text))?.groups ?? {
    date: text,
  };
  const today = toWallTime(anchor, timeZone).startOf("day");
  const period = readPeriod(date.replace(PART_OF_DAY, ""), { today, looking });
  if (typeof period === "string") return period;
  const [start, next] = [period.start.toMillis(), period.next.toMillis()];
  if (!clock) return spanBetween(start, next, timeZone);
  return next - start === DAY ? readClock(clock, start, timeZone) : "unreadable";
}
