import { StilltrueError } from "../errors.js";
import { toInstant } from "./wall-clock.js";

/** The first and last millisecond of what a text names. They are equal for a time of day. */
export interface Span {
  start: number;
  end: number;
}

/** Where the reader stands, and which way a date with no year or a bare weekday looks from there. */
export interface Viewpoint {
  anchor: number;
  timeZone: string;
  looking: "forward" | "backward";
}

const CAUSES = {
  unreadable: "is not in a form that can be read",
  impossible: "names a date or time that does not exist",
  ambiguous: "is ambiguous, because day and month could be either way round",
  "wrong-weekday": "names a weekday that does not match its date",
  "bare-number": "is a bare number with no unit",
  "not-positive": "is a zero or negative duration",
  "invalid-date": "is an invalid Date",
  "out-of-range": "is outside the years 0000 to 9999",
};

export type Fault = keyof typeof CAUSES;
export type Reading = Span | Fault;

const EARLIEST = Date.parse("0000-01-01T00:00:00.000Z");
const LATEST = Date.parse("9999-12-31T23:59:59.999Z");

export function exactly(instant: number): Span {
  return { start: instant, end: instant };
}

/** Ends just before the next period starts, which holds even when the last hour is repeated or skipped. */
export function spanBetween(wallStart: number, wallNext: number, timeZone: string): Span {
  return { start: toInstant(wallStart, timeZone), end: toInstant(wallNext, timeZone) - 1 };
}

/** Later years have no four-digit form, so their stored text would not sort. */
export function edgeOf(reading: Reading, edge: keyof Span): number | Fault {
  if (typeof reading === "string") return reading;
  if (!(reading.start >= EARLIEST && reading.start <= LATEST)) return "out-of-range";
  // West of Greenwich, 9999-12-31 ends in the year 10000.
  return Math.min(reading[edge], LATEST);
}

/** The message leaves out the input, which could be a secret. */
export function refusal(field: string, fault: Fault, examples: string): StilltrueError {
  return new StilltrueError("invalid", `${field} ${CAUSES[fault]}: use a form such as ${examples}.`);
}
