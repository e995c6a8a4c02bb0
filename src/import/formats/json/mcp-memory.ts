import * as z from "zod";
import type { ImportItem } from "../../../operations/input/import.js";
import { parseInput } from "../../../operations/input/parse.js";
import type { Fields } from "../../../util/json.js";
import { filled } from "../../filled.js";
import { text } from "./fields.js";
import { about, entityName as name, sentenceOf, subjectOf } from "./sentences.js";
import type { Tool, Whence } from "./tool.js";

const entity = z.object({
  name,
  entityType: text.pipe(z.string().max(1000).optional()),
  observations: z.array(z.unknown()),
});
const relation = z.object({ from: name, to: name, relationType: name });

function readEntity(fields: Fields, at: Whence): ImportItem[] {
  const { name, entityType, observations } = parseInput(entity, fields);
  if (observations.length === 0) return [{ place: at.place, skipped: "The entity has no observations." }];
  const shared = filled({ subject: subjectOf(name), metadata: filled({ entityType }) });
  return observations.map((observation, index) => {
    const place = `${at.place}, observation ${index + 1}`;
    if (typeof observation !== "string" || observation.trim() === "")
      return { place, error: "It has no text." };
    return { ...at, place, fact: about(name, observation), ...shared };
  });
}

function readRelation(fields: Fields, at: Whence): ImportItem {
  const { from, to, relationType } = parseInput(relation, fields);
  return { ...at, fact: sentenceOf(from, relationType, to), subject: subjectOf(from) };
}

/** The file of @modelcontextprotocol/server-memory, or the answer of its `read_graph`, which has no `type`. */
export const mcpMemory: Tool = {
  format: "mcp-memory",
  mirrorsUpTo: 2,
  knows: (fields) => "relationType" in fields || ("observations" in fields && "name" in fields),
  start: () => (fields, at) => ("relationType" in fields ? readRelation : readEntity)(fields, at),
};
