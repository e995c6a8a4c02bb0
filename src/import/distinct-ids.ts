import { createHash } from "node:crypto";
import Database from "better-sqlite3";
import type { ImportItem } from "../operations/input/import.js";

const digest = (...parts: unknown[]) => createHash("sha1").update(JSON.stringify(parts)).digest();

/** Reports a record that reuses an id for another fact, which would otherwise pass for an edit on every import. */
export async function* withDistinctIds(
  items: Iterable<ImportItem> | AsyncIterable<ImportItem>,
): AsyncGenerator<ImportItem> {
  // A database with no name spills to a temporary file, so memory does not grow with the records.
  const db = new Database("");
  try {
    db.exec(
      "PRAGMA cache_size = -2000; CREATE TABLE seen (id PRIMARY KEY, fact, place) WITHOUT ROWID; BEGIN",
    );
    const add = db.prepare("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)");
    const find = db
      .prepare<[Buffer, Buffer], string>("SELECT place FROM seen WHERE id = ? AND fact != ?")
      .pluck();
    for await (const item of items) {
      if (!("fact" in item) || item.ref === undefined) {
        yield item;
        continue;
      }
      const [id, fact] = [digest(item.owner, item.ref), digest(item.fact)];
      const earlier = add.run(id, fact, item.place).changes === 0 && find.get(id, fact);
      yield earlier
        ? { place: item.place, error: `Its id is taken by another fact (${earlier}). Give it its own.` }
        : item;
    }
  } finally {
    db.close();
  }
}
