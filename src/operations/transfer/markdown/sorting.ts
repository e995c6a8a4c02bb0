import { StilltrueError } from "../../../model/errors.js";
import { parseMoment } from "../../../text/dates/parse.js";
import type { DateOrder } from "../../../text/dates/written.js";
import { orderShownBy, timeOfCell } from "../../../text/dates/written.js";
import { DAY } from "../../../util/time.js";
import { timeZoneOf } from "../../operation.js";
import { LONGEST_SUBJECT } from "../import-items.js";
import { beforeOneOfMany, endsOpen, isFragment, joined, turnsSense } from "./blocks.js";
import type { NoteEntry } from "./entries.js";
import { clipped, dateIn, isOnlyDate, looksAhead, ownDate, stampedDate } from "./wording.js";

const ORNAMENT =
  /^(?:\p{Extended_Pictographic}|\uFE0F|\u200D| )*(?:\d+(?:\.\d+)*\. |\d+\.\d+ (?=\p{Lu}))?|[:：]$/gu;
const SHORT_STATEMENT = /: |^(?:use|no|never|always|avoid|prefer|like)s? /i;

/** An entry's words after its leads, and after each heading without which it would say something else, or nothing. */
export function factOf({ text, leads, shared = 0, headings }: NoteEntry): string {
  const isBare =
    leads.length === 0 && (text.startsWith("```") || (isFragment(text, 2) && !SHORT_STATEMENT.test(text)));
  const needed = headings.filter(({ text: title, level }, at) => {
    const isNearest = at === headings.length - 1;
    // The title of a file names its project, which may well be one for to-dos.
    if (endsOpen(title) || (turnsSense(title) && (level > 1 || isNearest))) return true;
    return isBare && isNearest && level > 1 && title !== "" && !isOnlyDate(title);
  });
  const above = [...needed.map((heading) => heading.text), ...leads];
  const isShared = (at: number) => at < needed.length + shared;
  return joined([...above.map((lead, at) => (isShared(at) ? beforeOneOfMany(lead) : lead)), text]);
}

function topicsOf({ headings }: NoteEntry): string[] {
  return headings
    .filter(({ text }) => !isOnlyDate(text) && !/^[\w.]+\.md$/.test(text))
    .map(({ text }) => text.replace(ORNAMENT, ""))
    .filter(Boolean);
}

/**
 * Makes the function that gives an entry's subject: its nearest heading, after the one above where the file has
 * several of that name. In a vault the title says what a note is about, and a heading only which side of that.
 */
export function subjectsOf(entries: readonly NoteEntry[], title: string | undefined, isInVault: boolean) {
  const parents = new Map<string | undefined, Set<string | undefined>>();
  for (const topics of entries.map(topicsOf))
    parents.set(topics.at(-1), (parents.get(topics.at(-1)) ?? new Set()).add(topics.at(-2)));
  return (entry: NoteEntry): string | undefined => {
    const topics = topicsOf(entry);
    const nearest = topics.at(-1);
    const isShared = (parents.get(nearest)?.size ?? 0) > 1;
    const parts = [isInVault || !nearest ? title : undefined, isShared ? topics.at(-2) : undefined, nearest];
    return clipped([...new Set(parts)].filter(Boolean).join(": "), LONGEST_SUBJECT) || undefined;
  };
}

