import { statSync } from "node:fs";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import type { ImportItem } from "../../../operations/input/import.js";
import { type Fields, isFields } from "../../../util/json.js";
import { withDistinctIds } from "../../distinct-ids.js";
import { placeOf } from "../../files.js";
import type { Reader } from "../../source.js";
import { anthropic } from "./anthropic.js";
import { type Entry, entriesOf, LISTS, Paging } from "./entries.js";
import { langgraph } from "./langgraph.js";
import { agentFile, lettaListing } from "./letta.js";
import { mcpMemory } from "./mcp-memory.js";
import { mem0 } from "./mem0.js";
import { plainList } from "./plain-list.js";
import { itemsOrError, type ReadRecord, type Tool } from "./tool.js";
import { isJsonFile, openValues } from "./values.js";
import { zep } from "./zep.js";

/** The most particular first. */
const TOOLS = [agentFile, mcpMemory, langgraph, anthropic, mem0, zep, lettaListing, plainList];

/** How many entries are looked at to tell the tool. */
const SAMPLE = 100;

const knowerOf = (value: unknown) => TOOLS.find((tool) => isFields(value) && tool.knows(value));

/** A remark beside a list of memories, such as a `note`, does not make their envelope a record. */
function isRecord(fields: Fields): boolean {
  const tool = knowerOf(fields);
  if (tool !== plainList) return tool !== undefined;
  return !LISTS.some((name) => {
    const list = fields[name];
    return Array.isArray(list) && (name === "memories" || name === "facts" || knowerOf(list[0]));
  });
}

function recordFor(tool: Tool, { value, aside }: Entry): Fields | undefined {
  if (tool === plainList && aside) return undefined;
  if (tool === plainList && typeof value === "string") return { fact: value };
  return isFields(value) && tool.knows(value) ? value : undefined;
}

function whyUnknown(sample: Entry[]): string {
  const has = (name: string) => sample.some(({ value }) => isFields(value) && name in value);
  if (sample.every(({ value }) => value === undefined)) return "has no line that is whole JSON.";
  if (has("role") || has("messages"))
    return "holds a conversation, not memories. Give it to stilltrue capture.";
  if (has("relationship_name")) return 'is a graph from Cognee. Export it with format="cogx".';
  return 'is JSON, but of no known memory store. Give a list of texts, or of objects with a "fact" or "text" field.';
}

async function toolOf(entries: AsyncIterable<Entry>, from: string): Promise<Tool> {
  const sample: Entry[] = [];
  for await (const entry of entries) if (sample.push(entry) === SAMPLE) break;
  if (sample.length === 0) return plainList;
  const tool = TOOLS.find((one) => sample.some((entry) => recordFor(one, entry)));
  if (tool) return tool;
  throw new StilltrueError("invalid", `${from} ${whyUnknown(sample)}`);
}

function passOver({ value, place, aside }: Entry, tool: Tool): ImportItem {
  if (value === undefined) return { place, error: "The line is not whole JSON." };
  if (aside && tool !== mcpMemory) return { place, skipped: `A graph's ${aside} are not read.` };
  if (tool === plainList) return { place, error: "It has no fact." };
  return {
    place,
    error: `It lacks the fields of the other records, which are in the format ${tool.format}.`,
  };
}

/** Any tool's JSON: a document, an array, an envelope, several pages, or JSON Lines. */
export const readJson: Reader = async (look, options) => {
  if (!isJsonFile(look)) return undefined;
  const from = placeOf(look.path, options.root);
  const values = openValues(look, from);
  const entries = (paging?: Paging) => entriesOf(values(), from, isRecord, paging);
  const tool = await toolOf(entries(), from);
  const notices: Notice[] = [];
  const isMirrored = statSync(look.path).size <= (tool.mirrorsUpTo ?? 0) * 1024 * 1024;
  let followsRemovals = true;

  function tell(notice: Notice | undefined): void {
    if (notice && !notices.some(({ code }) => code === notice.code)) notices.push(notice);
  }

  async function* records(): AsyncGenerator<Fields> {
    for await (const entry of entries()) {
      const fields = recordFor(tool, entry);
      if (fields) yield fields;
    }
  }

  function itemsOf(entry: Entry, read: ReadRecord): ImportItem[] {
    const { place } = entry;
    const fields = recordFor(tool, entry);
    return fields ? itemsOrError(place, () => read(fields, { from, place })) : [passOver(entry, tool)];
  }

  async function* items(): AsyncGenerator<ImportItem> {
    const read = await tool.start({ ...options, records, tell });
    const paging = new Paging();
    let isSound = true;
    for await (const entry of entries(paging)) {
      if (!entry.aside) paging.seeRecord();
      for (const item of itemsOf(entry, read)) {
        if ("error" in item) isSound = false;
        yield item;
      }
    }
    tell(paging.notice(tool));
    // What stood in a broken record has not left the source.
    followsRemovals = isSound;
  }

  const mirrors = (name: string) => name === from && followsRemovals;
  return {
    format: tool.format,
    files: [look.path],
    items: () => withDistinctIds(items()),
    notices,
    ...(isMirrored && { mirrors }),
  };
};
