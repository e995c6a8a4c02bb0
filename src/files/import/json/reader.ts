import { statSync } from "node:fs";
import type { Notice } from "../../../model/memory.js";
import type { ImportItem } from "../../../operations/transfer/import-records.js";
import { type Fields, isFields } from "../../../util/json.js";
import { type FormatReader, invalid, MEGABYTE, placeOf, withDistinctIds } from "../source.js";
import { claudeExport } from "./claude.js";
import { agentFile, lettaListing } from "./letta.js";
import { anthropic, langgraph, mcpMemory, mem0, plainList } from "./lists.js";
import { inSnakeCase, itemsOrError, type JsonTool, type ReadRecord } from "./tool.js";
import { isJsonFile, openValues, type Values } from "./values.js";
import { zep } from "./zep.js";

/** What a file lists, out of its arrays and envelopes. */
interface Listed {
  /** Undefined for a line that is not JSON. */
  value: unknown;
  place: string;
  /** The name of its list, if that is a part of a graph which need not hold facts. */
  aside?: string | undefined;
}

const LISTS = "results data items memories facts edges entity_edges passages blocks notes records rows".split(
  " ",
);
const ASIDES = ["entities", "relations", "nodes", "episodes"];
const NEXT = ["next", "next_page", "next_cursor", "has_more"];

/** Pages in a list, each with a list of its own, in a reply's envelope. */
const MOST_LEVELS = 5;

/** What the envelopes of a file say of the pages that it lacks. */
class Paging {
  #listed = 0;
  #total = 0;
  #goesOn = false;
  #ends = false;

  seeEnvelope(fields: Fields): void {
    const total = fields.count ?? fields.total_size;
    if (typeof total === "number") this.#total = Math.max(this.#total, total);
    if (NEXT.some((name) => fields[name])) this.#goesOn = true;
    else if (NEXT.some((name) => name in fields)) this.#ends = true;
  }

  seeRecord(): void {
    this.#listed++;
  }

  notice({ defaultLimit }: JsonTool): Notice | undefined {
    const incomplete = (message: string) => ({ code: "incomplete-listing", message });
    const rest = "Fetch the other pages and import them too. One file may hold them all.";
    if (this.#total > this.#listed)
      return incomplete(`The file has only ${this.#listed} of the listing's ${this.#total} records. ${rest}`);
    if (this.#ends) return undefined;
    if (this.#goesOn) return incomplete(`The listing continues past the last page in this file. ${rest}`);
    if (this.#listed !== defaultLimit?.count) return undefined;
    return incomplete(
      `The file has exactly ${this.#listed} records, the default limit, so there may be more. ${defaultLimit.advice}`,
    );
  }
}

async function* listedIn(
  values: Values,
  from: string,
  isRecord: (fields: Fields) => boolean,
  paging?: Paging,
): AsyncGenerator<Listed> {
  function* unwrap(value: unknown, level: number, aside?: string): Generator<Omit<Listed, "place">> {
    if (Array.isArray(value) && level < MOST_LEVELS) {
      for (const inner of value) yield* unwrap(inner, level + 1, aside);
      return;
    }
    const fields = isFields(value) && level < MOST_LEVELS && !isRecord(value) ? inSnakeCase(value) : {};
    const lists = [...LISTS, ...ASIDES].filter((name) => Array.isArray(fields[name]));
    if (lists.length === 0 || aside) return yield { value, aside };
    paging?.seeEnvelope(fields);
    for (const name of lists)
      yield* unwrap(fields[name], level + 1, ASIDES.includes(name) ? name : undefined);
  }

  let count = 0;
  for await (const top of values) {
    const start = top.line === undefined ? from : `${from}:${top.line}`;
    if (top.line !== undefined) count = 0;
    for (const entry of unwrap(top.value, 0)) {
      count++;
      yield { ...entry, place: entry.value === top.value && count === 1 ? start : `${start}, item ${count}` };
    }
  }
}

/** The most particular first. */
const TOOLS = [agentFile, claudeExport, mcpMemory, langgraph, anthropic, mem0, zep, lettaListing, plainList];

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

function recordFor(tool: JsonTool, { value, aside }: Listed): Fields | undefined {
  if (tool === plainList && aside) return undefined;
  if (tool === plainList && typeof value === "string") return { fact: value };
  return isFields(value) && tool.knows(value) ? value : undefined;
}

function whyUnknown(sample: Listed[]): string {
  const has = (name: string) => sample.some(({ value }) => isFields(value) && name in value);
  if (sample.every(({ value }) => value === undefined)) return "has no line that is valid JSON.";
  if (has("role") || has("messages"))
    return 'is a conversation, not a list of memories. Give it to "stilltrue capture".';
  if (has("relationship_name")) return 'is a graph from Cognee. Export it with format="cogx".';
  return 'is JSON, but not in the format of any memory store that stilltrue knows. Give a list of texts, or of objects with a "fact" or "text" field.';
}

async function toolOf(entries: AsyncIterable<Listed>, from: string): Promise<JsonTool> {
  const sample: Listed[] = [];
  for await (const entry of entries) if (sample.push(entry) === SAMPLE) break;
  if (sample.length === 0) return plainList;
  const tool = TOOLS.find((one) => sample.some((entry) => recordFor(one, entry)));
  if (tool) return tool;
  throw invalid(`${from} ${whyUnknown(sample)}`);
}

function passOver({ value, place, aside }: Listed, tool: JsonTool): ImportItem {
  if (value === undefined) return { place, error: "The line is not valid JSON." };
  if (aside && tool !== mcpMemory) return { place, skipped: `A graph's ${aside} are not read.` };
  if (tool === plainList) return { place, error: "It has no fact." };
  const error = `It lacks the fields of the other records, which are in the format ${tool.format}.`;
  return { place, error };
}

/** Any tool's JSON: a document, an array, an envelope, several pages, or JSON Lines. */
export const readJsonFile: FormatReader = async (look, options) => {
  if (!isJsonFile(look)) return undefined;
  const from = placeOf(look.path, options.root);
  const values = openValues(look, from);
  const entries = (paging?: Paging) => listedIn(values(), from, isRecord, paging);
  const tool = await toolOf(entries(), from);
  const notices: Notice[] = [];
  const isMirrored = statSync(look.path).size <= (tool.mirrorsUpTo ?? 0) * MEGABYTE;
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

  function itemsOf(entry: Listed, read: ReadRecord): ImportItem[] {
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
