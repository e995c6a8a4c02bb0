import type { ImportItem, ImportRecord } from "../../../operations/input/import.js";
import { filled } from "../../filled.js";
import type { ReadOptions } from "../../source.js";
import { blocksOf } from "../markdown/blocks.js";
import { itemsOf } from "../markdown/note.js";
import { subjectOf } from "./sentences.js";

type Shared = Pick<ImportRecord, "from" | "place" | "owner" | "expires" | "retired">;

const PERSONA = /(?:^|[/_ -])persona(?:$|[/_ .-])|^(?:system\/)?soul$/i;
const FILE_TREE = "memory_filesystem";

/** What a template leaves for the agent to fill in, such as `Age: ?` or `[none yet]`. */
const PLACEHOLDER =
  /^(?:[-*] )?(?:[^:]{1,60}:\** )?(?:\?+|[[(](?:unknown|none|no(?:ne|t|thing)?\b[^\])]{0,40} yet\b[^\])]{0,40}|populated [^\])]{0,200})[\])])$/i;

/** What Letta's own templates put above the facts. */
const PREAMBLE = /^This is (?:what I know so far about the user|my section of core memory)[^.]{0,100}\.$/;

const BRACKETED_HEADING = /^\[([\p{L} ]{1,40})\]$/u;

const UNFILLED = "It is a template's wording, or a label with no value.";

const isWrapped = (above: string, line: string) =>
  above.length > 50 && /[\p{L},]$/u.test(above) && !/^[^:.,]{1,40}: /.test(line) && !/^\p{Lu}/u.test(line);

/** Agents write a fact to a line with no bullet, and Markdown would run those together. Line numbers are kept. */
function withBullets(lines: string[]): string {
  const marked = [...lines];
  for (const { type, line, end } of blocksOf(lines.join("\n"))) {
    if (type !== "paragraph" || line === end) continue;
    for (let at = line - 1; at < end; at++) {
      const text = lines[at]?.trim() ?? "";
      if (/:\**$|^\*\*[^*]+\*\*$/.test(text)) continue;
      if (at < line || !isWrapped(lines[at - 1]?.trim() ?? "", text)) marked[at] = `- ${text}`;
    }
  }
  return marked.join("\n");
}

/** One fact for each entry of a block of core memory. Only its words date an entry: a block's time is its last edit. */
export function itemsOfBlock(
  { label, value }: { label: string; value: string },
  shared: Shared,
  dateOrder: ReadOptions["dateOrder"],
): ImportItem[] {
  const skip = (skipped: string) => [{ place: shared.place, skipped }];
  if (PERSONA.test(label)) return skip("A persona says who the agent is, and is no fact about the user.");
  if (label === FILE_TREE) return skip("The block only lists the other blocks.");

  const items: ImportItem[] = [];
  const lines = value.split(/\r\n?|\n/).map((line, at) => {
    if (!PLACEHOLDER.test(line.trim()) && !PREAMBLE.test(line.trim()))
      return line.replace(BRACKETED_HEADING, "## $1");
    items.push({ place: `${shared.place}, line ${at + 1}`, skipped: UNFILLED });
    return "";
  });
  const note = { from: "", text: withBullets(lines), isInVault: false, lineTimes: new Map(), dateOrder };
  for (const item of itemsOf(note)) {
    const place = shared.place + item.place.replace(":", ", line ");
    if (!("fact" in item)) items.push({ ...item, place });
    else if (item.fact.endsWith(":")) items.push({ place, skipped: UNFILLED });
    else {
      const subject = subjectOf([subjectOf(label), item.subject].filter(Boolean).join(": "));
      items.push({ ...item, ...shared, place, ...filled({ subject }) });
    }
  }
  return items.length > 0 ? items : skip("The block is empty.");
}
