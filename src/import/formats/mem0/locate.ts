import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isFile } from "../../../util/paths.js";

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
