import { stampedDate } from "./dates.js";
import type { Entry } from "./entries.js";

const LOCAL_LINK = /\[[^[\]]*\]\((?!\w+:\/\/)[^()]*\)|\[\[[^[\]]*\]\]/g;
const POINTER =
  /^[^\p{L}[`]{0,4}(?:See )?(?:\[[^[\]]*\]\((?!\w+:)[^()]*\.md\)|\[\[[^[\]]*\]\]|`?[\w.-]+\.md`?(?=\.?$|\** ?[—–:-] ))/iu;
const BOILERPLATE =
  /^This (?:file|document) provides (?:guidance|context|instructions) (?:to|for) (?:(?!\. ).){0,200}$/;

/** Why an entry of the file with this name says nothing to remember, if so. */
export function whyNoFact(
  { text, markdown = text, leads, headings, skipped }: Entry,
  name: string,
): string | undefined {
  if (skipped) return skipped;
  if (/^@[\w~./-]+$/.test(text)) return "It is an import of another file.";
  if (name === "MEMORY.md" && POINTER.test(markdown)) return "It is a pointer of the index.";
  const isLinks = /\p{L}/u.test(markdown) && !/\p{L}/u.test(markdown.replace(LOCAL_LINK, ""));
  const isContents = /^table of contents:?$/i.test(leads[0] ?? headings.at(-1)?.text ?? "");
  if (isContents || (isLinks && markdown.includes("](#")) || /^\[\[?_?toc_?\]\]?$/i.test(markdown))
    return "It is a table of contents.";
  if (isLinks && leads.length === 0) return "It is only a link.";
  if (/^#[^\s#]+(?: #[^\s#]+)*$/.test(text)) return "It is only tags.";
  if (BOILERPLATE.test(text)) return "It is a line about the file itself.";
  return stampedDate(text) ? "It is a date for other entries." : undefined;
}
