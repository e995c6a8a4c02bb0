import { StilltrueError } from "../../model/errors.js";
import { dayOf } from "../../model/time/days.js";
import { parseExpiry } from "../../model/time/expiry.js";
import { expiryInWords } from "../../model/time/words.js";
import type { Document } from "../document.js";
import type { Remark } from "../finding.js";
import type { History } from "../history/history.js";

const DATE = String.raw`\d{4}-\d\d(?:-\d\d)?|Q[1-4] \d{4}|(?:\d\d? )?[A-Z][a-z]{2,8}\.?(?: \d\d?(?:st|nd|rd|th)?,?)? \d{4}`;
const DEADLINE = new RegExp(
  String.raw`\b(?:[Uu]ntil|[Dd]eadline|[Dd]ue|[Ee]xpires?|[Ee]nds|(?:[Ss]cheduled|[Pp]lanned) for|ETA|(?<!ed )by)(?: (?:is|on|by))?[:* ]{1,5}(${DATE})`,
);
const IN_THE_PAST = /\b(?:was|were|had|used|lasted)\b/;

function statedDeadline(text: string, now: number, timeZone: string) {
  const [, words] = DEADLINE.exec(text) ?? [];
  if (words === undefined || IN_THE_PAST.test(text)) return undefined;
  try {
    return { words, expiresAt: parseExpiry(words, now, timeZone) };
  } catch (error) {
    if (error instanceof StilltrueError) return undefined;
    throw error;
  }
}

/** Lines that name their own end, when that has passed. "This week" is the week in which the line was written. */
export async function passedDates(
  document: Document,
  history: History,
  now: number,
  timeZone: string,
): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for (const { text, line: first, language, mood } of document.passages) {
    if (language !== undefined || mood === "tentative") continue;
    for (const [at, words] of text.split("\n").entries()) {
      const line = first + at;
      const plain = words.replace(/`[^`]*`|\*\*/g, "");
      let end = statedDeadline(plain, now, timeZone);
      // The file's history is read only for a line that states an end at all.
      if (!end && mood === "asserted" && expiryInWords(plain, now, timeZone)) {
        const written = (await history.authorship(document)).ofLine(line)?.at ?? document.modifiedAt;
        end = expiryInWords(plain, written, timeZone);
      }
      if (!end?.expiresAt || end.expiresAt >= now) continue;
      const day = dayOf(end.expiresAt, timeZone);
      const evidence = end.words.includes(day) ? "that day has passed" : `that ended on ${day}`;
      remarks.push({ file: document.file, line, kind: "date", token: end.words, level: "note", evidence });
    }
  }
  return remarks;
}
