import * as z from "zod";
import { COMMANDS, ROOT } from "../../../adapters/anthropic/commands.js";
import { entryOf } from "../../../adapters/anthropic/file.js";
import { StilltrueError } from "../../../model/errors.js";
import type { ImportItem, ImportRecord } from "../../../operations/input/import.js";
import { parseInput } from "../../../operations/input/parse.js";
import type { Fields } from "../../../util/json.js";
import { filled } from "../../filled.js";
import { instantOf, text, time } from "./fields.js";
import type { Listing, Tool, Whence } from "./tool.js";

const memory = z.object({ id: text, path: z.string(), content: text, created_at: time, updated_at: time });
const version = z.object({ id: z.string(), memory_id: z.string(), operation: z.string(), created_at: time });

type Version = z.output<typeof version>;

const TYPES = new Set<unknown>(["memory", "memory_prefix", "memory_version"]);
const NO_CONTENT = "Its content is null, as in the default view. List the store with view=full.";

const isVersion = (fields: Fields) => "memory_id" in fields && "operation" in fields;

/** A version with no text of its own. */
const isMark = (fields: Fields) => fields.operation === "deleted" || Boolean(fields.redacted_at);

/** As the memory tool's handlers keep a file, so that they serve it. */
function readFile(fields: Fields, at: Whence): ImportRecord {
  const { id, path, content, created_at, updated_at } = parseInput(memory, fields);
  if (content === undefined) throw new StilltrueError("invalid", NO_CONTENT);
  const inTool = parseInput(COMMANDS.delete, { path: `${ROOT}/${path}` }).path;
  if (inTool === ROOT) throw new StilltrueError("invalid", "path must name a file.");
  const { key, fact, metadata } = entryOf(inTool, content);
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
    throw new StilltrueError(
      "invalid",
      "The listing has no content, as in the default view. List the store with view=full.",
    );
  if (stores.size > 1)
    throw new StilltrueError(
      "invalid",
      "The listing is of several memory stores, whose paths may clash. Import one at a time.",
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

/** A listing of the memories, or of the versions, in one of Anthropic's managed memory stores. */
export const anthropic: Tool = {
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
