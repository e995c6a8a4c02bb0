import type { NewRecord } from "../model/record.js";
import type { Relation } from "../model/succession.js";
import { byAnnouncement } from "./rules/announced.js";
import { byOtherValue, swapBetween } from "./rules/other-value.js";
import { type Pair, type Parsed, saysNothingMore } from "./rules/pair.js";
import { byDenial, byRewording } from "./rules/reworded.js";
import { readStatement, type Statement } from "./statement.js";
import { areRivals } from "./word.js";
import { wordingOf } from "./wording.js";

type Compared = Pick<NewRecord, "fact" | "key" | "subject" | "scope">;

export function isRepeat(write: Compared, stored: Compared): boolean {
  return (
    write.scope === stored.scope &&
    write.key === stored.key &&
    wordingOf(write.fact) === wordingOf(stored.fact)
  );
}

/** Two keys are two slots, and two subjects are two things, whatever the words say. */
function areAboutDifferentThings(a: Compared, b: Compared): boolean {
  if (a.key !== null && b.key !== null) return true;
  return a.subject !== null && b.subject !== null && a.subject.toLowerCase() !== b.subject.toLowerCase();
}

function inOneFrame(said: Statement, known: Statement): Relation | undefined {
  if (said.negated === known.negated) {
    // A like opening says little when both go on to other things.
    return said.tail === "more" && known.tail === "more" ? undefined : "resembles";
  }
  const isSure = !said.hedged && !known.hedged && saysNothingMore(said) && saysNothingMore(known);
  return isSure ? "denies" : "conflicts";
}

const isParsed = (statement: Statement): statement is Parsed => statement.clause !== undefined;

/** Most candidates end here, before any rule allocates. */
function mayTouch({ said, known, similarity }: Pair): boolean {
  if (similarity >= 0.5) return true;
  return said.clause.content.some((word) =>
    known.clause.content.some((other) => word.sense === other.sense || areRivals(word, other)),
  );
}

function inTwoFrames(pair: Pair): Relation | undefined {
  const { said, known } = pair;
  if (said.change) return mayTouch(pair) ? byAnnouncement(pair, said.change) : undefined;
  // What was, what is and what may be do not contradict each other. A change that is made holds at present.
  const time = known.change ? "present" : known.clause.time;
  const isSwitch = said.clause.words.some(
    ({ kind }) => kind?.sense === "enabled" || kind?.sense === "disabled",
  );
  const saidTime = isSwitch && said.clause.time === "past" ? "present" : said.clause.time;
  if (saidTime !== time || time === "prospect" || said.clause.isAddition) return undefined;
  if (said.negated && known.negated) return undefined;
  if (said.negated !== known.negated)
    return time === "present" && mayTouch(pair) ? byDenial(pair) : undefined;
  const swap = known.change ? undefined : swapBetween(said.clause, known.clause);
  const relation = swap && byOtherValue(pair, swap);
  // Where a word or two is all that differs, the rule for values has had the last word.
  if (relation || (swap && swap.old.length === 1 && swap.next.length === 1)) return relation;
  return time === "present" && mayTouch(pair) ? byRewording(pair) : undefined;
}

/**
 * Retiring a true fact is the worst outcome, so any doubt makes a denial a conflict.
 * `similarity` is the cosine of the two facts under the store's embedder, if it has one.
 */
export function relationOf(
  write: Compared,
  said: Statement,
  stored: Compared,
  similarity?: number,
): Relation | undefined {
  if (write.scope !== stored.scope) return undefined;
  const known = readStatement(stored.fact);
  if (write.key === stored.key && said.wording === known.wording) return "repeats";
  if (said.frame === "" || areAboutDifferentThings(write, stored)) return undefined;
  if (said.frame === known.frame) return inOneFrame(said, known);
  return isParsed(said) && isParsed(known)
    ? inTwoFrames({ said, known, similarity: similarity ?? 0 })
    : undefined;
}
