import { posix } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import { dayOf } from "../../text/dates/days.js";
import { expiryInWords } from "../../text/dates/ends.js";
import { parseExpiry } from "../../text/dates/parse.js";
import { FRONT_MATTER, PLAYBOOK, withoutComments } from "../../text/memory-file.js";
import { pattern } from "../../text/patterns.js";
import { findSecrets } from "../../text/screen/secrets.js";
import type { Document } from "./documents.js";
import type { Remark } from "./finding.js";
import type { History } from "./history.js";

const MASK = "[secret]";

/** Any value counts as one of these where a credential would stand. A provider's key is told by its own form. */
const TOLD_BY_ITS_PLACE = /^a (?:password|key or token)/;

/** The code in a playbook teaches, often with made-up passwords. */
function sampleLinesOf({ file, passages }: Document): Set<number> {
  const blocks = PLAYBOOK.test(file) ? passages.filter(({ language }) => language !== undefined) : [];
  return new Set(blocks.flatMap(({ text, line }) => text.split("\n").map((_, at) => line + at)));
}

/** The credentials in a file, and its lines with each of them masked, even one that spans lines. */
export function screenDocument(document: Document): { remarks: Remark[]; maskedLines: string[] } {
  const { file, text } = document;
  const samples = sampleLinesOf(document);
  const remarks: Remark[] = [];
  let masked = "";
  let copied = 0;
  let line = 1;
  for (const { label, start, end } of findSecrets(text)) {
    const before = text.slice(copied, start);
    const lines = text.slice(start, end).split("\n");
    line += before.split("\n").length - 1;
    const evidence = `contains what looks like ${label}: take it out, and rotate it`;
    if (!samples.has(line) || !TOLD_BY_ITS_PLACE.test(label))
      remarks.push({ file, line, kind: "secret", token: MASK, level: "note", evidence });
    line += lines.length - 1;
    masked += before + lines.map(() => MASK).join("\n");
    copied = end;
  }
  return { remarks, maskedLines: (masked + text.slice(copied)).split("\n") };
}

const DATE = String.raw`\d{4}-\d\d(?:-\d\d)?|Q[1-4] \d{4}|(?:\d\d? )?[A-Z][a-z]{2,8}\.?(?: \d\d?(?:st|nd|rd|th)?,?)? \d{4}`;
const DEADLINE = pattern()`\b(?:[Uu]ntil|[Dd]eadline|[Dd]ue|[Ee]xpires?|[Ee]nds|(?:[Ss]cheduled|[Pp]lanned) for|ETA|(?<!ed )by)(?: (?:is|on|by))?[:* ]{1,5}(${DATE})`;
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
      const evidence = end.words.includes(day) ? "that day has passed" : `that expired on ${day}`;
      remarks.push({ file: document.file, line, kind: "date", token: end.words, level: "note", evidence });
    }
  }
  return remarks;
}

const LIMITS: Record<string, { lines: number; bytes: number; skipsMarkup: boolean; rule: string }> = {
  "MEMORY.md": {
    lines: 200,
    bytes: 25_000,
    skipsMarkup: true,
    rule: "Claude Code loads only the first 200 lines or 25 KB",
  },
  "AGENTS.md": {
    lines: Number.POSITIVE_INFINITY,
    bytes: 32 * 1024,
    skipsMarkup: false,
    rule: "Codex loads only the first 32 KiB by default",
  },
};

/** The first line that a file's host never loads. */
export function pastLoadLimit({ file, names, text, lines }: Document): Remark[] {
  const name = names.map((path) => posix.basename(path)).find((known) => Object.hasOwn(LIMITS, known)) ?? "";
  const limit = LIMITS[name];
  if (!limit) return [];
  const matter = limit.skipsMarkup ? (FRONT_MATTER.exec(text)?.[0].split("\n").length ?? 1) - 1 : 0;
  const visible = limit.skipsMarkup ? withoutComments(text).split("\n") : lines;
  let count = 0;
  let bytes = 0;
  const cut = lines.findIndex((line, at) => {
    const isBlank = line.trim() === "";
    if (at < matter || (!isBlank && visible[at]?.trim() === "")) return false;
    count += 1;
    bytes += Buffer.byteLength(line) + 1;
    return !isBlank && (count > limit.lines || bytes - 1 > limit.bytes);
  });
  if (cut === -1) return [];
  const evidence = `${limit.rule}, so nothing from this line on is read`;
  return [{ file, line: cut + 1, kind: "load-limit", token: name, level: "note", evidence }];
}
