import { findEnds, MAY_STATE_AN_END } from "./words/ends.js";
import { leansOnAnother, statementsOf } from "./words/statements.js";
import { boundsStatement } from "./words/temporary.js";

/** A longer text says more than one temporary thing. The limit also bounds the work on any input. */
const LONGEST_TEMPORARY_FACT = 1000;

/**
 * The end that a fact states in plain English, and the words that state it.
 * Expiring a true fact is worse than missing an end, so any doubt gives undefined.
 */
export function expiryInWords(
  fact: string,
  anchor: number,
  timeZone: string,
): { expiresAt: number; words: string } | undefined {
  if (fact.length > LONGEST_TEMPORARY_FACT || !MAY_STATE_AN_END.test(fact)) return undefined;
  let latest: { expiresAt: number; words: string } | undefined;
  for (const statement of statementsOf(fact)) {
    const ends = findEnds(statement, { anchor, timeZone, looking: "forward" });
    if (ends.length === 0 && leansOnAnother(statement)) continue;
    if (!boundsStatement(ends, anchor)) return undefined;
    for (const { expiresAt, words } of ends) {
      if (expiresAt > (latest?.expiresAt ?? anchor)) latest = { expiresAt, words };
    }
  }
  return latest;
}
