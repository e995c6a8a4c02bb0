import type { Postings } from "../../search/bm25.js";
import { BoundedCache } from "./bounded-cache.js";
import type { Statements } from "./statements.js";

/** An entry's row id is `seq * LENGTHS + length`, so that one list of ids is all that ranking needs. */
export const LENGTHS = 256;

const MOST_BYTES = 48 * 1024 * 1024;
const BYTES_OF_AN_ENTRY = 600;

/** Counts that only rise, and so tell whether any process has changed a scope's index. */
export interface Changes {
  added: number;
  removed: number;
}

export function toPostings(rowids: readonly number[], earlier?: Postings): Postings {
  const start = earlier?.seqs.length ?? 0;
  if (earlier && rowids.length === 0) return earlier;
  const seqs = new Uint32Array(start + rowids.length);
  const lengths = new Uint8Array(seqs.length);
  if (earlier) {
    seqs.set(earlier.seqs);
    lengths.set(earlier.lengths);
  }
  for (let at = 0; at < rowids.length; at++) {
    seqs[start + at] = (rowids[at] as number) / LENGTHS;
    lengths[start + at] = (rowids[at] as number) % LENGTHS;
  }
  return { seqs, lengths };
}

/** Postings as last read. Reading a common word's anew would take longer than all the rest of a recall. */
export class PostingCache {
  readonly #known = new BoundedCache<Changes & { postings: Postings }>(MOST_BYTES);

  constructor(private readonly sql: Statements) {}

  /** One row of JSON crosses into JavaScript far faster than a row for each id. */
  read(match: string, earlier?: Postings): Postings {
    const after = BigInt(((earlier?.seqs.at(-1) ?? 0) + 1) * LENGTHS);
    const [rowids = "[]"] = this.sql.values<string>(
      "SELECT json_group_array(rowid) FROM term_index WHERE term_index MATCH ? AND rowid >= ?",
      [match, after],
    );
    return toPostings(JSON.parse(rowids), earlier);
  }

  current(match: string, { added, removed }: Changes): Postings {
    const known = this.#known.get(match);
    const earlier = known?.removed === removed ? known.postings : undefined;
    const postings = earlier && known?.added === added ? earlier : this.read(match, earlier);
    this.#known.set(match, { added, removed, postings }, BYTES_OF_AN_ENTRY + postings.seqs.length * 5);
    return postings;
  }
}
