import { createReadStream, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { Readable } from "node:stream";
import { text as readAll } from "node:stream/consumers";
import { createTarDecoder } from "modern-tar";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import { KINDS, type Notice } from "../../model/memory.js";
import { parseInput } from "../../operations/input/parse.js";
import { filled } from "../../operations/transfer/import-items.js";
import type { ImportItem } from "../../operations/transfer/import-records.js";
import { isFile } from "../../util/files.js";
import { type Fields, isFields } from "../../util/json.js";
import { itemsOfBlock } from "./json/letta.js";
import {
  endingOf,
  entityName,
  itemsOrError,
  optionalFields,
  optionalText,
  optionalTime,
  sentenceOf,
  statementAbout,
  subjectOf,
  type Time,
  type Whence,
} from "./json/tool.js";
import { parseDocument, valuesOfLines } from "./json/values.js";
import {
  type FormatReader,
  invalid,
  MEGABYTE,
  MOST_STREAMED,
  placeOf,
  type ReadOptions,
  refuseOver,
  withDistinctIds,
} from "./source.js";

interface Member {
  name: string;
  /** The folder that it lies in, inside a packed archive. */
  folder: string;
  size: number;
  bytes: AsyncIterable<Uint8Array>;
}

/** Gives the members with these names. Each is read whole, or not at all, before the next is asked for. */
type Archive = (names: readonly string[]) => AsyncIterable<Member>;

function inFolder(folder: string): Archive {
  return async function* (names) {
    for (const name of names.filter((name) => isFile(join(folder, name)))) {
      const path = join(folder, name);
      refuseOver(MOST_STREAMED, path);
      const bytes = { [Symbol.asyncIterator]: () => createReadStream(path)[Symbol.asyncIterator]() };
      yield { name, folder: ".", size: statSync(path).size, bytes };
    }
  };
}

/** Nothing is unpacked to disk, so the paths and links in the archive lead nowhere. */
function inTarball(path: string, shownAs: string): Archive {
  const broken = (cause: unknown) =>
    cause instanceof StilltrueError
      ? cause
      : invalid(`${shownAs} is cut off, or is not a .tar.gz. Unpack it, or pack it again.`, cause);

  async function* bytesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
    try {
      yield* body;
    } catch (cause) {
      throw broken(cause);
    }
  }

  return async function* (names) {
    const file = createReadStream(path);
    let unpacked = 0;
    try {
      const entries = Readable.toWeb(file)
        .pipeThrough(new DecompressionStream("gzip"))
        .pipeThrough(createTarDecoder({ strict: true }));
      for await (const { header, body } of entries) {
        unpacked += header.size;
        if (unpacked > MOST_STREAMED * MEGABYTE)
          throw invalid(`${shownAs} unpacks to over ${MOST_STREAMED} MB, the limit for its format.`);
        const { dir, base } = posix.parse(posix.normalize(header.name));
        if (header.type === "file" && names.includes(base))
          yield { name: base, folder: dir || ".", size: header.size, bytes: bytesOf(body) };
        // To cancel a body would cut off the one that the decoder is filling, which may be a later one.
        for await (const _ of body);
      }
    } catch (cause) {
      throw broken(cause);
    } finally {
      file.destroy();
    }
  };
}

/** What a record needs to know of the rest of its archive. */
interface Graph extends Pick<ReadOptions, "dateOrder"> {
  /** By id. A node that only holds the graph together, such as a chunk of a document, has null. */
  names: Map<unknown, string | null>;
  exportedAt: Time;
}

type ReadKind = (fields: Fields, at: Whence, graph: Graph) => ImportItem | ImportItem[];

const list = z.array(z.string()).optional();
const measured = z.object({
  score: z.number().nullish(),
  outcome: optionalText,
  verified_at: optionalTime.nullable(),
});
const header = z.object({
  external_id: optionalText,
  scope: z
    .object({ user_id: optionalText, agent_id: optionalText, session_id: optionalText, run_id: optionalText })
    .optional(),
  created_at: optionalTime,
  updated_at: optionalTime,
  metadata: optionalFields,
  categories: list,
  tags: list,
  semantic_kind: optionalText,
  // A number in version 0.1.
  confidence: z.preprocess((score) => (typeof score === "number" ? { score } : score), measured).optional(),
  valid_to: optionalTime,
  invalid_at: optionalTime,
  invalidated_by: optionalText,
});

