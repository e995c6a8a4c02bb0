import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openStore, type Store } from "../../src/index.js";
import { wordEmbedder } from "../operations/meaning/embedders.js";

/** A folder for each released format or commit, with the same store as SQLite's file, PostgreSQL's dump and an export. */
export const STORES = fileURLToPath(new URL("stores", import.meta.url));
/** What the first release's own build made of its store: backups, and exports as Markdown and CSV. */
export const COPIES = "13b2a93-copies";
export const releasedFormats = () => readdirSync(STORES).filter((folder) => folder !== COPIES);
export const readSample = (format: string, name: string) => readFileSync(join(STORES, format, name), "utf8");

export const WRITTEN_AT = Date.parse("2026-12-01T09:00:00Z");
export const SCHEMA = "released";
export const ERASED = "The vault is behind the painting";
export const IMPORTED = {
  fact: "Invoices go out on Mondays",
  place: "notes.md:1",
  from: "notes.md",
  ref: "1",
};

export function openSample(db: string, now: () => number, embedder = wordEmbedder()): Promise<Store> {
  return openStore({ db, scope: { project: "shop" }, timeZone: "UTC", now: () => new Date(now()), embedder });
}

/** All that a user can read of a store. */
export async function contentsOf(store: Store) {
  const all = store.with({ scope: "all" });
  const { memories } = await all.list({ status: "all", limit: 1000 });
  return {
    memories,
    events: await Promise.all(memories.map(async ({ id }) => (await all.history(id)).events)),
    review: (await all.review()).items.map(({ memory, reasons }) => ({ id: memory.id, reasons })),
  };
}
