import { DAY, HOUR, MINUTE } from "../durations.js";
import { exactly, type Reading } from "./reading.js";
import { toInstant } from "./wall-clock.js";

/** A time of day with an optional offset, as a pattern for larger ones. It has no capturing groups. */
export const CLOCK =
  String.raw`(?:noon|midday|midnight|\d{1,2}(?::\d\d){0,2} ?[ap]m|\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?)` +
  String.raw`(?: ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?))?`;

const PARTS =
  /^(?:(noon|midday|midnight)|(\d+)(?::(\d\d))?(?::(\d\d))?(?:\.(\d+))? ?([ap]m)?) ?(z|utc|gmt|([+-])(\d\d):?(\d\d)?)?$/;

/** Places text that matches `CLOCK` on a day. `midnight` is the one that ends the day. */
export function readClock(text: string, wallMidnight: number, timeZone: string): Reading {
  const [
    ,
    name,
    hour,
    minute = 0,
    second = 0,
    fraction = "",
    half,
    zone,
    sign,
    zoneHour = 0,
    zoneMinute = 0,
  ] = PARTS.exec(text) ?? [];
  const hours = name ? (name === "midnight" ? 24 : 12) : hoursOf(Number(hour), half);
  const millis = Number(fraction.slice(0, 3).padEnd(3, "0"));
  const time = hours * HOUR + Number(minute) * MINUTE + Number(second) * 1000 + millis;
  const overflows =
    Math.max(Number(minute), Number(second), Number(zoneMinute)) > 59 || Number(zoneHour) > 23;
  if (overflows || !(time <= DAY)) return "impossible";
  if (!zone) return exactly(toInstant(wallMidnight + time, timeZone));
  const offset = Number(zoneHour) * HOUR + Number(zoneMinute) * MINUTE;
  return exactly(wallMidnight + time + (sign === "-" ? offset : -offset));
}

function hoursOf(hour: number, half: string | undefined): number {
  if (!half) return hour;
  return hour >= 1 && hour <= 12 ? (hour % 12) + (half === "pm" ? 12 : 0) : Number.NaN;
}
