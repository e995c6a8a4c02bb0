import type { ImportItem, ImportRecord } from "../../../operations/input/import.js";
import { filled } from "./fields.js";
import { subjectOf } from "./sentences.js";

interface BlockEntry {
  text: string;
  line: number;
  heading: string | undefined;
  /** The entry that it is indented under. */
  parent?: BlockEntry | undefined;
  indent: number;
}

const PERSONA = /(?:^|[/_ -])persona(?:$|[/_ .-])|^(?:system\/)?soul$/i;
const FILE_TREE = "memory_filesystem";

const FENCE = /^\s*(?:```|~~~)/;
const RULE = /^[-*_=\s]*$/;
const BULLET = /^(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)/;
const HEADING = /^(?:#{1,6}\s+(.+)|\*\*([^*]+)\*\*:?|\[([^\]]+)\]|([^:]{1,80}):)$/;
const FIELD = /^[^:.,]{1,40}:\s/;

/** What a template leaves for the agent to fill in: `Age: ?`, `Name:`, `[none yet]`. */
const BLANK =
  /^(?:[^:\n]{1,60}:\**\s*)?(?:\?*|unknown|[[(](?:unknown|none|no(?:t|thing)? [^\])]*yet|none yet|not yet [^\])]*|populated [^\])]*)[\])])$/i;

/** What Letta's own template puts above the facts. */
const PREAMBLE = /^This is (?:what I know so far about the user|my section of core memory)/;

const isWrapped = (above: string, text: string) =>
  /^\p{Ll}/u.test(text) && !FIELD.test(text) && /^.{50,}[\p{L},]$/su.test(above);

/** Agents write a fact to a line, with or without a bullet, so lines are not joined into paragraphs as in Markdown. */
function entriesIn(value: string): BlockEntry[] {
  const entries: BlockEntry[] = [];
  let heading: string | undefined;
  let last: BlockEntry | undefined;
  let above = "";
  let isCode = false;
  for (const [index, written] of value.split(/\r?\n/).entries()) {
    const text = written.trim();
    const indent = written.length - written.trimStart().length;
    const isFence = FENCE.test(written);
    const title = indent === 0 && !BULLET.test(text) ? HEADING.exec(text)?.slice(1).find(Boolean) : undefined;
    if (last && (isCode || isFence)) last.text += `\n${written}`;
    else if (last && isWrapped(above, text)) last.text += ` ${text}`;
    else if (title && (text.endsWith(":") || !BLANK.test(text))) {
      heading = title.replace(/:$/, "");
      last = undefined;
    } else if (!RULE.test(text)) {
      let parent = last;
      while (parent && parent.indent >= indent) parent = parent.parent;
      last = { text: text.replace(BULLET, ""), line: index + 1, heading, parent, indent };
      entries.push(last);
    }
    if (isFence) isCode = !isCode;
    above = text;
  }
  return entries;
}

/** An indented entry leans on the one above it. */
function factOf({ text, parent, heading }: BlockEntry): string {
  const lead = (parent?.text ?? heading)?.replaceAll("**", "").replace(/[:.]$/, "");
  return lead && lead.length <= 200 ? `${lead}: ${text}` : text;
}

/** One fact for each entry of a block of core memory. No entry has a date: a block's time is that of its last edit. */
export function itemsOfBlock(
  label: string,
  value: string,
  shared: Pick<ImportRecord, "from" | "place" | "owner" | "expires" | "retired">,
): ImportItem[] {
  const skip = (skipped: string) => [{ place: shared.place, skipped }];
  if (PERSONA.test(label)) return skip("A persona says who the agent is, and is no fact about the user.");
  if (label === FILE_TREE) return skip("The block only lists the other blocks.");
  const entries = entriesIn(value);
  if (entries.length === 0) return skip("The block is empty.");
  return entries.map((entry) => {
    const place = `${shared.place}, line ${entry.line}`;
    if (BLANK.test(entry.text) || PREAMBLE.test(entry.text))
      return { place, skipped: "It is a template's wording, or a label with no value." };
    const subject = subjectOf([label, entry.heading].filter(Boolean).join(": "));
    return { ...shared, place, fact: factOf(entry), ...filled({ subject }) };
  });
}
