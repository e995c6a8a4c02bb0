import * as z from "zod";
import { parseInput } from "../../../operations/input/parse.js";
import { filled } from "../../../operations/transfer/import-items.js";
import type { Fields } from "../../../util/json.js";
import { MOST_WHOLE } from "../source.js";
import { itemsOfText, type JsonTool, optionalText } from "./tool.js";

const account = z.object({
  account_uuid: optionalText,
  conversations_memory: optionalText,
  project_memories: z.record(z.string(), optionalText).nullish(),
  memory_files: z.array(z.object({ path: z.string(), content: optionalText })).nullish(),
});

/** Claude heads its sections with a line in bold, and their parts with one in italics. */
function withHeadings(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/^ {0,3}\*\*([^*\n]*[^*\n.:])\*\* *$/gm, "## $1")
    .replace(/^ {0,3}\*([^*\s][^*\n]*[^*\n.:])\* *$/gm, "### $1");
}

/** Each text, with the name that sets it apart from the others. */
function textsOf(fields: Fields): [label: string, text: string | undefined][] {
  const { conversations_memory, project_memories, memory_files } = parseInput(account, fields);
  return [
    ["", conversations_memory],
    ...Object.entries(project_memories ?? {}).map(([id, text]): [string, typeof text] => [
      `project ${id}`,
      text,
    ]),
    ...(memory_files ?? []).map(({ path, content }): [string, typeof content] => [path, content]),
  ];
}

/**
 * The `memories.json` of Claude's data export, with one record for each account.
 * It is built to what public importers read, and is not tested on a real export.
 */
export const claudeExport: JsonTool = {
  format: "claude-export",
  mirrorsUpTo: MOST_WHOLE,
  knows: (fields) =>
    "conversations_memory" in fields ||
    "project_memories" in fields ||
    ("memory_files" in fields && "account_uuid" in fields),
  async start({ records, dateOrder }) {
    const accounts = new Set<unknown>();
    for await (const { account_uuid } of records()) accounts.add(account_uuid);
    return (fields, at) => {
      // One account is the person who imports. Those of a team must not read each other's memory.
      const user = accounts.size > 1 ? parseInput(account, fields).account_uuid : undefined;
      const items = textsOf(fields).flatMap(([label, text = ""]) => {
        const place = label ? `${at.place}, ${label.slice(0, 200)}` : at.place;
        const shared = { ...at, place, ...filled({ owner: filled({ user }) }) };
        return itemsOfText(label, withHeadings(text), shared, dateOrder);
      });
      return items.length > 0 ? items : { place: at.place, skipped: "The account has no memory." };
    };
  },
};
