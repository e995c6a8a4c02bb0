import type { Clause } from "../clause.js";
import { MANY_VALUED } from "../grammar-words.js";
import { isNumber, type Word } from "../word.js";
import { isCopula, type Swap, swapsRivals } from "./swap.js";

const DUTY = /^be (?:responsible for|in charge|on call|on-call|on duty|assigned to)\b/;
/** Many-valued seen from the subject, but a thing has one owner. */
const IN_CHARGE = /^(?:own|maintain|handl|review)$/;

const isDefinite = (word: Word | undefined) =>
  word?.article === "the" || word?.text === "our" || word?.text === "all";

/**
 * Whether two facts that differ in their subjects give one role to two holders. "The" says that there is one:
 * "Postgres is the main database", "user-1 leads the team".
 */
export function fillOneRole(swap: Swap, { verbAt, time }: Clause): boolean {
  const { before, old, next, after } = swap;
  const isWholeSubject = before.length === 0 && next.length === verbAt && !next[0]?.article;
  const isKindOfThing = /(?:[^aiu]s|ing)$/.test(next.at(-1)?.text ?? "") && !next.at(-1)?.kind;
  if (!isWholeSubject || isKindOfThing || old.some(isNumber) || time !== "present") return false;
  const [verb, role] = after;
  if (isCopula(verb)) {
    if (isDefinite(role) || DUTY.test(after.map(({ text }) => text).join(" "))) return true;
  } else if (verb && isDefinite(role)) {
    const isShared = verb.stem === "us" || (MANY_VALUED.has(verb.stem) && !IN_CHARGE.test(verb.stem));
    if (!isShared) return true;
  }
  return swapsRivals(swap) && after.some(({ sense }) => next[0]?.kind?.jobs.has(sense));
}
