import { sidesOf } from "./rules/opposites.js";
import { SAME_CLAIM, SAME_MEANING } from "./rules/pair.js";
import { isUnspaced } from "./rules/unspaced.js";
import type { Statement } from "./statement.js";
import { isValue } from "./word.js";

/** The rules for reworded facts give up beyond this many words that only one side has. */
const MOST_OWN_WORDS = 5;
const STEM_LENGTH = 4;
const MAY_DENY_OR_ANNOUNCE = /\b(?:not?|never|now|off|instead|disabled|stopped|from)\b|n['’]t\b/i;

/**
 * Whether a stored fact that is close only in meaning could be at odds with a new one. Reading it is the dearest
 * part of a write, so this decides from its raw text.
 */
export function isWorthReading(
  { clause, change, wording }: Statement,
  stored: string,
  similarity: number,
): boolean {
  if (isUnspaced(wording)) return true;
  if (!clause) return false;
  if (clause.isDenial || clause.isNews || change || similarity >= SAME_MEANING) return true;
  if (sidesOf(wording).length > 0) return true;
  const text = stored.slice(0, 1000).toLowerCase();
  const own = clause.content.filter((word) => !text.includes(word.text.slice(0, STEM_LENGTH)));
  if (own.filter((word) => !isValue(word)).length > MOST_OWN_WORDS) return false;
  if (own.some((word) => isValue(word) || word.kind)) return true;
  return similarity >= SAME_CLAIM || (own.length <= 2 && MAY_DENY_OR_ANNOUNCE.test(text));
}
