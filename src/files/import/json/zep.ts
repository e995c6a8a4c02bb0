import * as z from "zod";
import { parseInput } from "../../../operations/input/parse.js";
import { filled } from "../../../operations/transfer/import-items.js";
import type { ImportItem } from "../../../operations/transfer/import-records.js";
import { attempt } from "../../../util/errors.js";
import type { Fields } from "../../../util/json.js";
import {
  endingOf,
  inSnakeCase,
  instantOf,
  type JsonTool,
  type Listing,
  optionalFields,
  optionalText,
  optionalTime,
  subjectOf,
  type Time,
  type Whence,
} from "./tool.js";

const edgeSchema = z.object({
  uuid: optionalText,
  name: optionalText,
  fact: z.string(),
  group_id: optionalText,
  user_uuid: optionalText,
  source_node_uuid: optionalText,
  source_node_name: optionalText,
  target_node_uuid: optionalText,
  attributes: optionalFields,
  created_at: optionalTime,
  reference_time: optionalTime,
  valid_at: optionalTime,
  invalid_at: optionalTime,
  expired_at: optionalTime,
});

type Edge = z.output<typeof edgeSchema>;

/** Who began under each key. Two are enough to know that it is not one. */
type Beginners = Map<string, Edge[]>;

const MARKS = ["source_node_uuid", "sourceNodeUuid", "valid_at", "validAt", "expired_at", "expiredAt"];

/** What Graphiti and its MCP server call a graph that nobody named. For FalkorDB it escapes the underscore. */
const UNNAMED_GROUPS = new Set<unknown>(["_", "\\_", "main", "default"]);

// Zep's Python client dumps the id as `uuid_`.
const edgeOf = (fields: Fields) => parseInput(edgeSchema, { uuid: fields.uuid_, ...inSnakeCase(fields) });

/** Two edges speak of one matter if they share two of their source, relation and target. */
function keysOf(edge: Edge, when: Time): string[] {
  const { group_id, source_node_uuid: source, name, target_node_uuid: target } = edge;
  if (!source || !target || Number.isNaN(instantOf(when))) return [];
  return [
    [source, name, null],
    [source, null, target],
    [null, name, target],
  ].map((matter) => JSON.stringify([group_id, instantOf(when), matter]));
}

async function* edgesIn(listing: Listing): AsyncGenerator<Edge> {
  for await (const fields of listing.records()) {
    // A bad edge is reported when its turn comes.
    const edge = attempt(() => edgeOf(fields));
    if (edge) yield edge;
  }
}

/** No field names a replacement, but the old edge's `invalid_at` is set to the new one's `valid_at`. */
async function findBeginners(listing: Listing): Promise<Beginners> {
  const beginners: Beginners = new Map();
  for await (const edge of edgesIn(listing)) {
    for (const key of keysOf(edge, edge.invalid_at)) beginners.set(key, []);
  }
  if (beginners.size === 0) return beginners;
  for await (const edge of edgesIn(listing)) {
    if (instantOf(edge.invalid_at) <= instantOf(edge.valid_at)) continue;
    for (const key of keysOf(edge, edge.valid_at)) {
      const known = beginners.get(key);
      if (known && known.length < 2 && known[0]?.uuid !== edge.uuid) known.push(edge);
    }
  }
  return beginners;
}

function successorOf(edge: Edge, beginners: Beginners): Edge | undefined {
  const candidates = keysOf(edge, edge.invalid_at).flatMap((key) => beginners.get(key) ?? []);
  return new Set(candidates.map(({ uuid }) => uuid)).size === 1 ? candidates[0] : undefined;
}

function readEdge(edge: Edge, at: Whence, beginners: Beginners): ImportItem {
  const { created_at, reference_time, valid_at, invalid_at, expired_at, group_id } = edge;
  const successor = successorOf(edge, beginners);
  // `expired_at` is when the graph marked the edge, never a time to live. Beside a future end, the fact still holds.
  const end = endingOf({
    invalidAt: invalid_at ?? expired_at,
    knownAt: expired_at ?? successor?.created_at,
    replacedBy: successor?.uuid,
  });
  return {
    ...at,
    fact: edge.fact,
    ...end,
    ...filled({
      ref: edge.uuid,
      subject: subjectOf(edge.source_node_name),
      group: edge.source_node_uuid,
      owner: filled({ user: edge.user_uuid ?? (UNNAMED_GROUPS.has(group_id) ? undefined : group_id) }),
      createdAt: created_at,
      // An old conversation may have been added long after it was held.
      confirmedAt: instantOf(reference_time) < instantOf(created_at) ? reference_time : undefined,
      metadata: filled({
        relation: edge.name,
        valid_at: valid_at instanceof Date ? valid_at.toISOString() : valid_at,
        attributes: edge.attributes,
      }),
    }),
  };
}

/** The edges of Zep, and of Graphiti, on which it is built. Of the hosted Zep, only its clients' spelling is tested. */
export const zep: JsonTool = {
  format: "zep",
  knows: (fields) => "fact" in fields && MARKS.some((name) => name in fields) && !("id" in fields),
  async start(listing) {
    const beginners = await findBeginners(listing);
    return (fields, at) => readEdge(edgeOf(fields), at, beginners);
  },
};
