import { basename, dirname, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import * as z from "zod";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import type { ImportItem } from "../../../operations/input/import.js";
import { isFields } from "../../../util/json.js";
import { isFile } from "../../../util/paths.js";
import { withDistinctIds } from "../../distinct-ids.js";
import { placeOf } from "../../files.js";
import type { Reader } from "../../source.js";
import { time } from "../json/fields.js";
import { entityName } from "../json/sentences.js";
import { itemsOrError } from "../json/tool.js";
import { parseDocument, valuesOfLines } from "../json/values.js";
import { type Archive, inFolder, inTarball } from "./archive.js";
import { type Graph, RECORD_FILES } from "./records.js";

const MANIFEST = "manifest.json";
const LARGEST_MANIFEST = 1024 * 1024;
const MAJOR_VERSION = 0;
const NAMES = Object.keys(RECORD_FILES);

/** The types of Cognee's own nodes. A user's data model may add others, which stand for things in the world. */
const STRUCTURAL = /(?:Document|Chunk|Summary)$|^(?:EntityType|EdgeType|NodeSet)$/;

const manifestSchema = z.object({
  cogx_version: z.coerce.string().regex(/^\d{1,4}(?:\.\d{1,4})*$/),
  exported_at: time.catch(undefined),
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
    throw new StilltrueError(
      "invalid",
      `${from} is ${version}, and this release reads ${MAJOR_VERSION}.x. Upgrade stilltrue.`,
    );
  }
  return undefined;
}

/** Cognee's exchange format: a folder of JSON Lines with a manifest, or that folder as a .tar.gz. */
export const readCogx: Reader = async ({ path, kind }, { root, dateOrder }) => {
  const isMember = kind === "text" && [MANIFEST, ...NAMES].includes(basename(path));
  if (kind !== "folder" && kind !== "gzip" && !isMember) return undefined;
  const from = placeOf(isMember ? dirname(path) : path, root) || ".";
  const archive = kind === "gzip" ? inTarball(path, from) : inFolder(isMember ? dirname(path) : path);
  const manifest = await manifestOf(archive, from);
  if (!manifest) return undefined;
  if (isMember)
    throw new StilltrueError(
      "invalid",
      `${basename(path)} is one part of a COGX archive. Import its folder, ${from}.`,
    );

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
      if (!isFields(value)) yield { place, error: "The line is not a whole JSON object." };
      else yield* itemsOrError(place, () => RECORD_FILES[name]?.(value, { from, place }, graph) ?? []);
    }
    if (found < stated)
      notices.push({
        code: "incomplete-listing",
        message: `The archive holds ${found} of the ${stated} records that its manifest counts. Export it again.`,
      });
  }

  const files =
    kind === "gzip" ? [path] : [MANIFEST, ...NAMES].map((name) => join(path, name)).filter(isFile);
  return { format: "cogx", files, items: () => withDistinctIds(items()), notices };
};
