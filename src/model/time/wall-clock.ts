import { DateTime, IANAZone } from "luxon";
import { DAY, MINUTE } from "../durations.js";

/** What calendars and clocks show in some zone, held as UTC so that arithmetic meets no daylight saving. */
export type WallTime = DateTime;

// A named locale keeps luxon from loading Intl to ask for the system's.
const WALL = { zone: "utc", locale: "en-US" };

export function wallTimeOf(millis: number): WallTime {
  return DateTime.fromMillis(millis, WALL);
}

export function toWallTime(instant: number, timeZone: string): WallTime {
  return wallTimeOf(instant + offsetAt(instant, timeZone));
}

/**
 * A time that occurs twice is its first occurrence, and a skipped one moves forward by the gap.
 * Luxon's own conversion picks between the two occurrences by the current date, so it is not pure.
 */
export function toInstant(wallMillis: number, timeZone: string): number {
  const before = offsetAt(wallMillis - DAY, timeZone);
  const after = offsetAt(wallMillis + DAY, timeZone);
  const fits = (offset: number) => offsetAt(wallMillis - offset, timeZone) === offset;
  return wallMillis - (before === after || fits(before) || !fits(after) ? before : after);
}

/** The wall-clock midnight of a date, or undefined if the calendar has no such day. */
export function midnightOf(year: number, month: number, day: number): number | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() : undefined;
}

function offsetAt(instant: number, timeZone: string): number {
  return timeZone === "UTC" ? 0 : Math.round(IANAZone.create(timeZone).offset(instant) * MINUTE);
}
