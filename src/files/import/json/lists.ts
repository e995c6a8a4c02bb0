import * as z from "zod";
import { COMMANDS, entryOfFile, ROOT } from "../../../agents/anthropic/files.js";
import { asJson, memoryKeyOf, textOfValue } from "../../../agents/langgraph/items.js";
import { parseInput } from "../../../operations/input/parse.js";
import { filled } from "../../../operations/transfer/import-items.js";
import type { ImportItem, ImportRecord } from "../../../operations/transfer/import-records.js";
import { type Fields, isFields } from "../../../util/json.js";
import { fromMem0Memory, isMem0Memory, type Mem0Memory } from "../mem0/memory.js";
import { invalid } from "../source.js";
import { fieldNamed } from "../table/columns.js";
import { recordOfRow } from "../table/rows.js";
import {
  entityName,
  inSnakeCase,
  instantOf,
  itemsOrError,
  type JsonTool,
  type Listing,
  optionalText,
  optionalTime,
  sentenceOf,
  statementAbout,
  subjectOf,
  type Whence,
} from "./tool.js";

const SPEAKERS = new Set<unknown>(["user", "assistant", "system", "tool"]);

const isMessage = (fields: Fields) => SPEAKERS.has(fields.role) && "content" in fields;

/** Objects of no known tool, read as the rows of a table are. */
export const plainList: JsonTool = {
  format: "json",
  knows: (fields) =>
    !isMessage(fields) &&
    Object.entries(fields).some(([name, value]) => typeof value === "string" && fieldNamed(name) === "fact"),
  start:
    ({ dateOrder }) =>
    (fields, at) =>
      recordOfRow(fields, { ...at, dateOrder, literal: true }),
};

export const mem0: JsonTool = {
  format: "mem0",
  knows: isMem0Memory,
  start: () => (fields, at) => fromMem0Memory(fields as Mem0Memory, at),
  defaultLimit: {
    count: 20,
    advice: "Give get_all a larger top_k (topK in TypeScript), or import mem0's own store.",
  },
};

const entity = z.object({
  name: entityName,
  entityType: optionalText.pipe(z.string().max(1000).optional()),
  observations: z.array(z.unknown()),
});
/** Servers that build on the original keep an observation with its time. */
const observation = z.object({
  text: z.unknown().optional(),
  content: z.unknown().optional(),
  timestamp: optionalTime,
});
const relation = z.object({ from: entityName, to: entityName, relationType: entityName });

function readEntity(fields: Fields, at: Whence): ImportItem[] {
  const { name, entityType, observations } = parseInput(entity, fields);
  if (observations.length === 0) return [{ place: at.place, skipped: "The entity has no observations." }];
  const shared = filled({
    subject: subjectOf(name),
    group: name.toLowerCase(),
    metadata: filled({ entityType }),
  });
  return observations.flatMap((given, index) => {
    const place = `${at.place}, observation ${index + 1}`;
    return itemsOrError(place, () => {
      const { text, content, timestamp } = parseInput(observation, isFields(given) ? given : { text: given });
      const said = text ?? content;
      if (typeof said !== "string" || said.trim() === "") return { place, error: "It has no text." };
      return {
        ...at,
        place,
        fact: statementAbout(name, said),
        ...shared,
        ...filled({ createdAt: timestamp }),
      };
    });
  });
}

function readRelation(fields: Fields, at: Whence): ImportItem {
  const { from, to, relationType } = parseInput(relation, fields);
  return {
    ...at,
    fact: sentenceOf(from, relationType, to),
    subject: subjectOf(from),
    group: from.toLowerCase(),
  };
}

/** The file of @modelcontextprotocol/server-memory, or the answer of its `read_graph`, which has no `type`. */
export const mcpMemory: JsonTool = {
  format: "mcp-memory",
  mirrorsUpTo: 2,
  knows: (fields) => "relationType" in fields || ("observations" in fields && "name" in fields),
  start: () => (fields, at) => ("relationType" in fields ? readRelation : readEntity)(fields, at),
};

const langgraphItem = z.object({
  namespace: z.array(z.string().min(1)).min(1),
  key: z.string(),
  value: z.unknown().refine((value) => value !== undefined, "is required"),
  created_at: optionalTime,
  updated_at: optionalTime,
});

/** Python allows in a label what LangGraph for JavaScript refuses. */
const respell = (label: string) => label.replaceAll(":", "%3A").replaceAll(".", "%2E");

/**
 * Items of a LangGraph store, kept as `StilltrueStore` keeps its own, so that it serves them. A namespace is not
 * taken for an owner.
 */
