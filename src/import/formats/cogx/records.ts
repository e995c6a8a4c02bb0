import * as z from "zod";
import { KINDS } from "../../../model/memory.js";
import type { ImportItem } from "../../../operations/input/import.js";
import { parseInput } from "../../../operations/input/parse.js";
import type { Fields } from "../../../util/json.js";
import { filled } from "../../filled.js";
import type { ReadOptions } from "../../source.js";
import { itemsOfBlock } from "../json/block.js";
import { bag, type Time, text, time } from "../json/fields.js";
import { about, entityName as name, sentenceOf, subjectOf } from "../json/sentences.js";
import type { Whence } from "../json/tool.js";
import { endOf } from "../json/validity.js";

/** What a record needs to know of the rest of its archive. */
export interface Graph extends Pick<ReadOptions, "dateOrder"> {
  /** By id. A node that only holds the graph together, such as a chunk of a document, has null. */
  names: Map<unknown, string | null>;
  exportedAt: Time;
}

type ReadKind = (fields: Fields, at: Whence, graph: Graph) => ImportItem | ImportItem[];

const list = z.array(z.string()).optional();
const measured = z.object({ score: z.number().nullish(), outcome: text, verified_at: time.nullable() });
const header = z.object({
  external_id: text,
  scope: z.object({ user_id: text, agent_id: text, session_id: text, run_id: text }).optional(),
  created_at: time,
  updated_at: time,
  metadata: bag,
  categories: list,
  tags: list,
  semantic_kind: text,
  // A number in version 0.1.
  confidence: z.preprocess((score) => (typeof score === "number" ? { score } : score), measured).optional(),
  valid_to: time,
  invalid_at: time,
  invalidated_by: text,
});

const content = z.object({ content: z.string() });
const entity = z.object({ name, description: text });
const triple = z.object({ subject_ref: name, predicate: name, object_ref: name, fact_text: text });
const block = z.object({ label: z.string(), value: z.string() });

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** The fields that every kind of record has. */
function commonTo(fields: Fields, { exportedAt }: Graph) {
  const { scope, confidence, categories, tags, ...record } = parseInput(header, fields);
  const outcome = confidence?.outcome === "unverified" ? undefined : confidence?.outcome;
  return filled({
    ref: record.external_id,
    kind: KINDS.find((kind) => kind === record.semantic_kind),
    owner: filled({ user: scope?.user_id, agent: scope?.agent_id }),
    createdAt: record.created_at,
    confirmedAt: (outcome === "confirmed" && confidence?.verified_at) || record.updated_at,
    confidence: confidence?.score ?? undefined,
    metadata: {
      ...record.metadata,
      ...filled({ categories, tags, outcome, session_id: scope?.session_id, run_id: scope?.run_id }),
    },
    ...endOf({
      invalidAt: record.valid_to ?? record.invalid_at,
      knownAt: exportedAt,
      replacedBy: record.invalidated_by,
    }),
  });
}

const readMemory: ReadKind = (fields, at, graph) => ({
  ...at,
  fact: parseInput(content, fields).content,
  ...commonTo(fields, graph),
});

const readEntity: ReadKind = (fields, at, graph) => {
  const { name, description } = parseInput(entity, fields);
  if (!description?.trim()) return { place: at.place, skipped: "The entity has no description." };
  return { ...at, fact: about(name, description), subject: subjectOf(name), ...commonTo(fields, graph) };
};

const readFact: ReadKind = (fields, at, graph) => {
  const { subject_ref, predicate, object_ref, fact_text } = parseInput(triple, fields);
  // A ref is a node's id or a plain name.
  const [subject, object] = [subject_ref, object_ref].map((ref) =>
    graph.names.has(ref) || UUID.test(ref) ? graph.names.get(ref) : ref,
  );
  if (subject === null || object === null || predicate === "contradicts")
    return { place: at.place, skipped: "The edge only holds the graph together." };
  const stated = fact_text?.trim() === predicate ? undefined : fact_text?.trim();
  const fact = stated || (subject && object && sentenceOf(subject, predicate, object));
  if (!fact)
    return { place: at.place, error: "It has no text, and joins a node that the archive does not name." };
  return { ...at, fact, ...filled({ subject: subjectOf(subject) }), ...commonTo(fields, graph) };
};

const readBlock: ReadKind = (fields, at, graph) => {
  const { owner, expires, retired } = commonTo(fields, graph);
  return itemsOfBlock(
    parseInput(block, fields),
    { ...at, ...filled({ owner, expires, retired }) },
    graph.dateOrder,
  );
};

const skip =
  (skipped: string): ReadKind =>
  (_, { place }) => ({ place, skipped });

const skipSource = skip("Documents and conversations are what facts were drawn from, and are not read.");

/** Each file of an archive that holds records. Its `permissions.json` holds credentials, and is never opened. */
export const RECORD_FILES: Record<string, ReadKind> = {
  "memories.jsonl": readMemory,
  "memory_blocks.jsonl": readBlock,
  "entities.jsonl": readEntity,
  "facts.jsonl": readFact,
  // Cognee files Letta's archival passages as documents.
  "documents.jsonl": (fields, ...rest) =>
    (fields.external_system === "letta" ? readMemory : skipSource)(fields, ...rest),
  "episodes.jsonl": skipSource,
  "nodes.jsonl": skip("A raw node states no fact."),
};
