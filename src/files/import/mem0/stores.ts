import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type Database from "better-sqlite3";
import type { PassedOver } from "../../../operations/transfer/import-records.js";
import { attempt } from "../../../util/errors.js";
import { isFile } from "../../../util/files.js";
import { isFields } from "../../../util/json.js";
import { withSqliteCopy } from "../first-look.js";
import type { FirstLook } from "../source.js";
import type { Mem0Memory } from "./memory.js";
import { payloadOfPoint, readPickle } from "./pickle.js";

export type Mem0Library = "typescript" | "python";

export interface StoreFile {
  path: string;
  /** Its name in places. */
  from: string;
  library: Mem0Library;
}

type Stored = { place: string; ref: string } & ({ memory: Mem0Memory } | PassedOver);

interface Row {
  id: unknown;
  content: unknown;
}

const LAYOUTS = {
  typescript: {
    query: "SELECT id, payload AS content FROM vectors",
    idOf: ({ id }: Row) => id,
    payloadOf: ({ content }: Row): unknown => JSON.parse(content as string),
    fault: "Its payload is not a JSON object.",
    own: ["createdAt", "updatedAt", "userId", "agentId", "runId", "attributedTo"],
  },
  python: {
    query: "SELECT id, point AS content FROM points",
    idOf: ({ id }: Row) => readPickle(Buffer.from(id as string, "base64")),
    payloadOf: ({ content }: Row) => payloadOfPoint(content as Buffer),
    fault: "Its pickle is damaged, or holds a Python object that is not plain data.",
    own: ["created_at", "updated_at", "actor_id", "role", "attributed_to"],
  },
};
const OWN_IN_BOTH = ["hash", "user_id", "agent_id", "run_id", "expiration_date"];
const SEARCH_AIDS = ["textLemmatized", "text_lemmatized"];

/** The library that wrote a store with these tables, if it is one. */
export function libraryOfStore({ vectors, points }: FirstLook["tables"]): Mem0Library | undefined {
  if (vectors?.join() === "id,vector,payload") return "typescript";
  return points?.join() === "id,point" ? "python" : undefined;
}

/** mem0 flattens the user's metadata into the payload, and `get_all` parts them again in this way. */
function toMemory(
  id: string,
  { data, ...payload }: Record<string, unknown>,
  library: Mem0Library,
): Mem0Memory {
  const isOwn = (name: string) => OWN_IN_BOTH.includes(name) || LAYOUTS[library].own.includes(name);
  const entries = Object.entries(payload).filter(([name]) => !SEARCH_AIDS.includes(name));
  return {
    ...Object.fromEntries(entries.filter(([name]) => isOwn(name))),
    id,
    memory: data,
    metadata: Object.fromEntries(entries.filter(([name]) => !isOwn(name))),
  };
}

function* rowsOf(db: Database.Database, { from, library }: StoreFile): Generator<Stored> {
  const { query, idOf, payloadOf, fault } = LAYOUTS[library];
  for (const row of db.prepare<[], Row>(query).iterate()) {
    const id = attempt(() => String(idOf(row))) ?? String(row.id);
    const payload = attempt(() => payloadOf(row));
    const at = { place: `${from}, id ${id}`, from, ref: id };
    if (!isFields(payload)) yield { ...at, error: fault };
    else if ("linkedMemoryIds" in payload || "linked_memory_ids" in payload)
      yield { ...at, skipped: "It is a name that mem0 took from a memory, and is not a memory itself." };
    else yield { ...at, memory: toMemory(id, payload, library) };
  }
}

export function memoriesIn(store: StoreFile): Generator<Stored> {
  return withSqliteCopy(store.path, (db) => rowsOf(db, store));
}

const LOG_NAMES = ["history.db", "memory.db"];

/** Beside a collection, mem0 keeps one of the names found in its memories, and one for its own telemetry. */
function collectionsIn(folder: string): string[] {
  if (!existsSync(folder) || isFile(folder)) return [];
  const names = readdirSync(folder).sort();
  const helpers = new Set(["mem0migrations", ...names.map((name) => `${name}_entities`)]);
  return names.filter((name) => !helpers.has(name)).map((name) => join(folder, name, "storage.sqlite"));
}

/** The files that may be stores, in a folder that mem0 wrote to or that holds its Qdrant folder. */
export function storesIn(folder: string): string[] {
  return [
    join(folder, "vector_store.db"),
    join(folder, "storage.sqlite"),
    ...collectionsIn(join(folder, "collection")),
    ...collectionsIn(join(folder, "qdrant", "collection")),
  ].filter(isFile);
}

export function logsIn(folder: string): string[] {
  return LOG_NAMES.map((name) => join(folder, name)).filter(isFile);
}

/** For Qdrant, the store is the whole folder, and a log may lie in it or next to it. */
export function logsBeside(store: string): string[] {
  const above = dirname(dirname(store));
  const qdrant = basename(above) === "collection" ? [dirname(above), dirname(dirname(above))] : [];
  return [dirname(store), ...qdrant].flatMap(logsIn);
}
