import { countIn, groupBy } from "../../../util/collections.js";
import type { NoteEntry } from "./entries.js";
import { opensWithDate } from "./wording.js";

const pathOf = ({ headings }: NoteEntry) => JSON.stringify(headings.map(({ text }) => text));
const sectionOf = ({ headings }: NoteEntry) => headings.at(-1)?.line;

function isLogged({ text, leads, headings }: NoteEntry): boolean {
  return [text, ...leads, ...headings.map((heading) => heading.text)].some(opensWithDate);
}

/** What opens with a date, what follows that in its section, and what stands under a heading that comes again and again. */
function logOf(entries: readonly NoteEntry[]): Set<NoteEntry> {
  const dated = new Set(entries.filter(isLogged));
  // With no dates, a heading that comes twice may be an afterthought, which is where files contradict themselves.
  const fewestRepeats = dated.size > 1 ? 2 : 3;
  return new Set(
    [...groupBy(entries, pathOf).values()].flatMap((underHeading) => {
      const sections = [...groupBy(underHeading, sectionOf).values()];
      if (sections.length >= fewestRepeats) return underHeading;
      return sections.flatMap((section) => {
        const own = section.filter((entry) => dated.has(entry));
        return own.length > 1 ? section.slice(section.findIndex((entry) => dated.has(entry))) : own;
      });
    }),
  );
}

/**
 * The name of the log or the list that each entry shares with others. A file has one log. A list goes by its headings
 * and its place among theirs, so that its name stays when lines are added above.
 */
export function groupsOf(entries: readonly NoteEntry[]): Map<NoteEntry, string> {
  const groups = new Map<NoteEntry, string>();
  const counts = new Map<string, number>();
  const log = logOf(entries);
  for (const [list, items] of groupBy(entries, ({ list }) => list)) {
    const [first] = items;
    if (list === undefined || !first || items.length < 2) continue;
    const path = pathOf(first);
    const number = countIn(counts, path);
    const isOfLog = items.some((item) => log.has(item));
    const name = isOfLog ? "log" : `list ${number} under ${path}`;
    for (const item of items) groups.set(item, name);
  }
  if (log.size > 1) for (const entry of log) groups.set(entry, "log");
  return groups;
}
