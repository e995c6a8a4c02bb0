import type { MemoryRecord } from "../../model/record.js";
import { type HandleScope, type ScopeKey, scopesSeenFrom } from "../../model/scope.js";
import type { Postings } from "../storage.js";
import type { Statements } from "./statements.js";

/** An entry's row id is `seq * LENGTHS + length`, so that one list of ids is all that ranking needs. */
const LENGTHS = 256;

/** Spells out what FTS5 would split at, and the underscore that precedes the scope's number. */
function asOneToken(term: string): string {
  return term.replace(/[^a-z0-9+#.\u0080-\uffff]/g, (sign) => `¤${sign.charCodeAt(0)}¤`);
}

interface IndexedScope {
  id: number;
  memories: number;
  terms: number;
}

/**
 * The FTS5 index. Each term is stored with its scope's number appended, so a search reads only the
 * postings that its handle may see, and another scope's size changes neither its cost nor its ranking.
 */
export class TermIndex {
  #waiting: { seq: number; scope: ScopeKey; terms: readonly string[] }[] = [];

  constructor(private readonly sql: Statements) {}

  #scopesOf(scope: HandleScope): IndexedScope[] {
    if (scope === "all") return this.sql.rows("SELECT * FROM indexed_scope");
    return this.sql.rows("SELECT * FROM indexed_scope WHERE scope IN (SELECT value FROM json_each(?))", [
      JSON.stringify(scopesSeenFrom(scope)),
    ]);
  }

  /** Gives the scope's number. */
  #countIn(scope: ScopeKey, length: number): number | undefined {
    return this.sql.values<number>(
      `INSERT INTO indexed_scope (scope, memories, terms) VALUES (?, 1, ?) ON CONFLICT (scope)
       DO UPDATE SET memories = memories + 1, terms = terms + excluded.terms RETURNING id`,
      [scope, length],
    )[0];
  }

  size(scope: HandleScope): { memories: number; terms: number } {
    const size = { memories: 0, terms: 0 };
    for (const { memories, terms } of this.#scopesOf(scope)) {
      size.memories += memories;
      size.terms += terms;
    }
    return size;
  }

  postings(scope: HandleScope, term: string): Postings {
    const stem = `"${asOneToken(term)}_`;
    const tokens = scope === "all" ? [`${stem}"*`] : this.#scopesOf(scope).map(({ id }) => `${stem}${id}"`);
    const rowids = tokens.flatMap((token) =>
      this.sql.values<number>("SELECT rowid FROM term_index WHERE term_index MATCH ?", [token]),
    );
    return {
      seqs: rowids.map((rowid) => Math.floor(rowid / LENGTHS)),
      lengths: rowids.map((rowid) => rowid % LENGTHS),
    };
  }

  /** Waits for `flush`: FTS5 writes a segment whenever another table's trigger runs between two of its inserts. */
  add({ seq, scope }: MemoryRecord, terms: readonly string[]): void {
    this.#waiting.push({ seq, scope, terms });
  }

  flush(): void {
    const entries = this.#waiting.map(({ seq, scope, terms }) => {
      const length = Math.min(terms.length, LENGTHS - 1);
      const id = this.#countIn(scope, length);
      return [seq * LENGTHS + length, terms.map((term) => `${asOneToken(term)}_${id}`).join(" ")];
    });
    for (const entry of entries) {
      this.sql.run("INSERT INTO term_index (rowid, terms) VALUES (CAST(? AS INTEGER), ?)", entry);
    }
    this.discard();
  }

  discard(): void {
    this.#waiting = [];
  }

  remove({ seq, scope }: MemoryRecord): void {
    this.#waiting = this.#waiting.filter((entry) => entry.seq !== seq);
    const range = [BigInt(seq * LENGTHS), BigInt((seq + 1) * LENGTHS - 1)];
    for (const rowid of this.sql.values<number>(
      "SELECT rowid FROM term_index WHERE rowid BETWEEN ? AND ?",
      range,
    )) {
      this.sql.run("DELETE FROM term_index WHERE rowid = ?", [BigInt(rowid)]);
      // A memory that was moved by hand was never counted in its present scope.
      this.sql.run(
        "UPDATE indexed_scope SET memories = max(memories - 1, 0), terms = max(terms - ?, 0) WHERE scope = ?",
        [rowid % LENGTHS, scope],
      );
    }
  }
}
