import type { ImportRecord } from "../../../operations/input/import.js";
import type { Entry } from "./entries.js";
import { wordingOf } from "./wording.js";

const DAY = String.raw`\d{4}-\d\d-\d\d`;
const BRACKET = new RegExp(
  String.raw` \((?:confirmed (?<confirmed>${DAY})|undated)(?:, ends (?<ends>${DAY}))?(?<guess>, a hypothesis)?(?=\)$|, )`,
);

/** The export writes as code whatever could be taken for markup. */
function unquoted(markdown: string): string {
  const fence = /^`*/.exec(markdown)?.[0] ?? "";
  const inner = markdown.slice(fence.length, markdown.length - fence.length);
  return fence && markdown.endsWith(fence) && !inner.includes(fence) ? inner.trim() : markdown;
}

/** What a line of `stilltrue export --format markdown` says. Nothing around it adds to that. */
export function exportedIn(entry: Entry): (Partial<ImportRecord> & { fact: string }) | undefined {
  const line = entry.struck === undefined ? (entry.markdown ?? "") : entry.text;
  const bracket = line.endsWith(")") ? BRACKET.exec(line) : null;
  if (!bracket?.groups || entry.leads.length > 0) return undefined;
  const { confirmed, ends, guess } = bracket.groups;
  const heading = entry.headings.at(-1);
  // The headings above a subject's name the export and a scope.
  const isScope =
    heading !== undefined && heading.level < 3 && /^(?:Shared$|For |Memory as of )/.test(heading.text);
  // People write such brackets too, but with no id.
  const words = line.slice(0, bracket.index);
  return {
    fact: line.includes(", id ", bracket.index) ? unquoted(words) : wordingOf(words).text,
    subject: heading && !isScope ? unquoted(heading.markdown).slice(0, 200) : undefined,
    kind: guess ? "hypothesis" : undefined,
    createdAt: confirmed,
    expires: ends,
  };
}
