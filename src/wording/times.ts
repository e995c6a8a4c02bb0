import { DAY, HOUR } from "../model/durations.js";
import { counted } from "./text.js";

/** `YYYY-MM-DD HH:MM` on the local clock. */
export function localTime(iso: string): string {
  const instant = new Date(iso);
  const shifted = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace("T", " ");
}

export function localDay(iso: string): string {
  return localTime(iso).slice(0, 10);
}

function spanOf(days: number): string {
  if (days < 60) return counted(days, "day");
  return days < 700 ? counted(Math.round(days / 30.4), "month") : counted(Math.round(days / 365), "year");
}

/** The day, and how far off it is: `2026-08-27 (4 months ago)`. */
export function dated(iso: string): string {
  const day = localDay(iso);
  const days = (Date.parse(day) - Date.parse(localDay(new Date().toISOString()))) / DAY;
  if (days !== 0) return `${day} (${days < 0 ? `${spanOf(-days)} ago` : `in ${spanOf(days)}`})`;
  const hoursLeft = Math.round((Date.parse(iso) - Date.now()) / HOUR);
  return `${day} (${hoursLeft > 0 ? `in ${counted(hoursLeft, "hour")}` : "today"})`;
}
