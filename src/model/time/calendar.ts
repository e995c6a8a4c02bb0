import type { Fault, Viewpoint } from "./reading.js";
import { midnightOf, type WallTime, wallTimeOf } from "./wall-clock.js";

export type Unit = "day" | "week" | "month" | "quarter" | "year";

/** Whole days, from the midnight `start` up to the midnight `next`. */
export interface Period {
  start: WallTime;
  next: WallTime;
}

export interface Calendar {
  today: WallTime;
  looking: Viewpoint["looking"];
}

/** Weeks run from Monday to Sunday. */
export function periodAround(day: WallTime, unit: Unit, unitsLater = 0): Period {
  const start = day.startOf(unit).plus({ [unit]: unitsLater });
  return { start, next: start.plus({ [unit]: 1 }) };
}

export function periodAt(year: number, month: number, day: number, unit: Unit): Period | Fault {
  if (year > 9999) return "out-of-range";
  const midnight = midnightOf(year, month, day);
  return midnight === undefined ? "impossible" : periodAround(wallTimeOf(midnight), unit);
}

/** The first of a recurring period that includes today or lies the way the calendar is looking. */
export function nearest(
  { today, looking }: Calendar,
  cycle: Unit,
  periodIn: (cycleStart: WallTime) => Period | Fault,
): Period | Fault {
  const forward = looking === "forward";
  // 29 February can be eight years away.
  for (let step = 0; step <= 8; step++) {
    const period = periodIn(periodAround(today, cycle, forward ? step : -step).start);
    if (typeof period !== "string" && (forward ? period.next > today : period.start <= today)) return period;
  }
  return "impossible";
}
