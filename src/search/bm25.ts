export interface TermMatches {
  seqs: readonly number[];
  lengths: readonly number[];
}

// The usual BM25 constants. A fact is short, so a term counts once however often it occurs.
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

/** Orders every memory that holds a term by relevance, with ties going to the newest. */
export function rankByKeywords(
  matches: readonly TermMatches[],
  index: { memories: number; terms: number },
): number[] {
  const meanLength = index.terms / index.memories;
  const scores = new Map<number, number>();
  for (const { seqs, lengths } of matches) {
    const rarity = Math.log(1 + (index.memories - seqs.length + 0.5) / (seqs.length + 0.5));
    seqs.forEach((seq, at) => {
      const size = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (lengths[at] ?? meanLength)) / meanLength;
      scores.set(seq, (scores.get(seq) ?? 0) + rarity / (1 + SATURATION * size));
    });
  }
  return [...scores].sort((a, b) => b[1] - a[1] || b[0] - a[0]).map(([seq]) => seq);
}
