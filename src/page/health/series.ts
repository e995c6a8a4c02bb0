import { DAY } from "../../model/durations.js";
import { UNCONFIRMED_AFTER } from "../../model/review.js";
import type { HealthResult } from "../../operations/health.js";
import { counted } from "../../wording/text.js";
import type { Bar } from "./bars.js";

function span(days: number): string {
  if (days < 30) return `${Math.round(days / 7)} wk`;
  return days < 365 ? `${Math.round(days / 30)} mo` : `${Math.round(days / 365)} yr`;
}

export const isFresh = ({ fromDays }: HealthResult["ages"][number]) => fromDays * DAY < UNCONFIRMED_AFTER;

export function ageBars({ ages, undated }: HealthResult): Bar[] {
  const dated = ages.map((age) => ({
    name: age.toDays === null ? `${age.fromDays} days or more` : `${age.fromDays} to ${age.toDays - 1} days`,
    label: age.toDays === null ? "older" : `< ${span(age.toDays)}`,
    count: age.count,
    tone: isFresh(age) ? "good" : "warn",
    showsCount: true,
  }));
  const rest = { name: "Undated", label: "no date", count: undated, tone: "neutral", showsCount: true };
  return undated > 0 ? [...dated, rest] : dated;
}

export function writeBars({ writesPerDay }: HealthResult): Bar[] {
  const busiest = writesPerDay.lastIndexOf(Math.max(...writesPerDay));
  return writesPerDay.map((count, place) => {
    const ago = writesPerDay.length - 1 - place;
    return {
      name: ago === 0 ? "The last 24 hours" : `${counted(ago, "day")} ago`,
      label: ago === 0 ? "today" : ago % 7 === 0 ? span(ago) : undefined,
      count,
      tone: ago === 0 ? "good" : "neutral",
      showsCount: place === busiest && count > 0,
    };
  });
}
