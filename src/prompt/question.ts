import type { Memory } from "../model/memory.js";
import { quote } from "./lines.js";

function monthOf({ confirmedAt }: Memory, timeZone: string): string {
  if (confirmedAt === null) return "an unknown time";
  return new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone }).format(
    new Date(confirmedAt),
  );
}

/** Plain text for the user. */
export function questionAbout(memory: Memory, timeZone: string): string {
  return `As of ${monthOf(memory, timeZone)}: “${memory.fact}” Is that still true?`;
}

/** The same for the model, which has the fact a line or two above. */
export function questionLine(memory: Memory, timeZone: string): string {
  const id = quote(memory.id).slice(1, -1);
  return `[${id}] dates from ${monthOf(memory, timeZone)} and is due for review. If it fits, the user can be asked once, briefly, whether it is still true.`;
}
