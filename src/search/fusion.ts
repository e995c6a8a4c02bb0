import type { KeywordMatches } from "./bm25.js";
import { cosine, isPackedBlank, unpack } from "./vectors/vector.js";

/** What the best match by keywords adds to a cosine. */
const KEYWORD_WEIGHT = 0.43;

/** The best few hits say in the store's own words what the question is about, so likeness to them counts a little. */
const FEEDBACK_HITS = 3;
const FEEDBACK_WEIGHT = 0.3;

/** A memory with this much of the query's words is relevant whatever a model makes of it. */
const TELLING_SHARE = 0.3;

/** With a word in common, a memory needs only this share of the similarity that meaning alone would. */
const WITH_A_WORD = 0.6;

interface Fused {
  seq: number;
  score: number;
  packed: Buffer | undefined;
}

const byScore = (a: Fused, b: Fused) => b.score - a.score || b.seq - a.seq;

function withFeedback(ranked: Fused[], dimensions: number): Fused[] {
  const theme = new Float32Array(dimensions);
  for (const { packed } of ranked.slice(0, FEEDBACK_HITS)) {
    const values = packed ? unpack(packed) : [];
    for (let at = 0; at < values.length; at++)
      theme[at] = (theme[at] as number) + (values[at] as number) / FEEDBACK_HITS;
  }
  // The hits themselves keep their places: each would gain most from being like the others.
  const rest = ranked.slice(FEEDBACK_HITS).map((hit) => ({
    ...hit,
    score: hit.score + FEEDBACK_WEIGHT * (hit.packed ? cosine(theme, hit.packed) : hit.score / 2),
  }));
  return [...ranked.slice(0, FEEDBACK_HITS), ...rest.sort(byScore)];
}

/**
 * Orders the candidates by keywords and meaning together, and drops those that have too little of either.
 * A memory with no vector yet, or a blank one, is judged by its words alone.
 */
export function fuse(
  candidates: readonly number[],
  keywords: KeywordMatches,
  query: Float32Array,
  vectors: ReadonlyMap<number, Buffer>,
  minSimilarity: number,
): number[] {
  const found = candidates.map((seq) => {
    const stored = vectors.get(seq);
    const packed = stored && !isPackedBlank(stored) ? stored : undefined;
    return { seq, packed, words: keywords.scoreOf(seq), meaning: packed && cosine(query, packed) };
  });
  const mostWords = found.reduce((most, { words }) => Math.max(most, words), 0);
  const mostMeaning = found.reduce((most, { meaning = 0 }) => Math.max(most, meaning), 0);
  const ranked = found
    .filter(({ seq, words, meaning }) => {
      if (meaning === undefined) return words > 0;
      if (words === 0) return meaning >= minSimilarity;
      return meaning >= minSimilarity * WITH_A_WORD || keywords.coverageOf(seq) >= TELLING_SHARE;
    })
    .map(({ seq, packed, words, meaning }) => {
      const share = words > 0 ? words / mostWords : 0;
      return { seq, packed, score: (meaning ?? share * mostMeaning) + KEYWORD_WEIGHT * share };
    })
    .sort(byScore);
  return (mostWords > 0 ? withFeedback(ranked, query.length) : ranked).map(({ seq }) => seq);
}
