import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Erasure } from "../../model/erasure.js";
import { publish } from "../../storage/sqlite/backup/copy.js";
import { attempt } from "../../util/errors.js";
import { withPartial } from "./partials.js";

// A store's erasures are also kept beside its backups, so that they outlive the store. They hold no text.

const listShape = z.object({
  erasures: z.array(
    z.object({
      id: z.string(),
      at: z.number(),
      kind: z.enum(["memory", "scope", "text"]),
      key: z.string(),
      span: z.object({ length: z.int(), hint: z.number() }).nullable(),
      fingerprints: z.array(z.string()),
    }),
  ),
});

export function erasureListPath(folder: string, storeId: string): string {
  return join(folder, `.erasures-${storeId}.json`);
}

/** Each once, oldest first. */
export function unionOf(...lists: (readonly Erasure[])[]): Erasure[] {
  const byId = new Map(lists.flat().map((erasure) => [erasure.id, erasure]));
  return [...byId.values()].sort((a, b) => a.at - b.at);
}

/** Gives nothing if it is missing or cannot be read. */
export function readErasureList(path: string): Erasure[] | undefined {
  return attempt(() => listShape.parse(JSON.parse(readFileSync(path, "utf8"))).erasures);
}

/**
 * Only ever adds to a list, since the store may be an older one that was put back by hand.
 * An empty one is written too, so that a restore can tell "nothing was erased" from "the list is lost".
 */
export async function saveErasureList(
  path: string,
  erasures: readonly Erasure[],
  lockTimeout: number,
): Promise<void> {
  const before = readErasureList(path);
  if (before && unionOf(before, erasures).length === before.length) return;
  await withPartial(path, lockTimeout, async (bench) => {
    const file = bench.file("erasures.json");
    const all = unionOf(readErasureList(path) ?? [], erasures);
    writeFileSync(file, JSON.stringify({ erasures: all }), { mode: 0o600 });
    publish(file, path);
  });
}