export const langgraph: JsonTool = {
  format: "langgraph",
  knows: (fields) => Array.isArray(fields.namespace) && "key" in fields,
  defaultLimit: { count: 10, advice: "Give search a larger limit." },
  start:
    ({ tell }) =>
    (fields, at) => {
      const item = parseInput(langgraphItem, inSnakeCase(fields));
      const value = asJson(item.value);
      const namespace = item.namespace.map(respell);
      if (namespace.some((label, index) => label !== item.namespace[index]))
        tell({
          code: "renamed",
          message:
            'LangGraph for JavaScript takes no ":" or "." in a namespace, so they were written as %3A and %2E.',
        });
      const key = memoryKeyOf({ namespace, key: item.key });
      return {
        ...at,
        fact: textOfValue(value),
        key,
        ref: key,
        verbatim: true,
        // Each version is a memory of its own, so the item's first date lies in the metadata.
        metadata: {
          value,
          ...(item.created_at instanceof Date && { createdAt: item.created_at.toISOString() }),
        },
        ...filled({ createdAt: item.updated_at ?? item.created_at }),
      };
    },
};

const memory = z.object({
  id: optionalText,
  path: z.string(),
  content: optionalText,
  created_at: optionalTime,
  updated_at: optionalTime,
});
const version = z.object({
  id: z.string(),
  memory_id: z.string(),
  operation: z.string(),
  created_at: optionalTime,
});

type Version = z.output<typeof version>;

const TYPES = new Set<unknown>(["memory", "memory_prefix", "memory_version"]);
const NO_CONTENT = "Its content is null, as in the default view. List the store with view=full.";

const isVersion = (fields: Fields) => "memory_id" in fields && "operation" in fields;

/** A version with no text of its own. */
const isMark = (fields: Fields) => fields.operation === "deleted" || Boolean(fields.redacted_at);

/** As the memory tool's handlers keep a file, so that they serve it. */
function readFile(fields: Fields, at: Whence): ImportRecord {
  const { id, path, content, created_at, updated_at } = parseInput(memory, fields);
  if (content === undefined) throw invalid(NO_CONTENT);
  const inTool = parseInput(COMMANDS.delete, { path: `${ROOT}/${path}` }).path;
  if (inTool === ROOT) throw invalid("path must name a file.");
  const { key, fact, metadata } = entryOfFile(inTool, content);
  const known = filled({ ref: id, metadata, createdAt: created_at, confirmedAt: updated_at });
  return { ...at, key, fact, verbatim: true, ...known };
}

/** How each version that is not its memory's last came to an end. */
async function findEnds(listing: Listing): Promise<Map<unknown, ImportRecord["retired"]>> {
  const versions = new Map<string, Version & { isMark: boolean }>();
  const stores = new Set<unknown>();
  const contents = new Set<boolean>();
  for await (const fields of listing.records()) {
    if (fields.memory_store_id) stores.add(fields.memory_store_id);
    if (fields.type !== "memory_prefix" && !isMark(fields)) contents.add(typeof fields.content === "string");
    const { data } = version.safeParse(fields);
    if (data) versions.set(data.id, { ...data, isMark: isMark(fields) });
  }
  if (contents.has(false) && !contents.has(true))
    throw invalid("The listing has no content, as in the default view. List the store with view=full.");
  if (stores.size > 1)
    throw invalid(
      "The listing covers several memory stores, which may use the same paths. Import one at a time.",
    );

  const ends = new Map<unknown, ImportRecord["retired"]>();
  const later = new Map<string, { next: Version; heir: string | undefined }>();
  // The sort is stable, and a listing is newest first already, which settles equal times.
  for (const one of [...versions.values()].sort(
    (a, b) => instantOf(b.created_at) - instantOf(a.created_at),
  )) {
    const { next, heir } = later.get(one.memory_id) ?? {};
    const reason = `It was ${next?.operation === "deleted" ? "deleted" : "changed"} in the memory store.`;
    if (next) ends.set(one.id, filled({ at: next.created_at, replacedBy: heir, reason }));
    later.set(one.memory_id, { next: one, heir: one.isMark ? heir : one.id });
  }
  return ends;
}

/**
 * A listing of the memories, or of the versions, in one of Anthropic's managed memory stores.
 * It is built to the SDK's types, and is not tested on the hosted service's answer.
 */
export const anthropic: JsonTool = {
  format: "anthropic",
  knows: (fields) => "memory_store_id" in fields || (TYPES.has(fields.type) && "path" in fields),
  async start(listing) {
    const ends = await findEnds(listing);
    return (fields, at): ImportItem => {
      const { place } = at;
      if (fields.type === "memory_prefix") {
        const message = "The listing names folders without their files. List the store with no depth.";
        listing.tell({ code: "incomplete-listing", message });
        return { place, skipped: "It is a folder." };
      }
      if (!isVersion(fields)) return readFile(fields, at);
      const { id } = parseInput(version, fields);
      if (isMark(fields)) return { place, skipped: "The version records a deletion, or was redacted." };
      return { ...readFile(fields, at), ...filled({ retired: ends.get(id) }) };
    };
  },
};
