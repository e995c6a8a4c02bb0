import { KeywordMatches, type Postings } from "../../search/bm25.js";
import { indexTerms } from "../../search/terms.js";
import type { Reader, View } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";

function without({ seqs, lengths }: Postings, excluded: ReadonlyMap<number, unknown>): Postings {
  return {
    seqs: seqs.filter((seq) => !excluded.has(seq)),
    lengths: lengths.filter((_, at) => !excluded.has(seqs[at] ?? 0)),
  };
}

/** Every match in any status. */
export function* matchKeywords(db: Reader, view: View, terms: readonly string[]): Work<KeywordMatches> {
  const { size, postings } = yield* db.postings(view.scope, terms);
  // The index does not follow a hand edit, so such rows are read as they stand.
  const byHand = new Map<number, string[]>();
  for (const { seq, fact, subject, key } of yield* db.unindexed(view.scope)) {
    const held = indexTerms([fact, subject, key].join("\n"));
    byHand.set(seq, held);
    size.memories += 1;
    size.terms += held.length;
  }
  if (byHand.size === 0) return new KeywordMatches(postings, size);
  const mended = terms.map((term, at) => {
    const holders = [...byHand].filter(([, held]) => held.includes(term));
    const own = {
      seqs: Uint32Array.from(holders, ([seq]) => seq),
      lengths: Uint8Array.from(holders, ([, held]) => Math.min(held.length, 255)),
    };
    return [...(postings[at] ?? []).map((list) => without(list, byHand)), own];
  });
  return new KeywordMatches(mended, size);
}
