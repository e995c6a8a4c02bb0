import { NEGATORS, OFF_WORDS } from "../compare/polarity-words.js";
import { words } from "../compare/word-lists.js";

/** Each turns its clause round. */
export const REVERSALS: ReadonlySet<string> = new Set([
  ...NEGATORS,
  ...OFF_WORDS,
  ...words(
    `nor neither none nobody nothing avoid avoids avoided avoiding stop stops stopped skip skips skipped skipping
     hate hates dislike dislikes refuse refuses forbid forbids forbidden ban bans banned dropped removed abandoned
     wrong false untrue bad 不 没 别`,
  ),
]);

/** What follows is the thing that is not chosen. */
export const CONTRASTS = words("instead instead-of rather without replaced replaces replacing");

/** They say in which case a sentence holds. */
export const CONDITIONS = words(
  `if when whenever unless only except while provided staging production prod locally sandbox preview`,
);

/** They say that a sentence holds for a while. */
export const LIMITS = words("until till today tonight tomorrow once temporarily");

/** Limits of two words. */
export const LIMITING_PHRASES = /\bfor now\b|\bthis (?:time|week|month|sprint|session|task|one)\b/gi;

/** With one of these, a sentence is somebody else's or a supposition. */
export const DISTANCING = words(
  `says saying claims claimed according suggests allegedly supposedly suppose imagine pretend hypothetically maybe
   perhaps might whether`,
);