const LOCAL_LINK = /\[[^[\]]*\]\((?!\w+:\/\/)[^()]*\)|\[\[[^[\]]*\]\]/g;
const POINTER =
  /^[^\p{L}[`]{0,4}(?:See )?(?:\[[^[\]]*\]\((?!\w+:)[^()]*\.md\)|\[\[[^[\]]*\]\]|`?[\w.-]+\.md`?(?=\.?$|\** ?[—–:-] ))/iu;
const BOILERPLATE =
  /^This (?:file|document) provides (?:guidance|context|instructions) (?:to|for) (?:(?!\. ).){0,200}$/;

/** Why an entry of the file with this name says nothing to remember, if so. */
export function whyNoFact(
  { text, markdown = text, leads, headings, skipped }: NoteEntry,
  name: string,
): string | undefined {
  if (skipped) return skipped;
  if (/^@[\w~./-]+$/.test(text)) return "It is an import of another file.";
  if (name === "MEMORY.md" && POINTER.test(markdown))
    return "It is a line of the index that only points to another file.";
  const isLinks = /\p{L}/u.test(markdown) && !/\p{L}/u.test(markdown.replace(LOCAL_LINK, ""));
  const isContents = /^table of contents:?$/i.test(leads[0] ?? headings.at(-1)?.text ?? "");
  if (isContents || (isLinks && markdown.includes("](#")) || /^\[\[?_?toc_?\]\]?$/i.test(markdown))
    return "It is a table of contents.";
  if (isLinks && leads.length === 0) return "It is only a link.";
  if (/^#[^\s#]+(?: #[^\s#]+)*$/.test(text)) return "It is only tags.";
  if (BOILERPLATE.test(text)) return "It is a line about the file itself.";
  return stampedDate(text) ? "It only gives the date of other lines." : undefined;
}

const DATE_FIELDS = `modified updated lastupdated lastmodified datemodified updatedat lastmod
  date created createdat datecreated`.split(/\s+/);

export interface DatedFile {
  /** Its name, without the ending. */
  stem: string;
  text: string;
  fields: ReadonlyMap<string, string>;
  /** When each committed line was written, by its trimmed text. */
  lineTimes: ReadonlyMap<string, number>;
  dateOrder?: DateOrder | undefined;
}

type Dating = { date: string | Date | undefined } | { error: string };

/** "Last updated" dates its own section, and at either end of the file all of it. */
function stampsOf(entries: readonly NoteEntry[]): (entry: NoteEntry) => string | undefined {
  const bySection = new Map<number | undefined, string | undefined>();
  const stamps = entries.filter(({ text }) => stampedDate(text));
  for (const stamp of stamps) {
    const section = stamp.headings.at(-1);
    const isOfFile = stamps.length === 1 && (stamp === entries.at(-1) || section?.level === 1);
    bySection.set(isOfFile ? undefined : section?.line, stampedDate(stamp.text));
  }
  return ({ headings }) =>
    headings.map(({ line }) => bySection.get(line)).findLast(Boolean) ?? bySection.get(undefined);
}

/** Nearest first. */
function writtenAround({ text, leads, headings }: NoteEntry): (string | undefined)[] {
  const titles = headings.map((heading) => heading.text);
  if ([...titles.slice(-2), ...leads].some(looksAhead)) return [];
  return [...titles.map(dateIn), ...leads.map(ownDate), ownDate(text)].reverse();
}

function orderShownIn(text: string): DateOrder | undefined {
  const shown = new Set(text.match(/\b\d\d?[./-]\d\d?[./-]\d{4}\b/g)?.map(orderShownBy));
  return shown.has("dmy") === shown.has("mdy") ? undefined : shown.has("dmy") ? "dmy" : "mdy";
}

/** Makes the function that dates each entry of a file. */
export function datingOf(
  entries: readonly NoteEntry[],
  { stem, text, fields, lineTimes, dateOrder }: DatedFile,
) {
  const lines = text.split("\n").map((line) => line.trim());
  const order = orderShownIn(text) ?? dateOrder;
  const [now, timeZone] = [Date.now(), timeZoneOf({})];
  const stampOf = stampsOf(entries);
  const inName = dateIn(stem.replace(/_|-(?=\D)|(?<=\D)-/g, " "));
  const inFields = DATE_FIELDS.map((field) => dateIn(fields.get(field) ?? ""));
  // A daily note is about its day, whenever it was last saved.
  const ofFile = /^\d/.test(stem) ? [inName, ...inFields] : [...inFields, inName];

  function firstBefore(limit: number, dates: readonly (string | undefined)[]): Dating | undefined {
    for (const written of dates.filter((date) => date !== undefined)) {
      if (!order && orderShownBy(written) === "either")
        return {
          error: `${written} could have the day or the month first. Give --date-order dmy or --date-order mdy.`,
        };
      const date = timeOfCell(written, order) ?? written;
      try {
        if (parseMoment(date, "date", now, timeZone, "start") <= limit) return { date };
      } catch (error) {
        // It only looks like a date.
        if (!(error instanceof StilltrueError)) throw error;
      }
    }
    return undefined;
  }

  return (entry: NoteEntry): Dating => {
    const times = lines
      .slice(entry.line - 1, entry.end)
      .filter(Boolean)
      .map((line) => lineTimes.get(line) ?? Number.NaN);
    const committed = times.reduce((latest, time) => Math.max(latest, time), 0) || undefined;
    return (
      // A date that had not come when the line was committed was a plan.
      firstBefore(Math.min(now, (committed ?? now) + DAY), writtenAround(entry)) ??
      firstBefore(now, [stampOf(entry), ...ofFile]) ?? {
        date: committed ? new Date(Math.min(committed, now)) : undefined,
      }
    );
  };
}
