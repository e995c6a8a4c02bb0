import type { Statement } from "../../compare/statement.js";
import { indexTerms } from "../../search/terms.js";
import { outlineOf } from "../notes/contradictions.js";

const MOST_TERMS = 24;
/** Shared out among a store's facts, within these bounds for each, so that time is at most linear in the store. */
const COMPARISONS = 200_000;
const [FEWEST_CANDIDATES, MOST_CANDIDATES] = [4, 64];
/** A shared outline counts for this many shared words. */
const OUTLINE_WEIGHT = 3;

/** Its words with the value left out, where that is a number or a known name, or stands first or last. */
function outlinesOf(statement: Statement): string[] {
  const words = statement.frame.split(" ");
  const cut = words.length > 2 ? [`${words.slice(0, -1).join(" ")} …`, `… ${words.slice(1).join(" ")}`] : [];
  return [`= ${statement.frame}`, `# ${outlineOf(statement)}`, ...cut];
}

/** One owner's facts so far, by their words. */
export class Likeness<Fact> {
  readonly #latest = new Map<string, Fact[]>();
  readonly #candidates: number;

  constructor(storeSize: number) {
    const share = Math.floor(COMPARISONS / storeSize);
    this.#candidates = Math.min(MOST_CANDIDATES, Math.max(FEWEST_CANDIDATES, share));
  }

  /** Takes in a fact, and gives the earlier ones that are most like it. */
  add(fact: Fact, text: string, statement: Statement): Fact[] {
    const scores = new Map<Fact, number>();
    const visit = (term: string, weight: number) => {
      const holders = this.#latest.get(term);
      if (!holders) return void this.#latest.set(term, [fact]);
      // A word that few facts have says more.
      for (const holder of holders)
        scores.set(holder, (scores.get(holder) ?? 0) + weight / Math.sqrt(holders.length));
      if (holders.push(fact) > 2 * this.#candidates) holders.shift();
    };
    for (const term of [...new Set(indexTerms(text))].slice(0, MOST_TERMS)) visit(term, 1);
    for (const outline of outlinesOf(statement)) visit(outline, OUTLINE_WEIGHT);
    return [...scores]
      .sort(([, a], [, b]) => b - a)
      .slice(0, this.#candidates)
      .map(([earlier]) => earlier);
  }
}
