import { readDateTime, readInput } from "./dates.js";
import { readDuration, shift } from "./duration.js";
import { edgeOf, exactly, type Reading, refusal } from "./reading.js";

const EXAMPLES = '"2026-05-08T14:30:00Z", "2026-05-08", "8 May 2026", "yesterday" or "3 days ago"';
const SQLITE_TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?$/;
const RELATIVE = /^(?:(.+) ago|in (.+))$/;

/**
 * The instant that an `at` or `asOf` input names. A day or longer period gives its `edge` in `timeZone`, and a
 * date with no year looks back from `now`. The result may be in the future.
 */
export function parseMoment(
  value: string | Date,
  field: string,
  now: number,
  timeZone: string,
  edge: "start" | "end",
): number {
  const reading = readInput(value, (text) => readMoment(text, now, timeZone));
  const instant = edgeOf(reading, edge);
  if (typeof instant === "string") throw refusal(field, instant, EXAMPLES);
  return instant;
}

function readMoment(text: string, now: number, timeZone: string): Reading {
  if (text === "now") return exactly(now);
  const [, ago, ahead] = RELATIVE.exec(text) ?? [];
  const amount = ago ?? ahead;
  const duration = amount && readDuration(amount);
  if (duration) return exactly(shift(now, duration, ago ? -1 : 1, timeZone));
  // SQLite writes UTC with no offset, and a time copied from the store must name the same instant.
  const zone = SQLITE_TIME.test(text) ? "UTC" : timeZone;
  return readDateTime(text, { anchor: now, timeZone: zone, looking: "backward" });
}
