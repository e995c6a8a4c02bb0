/** A memory's place in the order of writing, and how well it matches. */
export interface Scored {
  seq: number;
  score: number;
}

/** The places of the `count` highest scores, highest first. Ties go to the later place. */
export function highest(scores: ArrayLike<number>, count: number): number[] {
  const byScore = (a: number, b: number) => (scores[b] as number) - (scores[a] as number) || b - a;
  let kept: number[] = [];
  let bar = Number.NEGATIVE_INFINITY;
  for (let at = scores.length - 1; at >= 0; at--) {
    if ((scores[at] as number) <= bar) continue;
    // Sorting now and then raises the bar, so that most scores cost one comparison.
    if (kept.push(at) < count * 2) continue;
    kept = kept.sort(byScore).slice(0, count);
    bar = scores[kept[count - 1] as number] as number;
  }
  return kept.sort(byScore).slice(0, count);
}
