import { byNewest, type Rivals } from "../../model/presentation.js";
import type { MemoryRecord } from "../../model/record.js";
import { rankByKeywords } from "../../search/bm25.js";
import { indexTerms } from "../../search/terms.js";
import type { Filter, Reader, View } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { rivalsOf } from "./present.js";

export interface Hit {
  record: MemoryRecord;
  rivals: Rivals;
}

/** Every match in any status, most relevant first. */
export function* rank(db: Reader, view: View, terms: readonly string[]): Work<number[]> {
  const size = yield* db.indexSize(view.scope);
  // The index does not follow a hand edit, so such rows are read as they stand.
  const byHand = new Map<number, string[]>();
  for (const { seq, fact, subject, key } of yield* db.unindexed(view.scope)) {
    const held = indexTerms([fact, subject, key].join("\n"));
    byHand.set(seq, held);
    size.memories += 1;
    size.terms += held.length;
  }
  const matches = yield* mapInOrder(terms, function* (term) {
    const indexed = yield* db.postings(view.scope, term);
    if (byHand.size === 0) return indexed;
    const holders = [...byHand].filter(([, held]) => held.includes(term));
    return {
      seqs: [...indexed.seqs.filter((seq) => !byHand.has(seq)), ...holders.map(([seq]) => seq)],
      lengths: [
        ...indexed.lengths.filter((_, at) => !byHand.has(indexed.seqs[at] ?? 0)),
        ...holders.map(([, held]) => held.length),
      ],
    };
  });
  return rankByKeywords(matches, size);
}

/** Reads on down the ranking until enough pass the filter, so that dead matches never crowd out live ones. */
export function* bestOf(
  db: Reader,
  view: View,
  filter: Filter,
  ranking: readonly number[],
  limit: number,
): Work<MemoryRecord[]> {
  const best: MemoryRecord[] = [];
  for (let start = 0, size = limit; start < ranking.length && best.length < limit; start += size, size *= 2) {
    const seqs = ranking.slice(start, start + size);
    const admitted = yield* db.select(view, { ...filter, seqs }, { limit: size });
    const bySeq = new Map(admitted.map((record) => [record.seq, record]));
    for (const seq of seqs) {
      const record = bySeq.get(seq);
      if (record && best.length < limit) best.push(record);
    }
  }
  return best;
}

/** Groups each memory with those it conflicts with, newer first. No memory appears twice. */
export function* withConflicts(db: Reader, view: View, records: readonly MemoryRecord[]): Work<Hit[][]> {
  const groups: Hit[][] = [];
  const placed = new Set<string>();
  for (const record of records) {
    if (placed.has(record.id)) continue;
    const rivals = yield* rivalsOf(db, view, record);
    const group = [{ record, rivals }];
    for (const other of rivals.conflicts.filter(({ id }) => !placed.has(id))) {
      group.push({ record: other, rivals: yield* rivalsOf(db, view, other) });
    }
    for (const hit of group) placed.add(hit.record.id);
    groups.push(group.sort((a, b) => byNewest(a.record, b.record)));
  }
  return groups;
}
