import { DAY, HOUR, MINUTE } from "../model/durations.js";
import { counted } from "./text.js";

/** `YYYY-MM-DD HH:MM` on the local clock. */
export function localTime(iso: string): string {
  const instant = new Date(iso);
  const shifted = new Date(instant.getTime() - instant.getTimezoneOffset() * MINUTE);
  return shifted.toISOString().slice(0, 16).replace("T", " ");
}

function localDay(iso: string): string {
  return localTime(iso).slice(0, 10);
}

function spanOf(days: number): string {
  if (days < 60) return counted(days, "day");
  return days < 700 ? counted(Math.round(days / 30.4), "month") : counted(Math.round(days / 365), "year");
}

/** How far off a time is: `4 months ago`. */
export function distance(iso: string): string {
  const days = (Date.parse(localDay(iso)) - Date.parse(localDay(new Date().toISOString()))) / DAY;
  if (days !== 0) return days < 0 ? `${spanOf(-days)} ago` : `in ${spanOf(days)}`;
  const hoursLeft = Math.round((Date.parse(iso) - Date.now()) / HOUR);
  return hoursLeft > 0 ? `in ${counted(hoursLeft, "hour")}` : "today";
}

/** The day, and how far off it is: `2026-08-27 (4 months ago)`. */
export function dated(iso: string): string {
  return `${localDay(iso)} (${distance(iso)})`;
}
