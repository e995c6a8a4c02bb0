import { readDateTime, readInput } from "./dates.js";
import { readDuration, shift } from "./duration.js";
import { edgeOf, exactly, type Reading, refusal } from "./reading.js";

const EXAMPLES = '"7d", "2027-03-31", "31 Mar 2027", "Friday", "Q3 2027" or "never"';

/**
 * The instant that an `expires` input names, or null for `never`. Durations count from `anchor`, and a date,
 * month or quarter runs to its last millisecond in `timeZone`. The result may be in the past.
 */
export function parseExpiry(expires: string | Date, anchor: number, timeZone: string): number | null {
  if (typeof expires === "string" && expires.trim().toLowerCase() === "never") return null;
  const reading = readInput(expires, (text) => readExpiry(text, anchor, timeZone));
  const end = edgeOf(reading, "end");
  if (typeof end === "string") throw refusal("expires", end, EXAMPLES);
  return end;
}

function readExpiry(text: string, anchor: number, timeZone: string): Reading {
  const duration = readDuration(text.replace(/^(?:in )?[+-]?| (?:from now|ago)$/g, ""));
  if (!duration) return readDateTime(text, { anchor, timeZone, looking: "forward" });
  if (/-| ago$/.test(text) || duration.months + duration.millis === 0) return "not-positive";
  return exactly(shift(anchor, duration, 1, timeZone));
}
