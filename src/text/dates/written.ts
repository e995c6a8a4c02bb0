import { DAY } from "../../util/time.js";
import { CellFault, decimalOf, textOfCell } from "../cells.js";
import { MONTH, type Reading } from "./calendar.js";
import { readDateTime, readInput } from "./periods.js";

export type DateOrder = "dmy" | "mdy";

const EITHER_ORDER = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?=$|[ ,T])/;
const COMPACT = /^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:T?(\d\d)(\d\d)(\d\d)(Z|[+-]\d{4})?)?$/;
const SHORT_YEAR = new RegExp(String.raw`^(\d\d?[-/ ]${MONTH}[-/ ]|${MONTH} \d\d?, )(\d\d)(?=$| )`, "i");
/** As `date` and C's `ctime` write it. */
const YEAR_LAST = /^(\D+ \d\d?) (\d\d:\d\d:\d\d(?: UTC| GMT)?) (\d{4})$/;
/** Such as JavaScript's `GMT+0100 (Central European Time)`, or `(GMT+1)`. */
const NAMED_OFFSET = / \(?(?:GMT|UTC)([+-])(\d\d?):?(\d\d)?\)?(?: \([^()]*\))?$/;
const UNSET = /^(?:0|0000-00-00(?: 00:00:00)?|infinity)$/;
const HAS_YEAR = /\d{4}/;
const HAS_CLOCK = /\d:\d\d|\d ?[ap]m/i;

const LONGEST_DATE = 100;
const SERIAL_OF_1970 = 25_569;
const JULIAN_DAY_OF_1970 = 2_440_587.5;

/** Each unit's range spans the years in which memories are written, and no two overlap. */
const COUNTS: [least: number, most: number, read: (count: number) => string | Date][] = [
  [SERIAL_OF_1970, 110_000, (serial) => dayOrTime(serial - SERIAL_OF_1970)],
  [JULIAN_DAY_OF_1970, 2_525_000, (day) => timeAfter(day - JULIAN_DAY_OF_1970)],
  [1e8, 1e10, (seconds) => new Date(Math.round(seconds * 1000))],
  [1e11, 1e13, (millis) => new Date(millis)],
  [1e14, 1e16, (micros) => new Date(micros / 1000)],
];

/** What a date such as 03/04/2026 says of the order of day and month. Nothing, if the order does not matter. */
export function orderShownBy(text: string): DateOrder | "either" | undefined {
  const match = EITHER_ORDER.exec(text);
  const [first, second] = [Number(match?.[1]), Number(match?.[3])];
  const [low, high] = [Math.min(first, second), Math.max(first, second)];
  if (!(low >= 1 && low <= 12 && low < high && high <= 31)) return undefined;
  return high <= 12 ? "either" : first > second ? "dmy" : "mdy";
}

/**
 * A time of day is an instant, in UTC unless it names an offset. A day stays text, since the store knows the
 * zone in which it starts and ends. So does anything else, such as an expiry of `7d`, for the store to judge.
 */
export function timeOfCell(cell: unknown, order: DateOrder | undefined): string | Date | undefined {
  if (cell instanceof Date) return cell;
  const written = textOfCell(cell);
  if (written.length > LONGEST_DATE) throw new CellFault("is too long for a date");
  if (UNSET.test(written)) return undefined;
  const text = respell(written, order);
  const count = decimalOf(text);
  if (count !== undefined) return readCount(count);
  if (!HAS_CLOCK.test(text) || !HAS_YEAR.test(text)) return text;
  const reading = readInUtc(text);
  return typeof reading === "string" ? text : new Date(reading.start);
}

/** Nothing tells on which day "yesterday" or "5 May" was typed. */
export function pastTimeOfCell(cell: unknown, order: DateOrder | undefined): string | Date | undefined {
  const time = timeOfCell(cell, order);
  if (typeof time !== "string") return time;
  const reading = HAS_YEAR.test(time) ? readInUtc(time) : "unreadable";
  if (typeof reading !== "string") return time;
  const cause =
    reading === "unreadable" ? "cannot be read as a date with a year" : "names a date that does not exist";
  throw new CellFault(`${cause}: use a form such as 2026-05-08`);
}

/** Whether it is over in every time zone. */
export function hasPassed(time: string | Date): boolean {
  const reading = readInUtc(time);
  if (typeof reading === "string") return false;
  return reading.end + (typeof time === "string" ? DAY / 2 : 0) < Date.now();
}

function readInUtc(time: string | Date): Reading {
  return readInput(time, (text) =>
    readDateTime(text, { anchor: Date.now(), timeZone: "UTC", looking: "forward" }),
  );
}

function respell(text: string, order: DateOrder | undefined): string {
  const shown = orderShownBy(text);
  if (shown === "either" && !order)
    throw new CellFault("could have day and month either way round: give --date-order dmy or mdy");
  const isDayFirst = (shown === "either" ? order : shown) === "dmy";
  return text
    .replace(EITHER_ORDER, (_, first: string, _mark, second: string, year: string) => {
      const [month, day] = isDayFirst ? [second, first] : [first, second];
      return `${fullYear(year)}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
    })
    .replace(COMPACT, (_, year, month, day, hour, minute, second, zone = "") =>
      hour ? `${year}-${month}-${day}T${hour}:${minute}:${second}${zone}` : `${year}-${month}-${day}`,
    )
    .replace(SHORT_YEAR, (_, start: string, year: string) => start + fullYear(year))
    .replace(YEAR_LAST, "$1 $3 $2")
    .replace(
      NAMED_OFFSET,
      (_, sign, hours: string, minutes = "00") => `${sign}${hours.padStart(2, "0")}:${minutes}`,
    );
}

/** As POSIX reads two digits. */
function fullYear(year: string): string {
  return year.length === 4 ? year : (Number(year) < 69 ? "20" : "19") + year;
}

function readCount(count: number): string | Date {
  const read = COUNTS.find(([least, most]) => count >= least && count < most)?.[2];
  if (read) return read(count);
  throw new CellFault(
    "is a number, but neither a Unix time nor a spreadsheet date: use a form such as 2026-05-08",
  );
}

function dayOrTime(days: number): string | Date {
  return Number.isInteger(days) ? timeAfter(days).toISOString().slice(0, 10) : timeAfter(days);
}

/** A fraction of a day is written with too few digits to tell milliseconds. */
function timeAfter(days: number): Date {
  return new Date(Math.round((days * DAY) / 1000) * 1000);
}
