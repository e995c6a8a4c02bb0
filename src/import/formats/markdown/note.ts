import { basename } from "node:path";
import type { Kind } from "../../../model/memory.js";
import { blanking } from "../../../notes/markup.js";
import type { ImportItem, ImportRecord } from "../../../operations/input/import.js";
import { filled } from "../../filled.js";
import { blocksOf } from "./blocks.js";
import { isOnlyDate } from "./dates.js";
import { type DatedFile, datingOf } from "./dating.js";
import { type Entry, entriesOf } from "./entries.js";
import { exportedIn } from "./exported.js";
import { splitFrontMatter } from "./front-matter.js";
import { factOf, subjectsOf } from "./headings.js";
import { whyNoFact } from "./no-facts.js";
import { clipped } from "./wording.js";

/** One Markdown file. */
export interface Note extends Pick<DatedFile, "text" | "lineTimes" | "dateOrder"> {
  from: string;
  isInVault: boolean;
}

/** Kinds that end by themselves are not taken from a type, which promises no such thing. */
const KINDS_BY_TYPE = new Map<string | undefined, Kind>([
  ["feedback", "preference"],
  ["preference", "preference"],
  ["procedure", "procedure"],
  ["decision", "decision"],
  ["lesson", "lesson"],
]);

/** Such a name tells which program reads the file, and not what it is about. */
const NAMED_FOR_HOST = /^(?:(?:CLAUDE|AGENTS?|GEMINI|MEMORY)(?:\.\w+)?|copilot-instructions|)$/;

const withoutVaultComments = blanking("%%", "%%");

/** The facts of a file, and what in it is none. */
export function* itemsOf({ from, isInVault, ...file }: Note): Generator<ImportItem> {
  // Pasted text has no-break spaces, after which a dash would start no item.
  const { fields, body } = splitFrontMatter(file.text.replaceAll("\u00A0", " "));
  const name = basename(from);
  const stem = name.replace(/\.\w+$/, "");
  const [type, description] = [fields.get("type"), fields.get("description")];
  const entries = [...entriesOf(blocksOf(isInVault ? withoutVaultComments(body) : body))];
  // Claude Code's description sums up the body, and is all that there is without one.
  if (entries.length === 0 && type && description)
    entries.push({ headings: [], leads: [], line: 1, end: 1, text: description });

  const title =
    fields.get("title") || fields.get("name") || (NAMED_FOR_HOST.test(stem) || isOnlyDate(stem) ? "" : stem);
  const subjectOf = subjectsOf(entries, title, isInVault);
  const dateOf = datingOf(entries, { ...file, stem, fields });
  const metadata = filled({
    type,
    appliesTo: fields.get("globs") || fields.get("paths") || fields.get("applyto"),
  });

  function read(
    entry: Entry,
  ):
    | Pick<ImportRecord, "fact" | "subject" | "kind" | "createdAt" | "metadata">
    | { error: string }
    | { skipped: string } {
    const skipped = whyNoFact(entry, name);
    if (skipped) return { skipped };
    const dating = dateOf(entry);
    if ("error" in dating) return dating;
    return {
      fact: factOf(entry),
      subject: subjectOf(entry),
      kind: KINDS_BY_TYPE.get(type?.toLowerCase()) ?? (entry.isProcedure ? "procedure" : undefined),
      createdAt: dating.date,
      metadata,
    };
  }

  for (const entry of entries) {
    const place = `${from}:${entry.line}`;
    const said = exportedIn(entry) ?? read(entry);
    const remark = entry.struck ? `: ${clipped(entry.struck, 500)}` : "";
    const retired = entry.struck === undefined ? undefined : { reason: `struck through${remark}` };
    if (!("fact" in said)) yield { place, ...said };
    else if (said.fact.includes("\uFFFD"))
      yield { place, error: "It is not text in UTF-8. Save the file as that." };
    else yield { place, from, ...filled({ ...said, retired }), fact: said.fact };
  }
}