const content = z.object({ content: z.string() });
const entity = z.object({ name: entityName, description: optionalText });
const triple = z.object({
  subject_ref: entityName,
  predicate: entityName,
  object_ref: entityName,
  fact_text: optionalText,
});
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
    ...endingOf({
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
  return {
    ...at,
    fact: statementAbout(name, description),
    subject: subjectOf(name),
    ...commonTo(fields, graph),
  };
};

/** Cognee's own export does not date its edges, so those facts are undated. */
const readFact: ReadKind = (fields, at, graph) => {
  const { subject_ref, predicate, object_ref, fact_text } = parseInput(triple, fields);
  // A ref is a node's id or a plain name.
  const [subject, object] = [subject_ref, object_ref].map((ref) =>
    graph.names.has(ref) || UUID.test(ref) ? graph.names.get(ref) : ref,
  );
  if (subject === null || object === null || predicate === "contradicts")
    return { place: at.place, skipped: "The edge is part of the graph's structure, and states no fact." };
  const stated = fact_text?.trim() === predicate ? undefined : fact_text?.trim();
  const fact = stated || (subject && object && sentenceOf(subject, predicate, object));
  if (!fact)
    return { place: at.place, error: "It has no text, and joins a node that the archive does not name." };
  return {
    ...at,
    fact,
    ...filled({ subject: subjectOf(subject), group: subject_ref }),
    ...commonTo(fields, graph),
  };
};

const readBlock: ReadKind = (fields, at, graph) => {
  const { owner, expires, retired } = commonTo(fields, graph);
  const shared = { ...at, ...filled({ owner, expires, retired }) };
  return itemsOfBlock(parseInput(block, fields), shared, graph.dateOrder);
};

const skip =
  (skipped: string): ReadKind =>
  (_, { place }) => ({ place, skipped });

const skipSource = skip("Documents and conversations are only the sources of facts, and are not imported.");

/** Each file of an archive that holds records. Its `permissions.json` holds credentials, and is never opened. */
const RECORD_FILES: Record<string, ReadKind> = {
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

const MANIFEST = "manifest.json";
const LARGEST_MANIFEST = MEGABYTE;
const MAJOR_VERSION = 0;
const NAMES = Object.keys(RECORD_FILES);

/** The types of Cognee's own nodes. A user's data model may add others, which stand for things in the world. */
const STRUCTURAL = /(?:Document|Chunk|Summary)$|^(?:EntityType|EdgeType|NodeSet)$/;

const manifestSchema = z.object({
  cogx_version: z.coerce.string().regex(/^\d{1,4}(?:\.\d{1,4})*$/),
  exported_at: optionalTime.catch(undefined),
  counts: z.record(z.string(), z.number()).catch({}),
});

async function manifestOf(archive: Archive, from: string) {
  for await (const { bytes, size, folder } of archive([MANIFEST])) {
    // Many other things have a manifest.
    const written = size <= LARGEST_MANIFEST ? await readAll(bytes) : "";
    if (!written.includes('"cogx_version"')) continue;
    const { data } = manifestSchema.safeParse(parseDocument(written, `${from}/${MANIFEST}`)[0]);
    if (data && Number.parseInt(data.cogx_version, 10) <= MAJOR_VERSION) return { ...data, folder };
    const version = data ? `COGX ${data.cogx_version}` : "an unknown version of COGX";
    throw invalid(`${from} is ${version}, and this release reads ${MAJOR_VERSION}.x. Upgrade stilltrue.`);
  }
  return undefined;
}

/** Cognee's exchange format: a folder of JSON Lines with a manifest, or that folder as a .tar.gz. */
export const readCogx: FormatReader = async ({ path, kind }, { root, dateOrder }) => {
  const isMember = kind === "text" && [MANIFEST, ...NAMES].includes(basename(path));
  if (kind !== "folder" && kind !== "gzip" && !isMember) return undefined;
  const from = placeOf(isMember ? dirname(path) : path, root) || ".";
  const archive = kind === "gzip" ? inTarball(path, from) : inFolder(isMember ? dirname(path) : path);
  const manifest = await manifestOf(archive, from);
  if (!manifest) return undefined;
  if (isMember) throw invalid(`${basename(path)} is one part of a COGX archive. Import its folder, ${from}.`);

  const { folder, counts, exported_at: exportedAt } = manifest;
  const stated = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const notices: Notice[] = [];

  async function* recordsIn(names: string[]) {
    for await (const member of archive(names)) {
      if (member.folder !== folder) continue;
      for await (const value of valuesOfLines(member.bytes)) yield { ...value, name: member.name };
    }
  }

  async function readGraph(): Promise<Graph> {
    const names: Graph["names"] = new Map();
    for await (const { value } of recordsIn(["entities.jsonl", "nodes.jsonl"])) {
      if (!isFields(value)) continue;
      const id = value.external_id ?? value.id;
      const name = entityName.safeParse(value.name).data;
      if (typeof value.type === "string" && STRUCTURAL.test(value.type)) names.set(id, null);
      else if (name) names.set(id, name);
    }
    return { names, exportedAt, dateOrder };
  }

  async function* items(): AsyncGenerator<ImportItem> {
    const graph = await readGraph();
    let found = 0;
    for await (const { value, line, name } of recordsIn(NAMES)) {
      const place = `${from}/${name}:${line}`;
      found++;
      if (!isFields(value)) yield { place, error: "The line is not a valid JSON object." };
      else yield* itemsOrError(place, () => RECORD_FILES[name]?.(value, { from, place }, graph) ?? []);
    }
    if (found < stated)
      notices.push({
        code: "incomplete-listing",
        message: `The archive has only ${found} of the ${stated} records that its manifest counts. Export it again.`,
      });
  }

  const files =
    kind === "gzip" ? [path] : [MANIFEST, ...NAMES].map((name) => join(path, name)).filter(isFile);
  return { format: "cogx", files, items: () => withDistinctIds(items()), notices };
};
