import * as z from "zod";
import { parseInput } from "../../../operations/input/parse.js";
import { filled } from "../../../operations/transfer/import-items.js";
import type { ImportItem } from "../../../operations/transfer/import-records.js";
import { blocksOf } from "../../../operations/transfer/markdown/blocks.js";
import { type Fields, isFields } from "../../../util/json.js";
import { MOST_WHOLE, type ReadOptions } from "../source.js";
import {
  inSnakeCase,
  itemsOfText,
  itemsOrError,
  type JsonTool,
  type Listing,
  optionalFields,
  optionalText,
  optionalTime,
  type Shared,
  type Whence,
} from "./tool.js";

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
  if (PERSONA.test(label)) return skip("A persona says who the agent is, and is not a fact about the user.");
  if (label === FILE_TREE) return skip("The block only lists the other blocks.");

  const items: ImportItem[] = [];
  const lines = value.split(/\r\n?|\n/).map((line, at) => {
    if (!PLACEHOLDER.test(line.trim()) && !PREAMBLE.test(line.trim()))
      return line.replace(BRACKETED_HEADING, "## $1");
    items.push({ place: `${shared.place}, line ${at + 1}`, skipped: UNFILLED });
    return "";
  });
  for (const item of itemsOfText(label, withBullets(lines), shared, dateOrder))
    items.push("fact" in item && item.fact.endsWith(":") ? { place: item.place, skipped: UNFILLED } : item);
  return items.length > 0 ? items : skip("The block is empty.");
}

const block = z.object({ label: optionalText, value: z.string() });
const passage = z.object({
  id: optionalText,
  text: z.string(),
  file_name: optionalText,
  tags: z.array(z.string()).optional(),
  metadata: optionalFields,
  is_deleted: z.boolean().optional(),
  created_at: optionalTime,
  updated_at: optionalTime,
});

const listed = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isFields) : []);

const hasId = ({ id }: Fields, prefix: string) => typeof id === "string" && id.startsWith(prefix);

const isBlock = (fields: Fields) =>
  "value" in fields && (hasId(fields, "block-") || ("label" in fields && "limit" in fields));

/** Older files are one agent, with its blocks inside. */
const inlineBlocks = (agent: Fields) => [...listed(agent.core_memory), ...listed(agent.memory_blocks)];

function readBlock(fields: Fields, at: Whence, { dateOrder }: Listing, agent?: string): ImportItem[] {
  const { label = "", value } = parseInput(block, fields);
  return itemsOfBlock({ label, value }, { ...at, ...filled({ owner: filled({ agent }) }) }, dateOrder);
}

function readPassage(fields: Fields, at: Whence): ImportItem {
  // A search calls two of the fields by other names.
  const given = { text: fields.content, created_at: fields.timestamp, ...inSnakeCase(fields) };
  const { id, text, tags, file_name, metadata, is_deleted, ...times } = parseInput(passage, given);
  const { created_at, updated_at } = times;
  return {
    ...at,
    fact: text,
    ...filled({
      ref: id,
      createdAt: created_at,
      confirmedAt: is_deleted ? undefined : updated_at,
      retired: is_deleted ? filled({ at: updated_at, reason: "It was deleted in Letta." }) : undefined,
      metadata: { ...metadata, ...filled({ tags, file_name }) },
    }),
  };
}

function readAgentFile(file: Fields, at: Whence, listing: Listing): ImportItem[] {
  const agents = "agents" in file ? listed(file.agents) : [file];
  const holders = holdersOf(agents);
  const blocks = [...listed(file.blocks), ...agents.flatMap(inlineBlocks)];
  return blocks.flatMap((fields, index) => {
    const [sole, other] = holders.get(fields) ?? holders.get(fields.id) ?? [];
    // One agent's file is the memory of whoever imports it. Several agents' own blocks must stay apart.
    const agent = agents.length > 1 && !other && typeof sole?.name === "string" ? sole.name : undefined;
    const place = `${at.place}, block ${index + 1}`;
    return itemsOrError(place, () => readBlock(fields, { ...at, place }, listing, agent));
  });
}

/** The agents that use each block, by its id, or by the block itself where it lies inside its agent. */
function holdersOf(agents: Fields[]): Map<unknown, Fields[]> {
  const holders = new Map<unknown, Fields[]>();
  for (const agent of agents) {
    const ids = Array.isArray(agent.block_ids) ? agent.block_ids : [];
    for (const held of [...ids, ...inlineBlocks(agent)])
      holders.set(held, [agent, ...(holders.get(held) ?? []).slice(0, 1)]);
  }
  return holders;
}

/** An `.af` file. Its messages, tools and attached files are not read. */
export const agentFile: JsonTool = {
  format: "letta",
  mirrorsUpTo: MOST_WHOLE,
  knows: (fields) =>
    (Array.isArray(fields.agents) && Array.isArray(fields.blocks)) ||
    [fields, ...listed(fields.agents)].some((agent) => inlineBlocks(agent).length > 0),
  start(listing) {
    listing.tell({
      code: "not-in-file",
      message:
        "An agent file has core memory, but no archival passages. Save GET /v1/agents/{id}/archival-memory and import that too.",
    });
    return (fields, at) => readAgentFile(fields, at, listing);
  },
};

/**
 * Blocks or passages as a server lists them. It is built to the client's models, and is not tested on a server's
 * answer.
 */
export const lettaListing: JsonTool = {
  format: "letta",
  knows: (fields) =>
    isBlock(fields) || hasId(fields, "passage-") || ("text" in fields && "embedding_config" in fields),
  start: (listing) => (fields, at) =>
    isBlock(fields) ? readBlock(fields, at, listing) : readPassage(fields, at),
};
