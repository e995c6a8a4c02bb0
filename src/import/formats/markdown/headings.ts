import { isOnlyDate } from "./dates.js";
import type { Entry } from "./entries.js";
import { beforeOneOfMany, endsOpen, isFragment, joined, turnsSense } from "./leads.js";
import { clipped } from "./wording.js";

const LONGEST_SUBJECT = 200;
const ORNAMENT =
  /^(?:\p{Extended_Pictographic}|\uFE0F|\u200D| )*(?:\d+(?:\.\d+)*\. |\d+\.\d+ (?=\p{Lu}))?|[:：]$/gu;
const SHORT_STATEMENT = /: |^(?:use|no|never|always|avoid|prefer|like)s? /i;

/** An entry's words after its leads, and after each heading without which it would say something else, or nothing. */
export function factOf({ text, leads, shared = 0, headings }: Entry): string {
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

function topicsOf({ headings }: Entry): string[] {
  return headings
    .filter(({ text }) => !isOnlyDate(text) && !/^[\w.]+\.md$/.test(text))
    .map(({ text }) => text.replace(ORNAMENT, ""))
    .filter(Boolean);
}

/**
 * Makes the function that gives an entry's subject: its nearest heading, after the one above where the file has
 * several of that name. In a vault the title says what a note is about, and a heading only which side of that.
 */
export function subjectsOf(entries: readonly Entry[], title: string | undefined, isInVault: boolean) {
  const parents = new Map<string | undefined, Set<string | undefined>>();
  for (const topics of entries.map(topicsOf))
    parents.set(topics.at(-1), (parents.get(topics.at(-1)) ?? new Set()).add(topics.at(-2)));
  return (entry: Entry): string | undefined => {
    const topics = topicsOf(entry);
    const nearest = topics.at(-1);
    const isShared = (parents.get(nearest)?.size ?? 0) > 1;
    const parts = [isInVault || !nearest ? title : undefined, isShared ? topics.at(-2) : undefined, nearest];
    return clipped([...new Set(parts)].filter(Boolean).join(": "), LONGEST_SUBJECT) || undefined;
  };
}
