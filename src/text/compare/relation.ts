import { folderOf } from "../../model/folder.js";
import type { NewRecord, Relation } from "../../model/record.js";
import { wordingOf } from "../wording.js";
import { byAnnouncement, byRewordedDenial, endsTie, type Pair, requiresWhatIsDone } from "./changes.js";
import { areOtherEntries } from "./entries.js";
import { type Parsed, readStatement, type Statement, saysNothingMore } from "./statement.js";
import { byUnspacedWording, isUnspaced } from "./unspaced.js";
import { areOfOtherInstances, areOtherEvents, putsAnotherValue } from "./values.js";
import { isValue, lacking } from "./words.js";

/** A cosine under all-MiniLM-L6-v2. */
const SAME_MEANING = 0.93;

type Compared = Pick<NewRecord, "fact" | "key" | "subject" | "scope">;

export function isRepeat(write: NewRecord, stored: NewRecord): boolean {
  if (write.scope !== stored.scope || write.key !== stored.key) return false;
  if (folderOf(write) !== folderOf(stored)) return false;
  if (!write.verbatim) return wordingOf(write.fact) === wordingOf(stored.fact);
  return write.fact === stored.fact && JSON.stringify(write.metadata) === JSON.stringify(stored.metadata);
}

/** Two subjects are two things, whatever the words say. */
function areAboutDifferentThings(a: Compared, b: Compared): boolean {
  return a.subject !== null && b.subject !== null && a.subject.toLowerCase() !== b.subject.toLowerCase();
}

/** Their grammar shows that both can hold, though their words look opposed. */
function standTogether(a: Statement, b: Statement): boolean {
  return areOtherEvents(a, b) || requiresWhatIsDone(a, b) || requiresWhatIsDone(b, a);
}

/** Whether a judge need look at two facts. Two keys are two slots, which may well hold two values. */
export function mayBeAtOdds(a: Compared, b: Compared): boolean {
  if (a.scope !== b.scope || (a.key !== null && b.key !== null) || areAboutDifferentThings(a, b))
    return false;
  const [said, known] = [readStatement(a.fact), readStatement(b.fact)];
  return (
    said.wording !== known.wording &&
    !areOfOtherInstances(said.clause, known.clause) &&
    !standTogether(said, known) &&
    !areOtherEntries(a.fact, b.fact)
  );
}

/** In a text this long, a "but" or a "because" does not make all that follows an aside. */
const PARAGRAPH = 140;

/** One frame may hold two claims: "lived" and "no longer lives", "is a manager" and "is not the manager". */
function deniesAnotherClaim(said: Statement, known: Statement): boolean {
  const [denied, claimed] = (said.negated ? [said, known] : [known, said]).map(({ clause }) => clause?.words);
  return (claimed ?? []).some((word, at) => {
    const other = denied?.[at];
    if (!other) return false;
    return (
      word.text.endsWith("ed") !== other.text.endsWith("ed") ||
      (word.article === "a" && other.article === "the")
    );
  });
}

function inOneFrame(said: Statement, known: Statement): Relation | undefined {
  if (said.negated === known.negated) {
    // A like opening says little when both go on to other things.
    const goingOn = [said, known].filter(
      ({ tail, wording }) => tail === "more" || (tail !== "none" && wording.length > PARAGRAPH),
    ).length;
    const isChat = !said.clause && (goingOn > 0 || (said.tail !== "none" && known.tail !== "none"));
    const isAnOpening = goingOn === 2 || isChat;
    return isAnOpening ? undefined : "resembles";
  }
  const isSure = !said.hedged && !known.hedged && saysNothingMore(said) && saysNothingMore(known);
  return isSure && !deniesAnotherClaim(said, known) ? "denies" : "conflicts";
}

const isParsed = (statement: Statement): statement is Parsed => statement.clause !== undefined;

/** The model finds them to mean the same, and neither says more, or has a name or a number of its own. */
function saysTheSame({ said, known }: Pair, similarity = 0): boolean {
  const [a, b] = [said.clause.content, known.clause.content];
  const own = [...lacking(a, b), ...lacking(b, a)];
  return similarity >= SAME_MEANING && Math.abs(a.length - b.length) <= 1 && !own.some(isValue);
}

/** One frame with another value in it. It is the rules' strongest suspicion. */
export function givesAnotherValue(
  { clause: said, change }: Statement,
  { clause: known, change: former }: Statement,
): boolean {
  if (!said || !known || change || former || said.isAddition || said.isDenial || known.isDenial) return false;
  return said.time === known.time && said.time !== "prospect" && putsAnotherValue(said, known);
}

function inTwoFrames(pair: Pair, similarity?: number): Relation | undefined {
  const { said, known } = pair;
  if (standTogether(said, known)) return undefined;
  if (endsTie(said, known)) return "conflicts";
  if (said.change) return byAnnouncement(pair, said.change);
  const { time, isAddition, isDenial } = said.clause;
  if (givesAnotherValue(said, known)) return "conflicts";
  // What was, what is and what may be do not contradict each other. A change that was made holds at present.
  if (time !== "present" || (known.clause.time !== "present" && !known.change)) return undefined;
  if (isAddition || (isDenial && known.clause.isDenial)) return undefined;
  if (isDenial || known.clause.isDenial) return byRewordedDenial(pair);
  return saysTheSame(pair, similarity) ? "resembles" : undefined;
}

function byWords(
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
  if (isUnspaced(said.wording) && isUnspaced(known.wording))
    return byUnspacedWording(said.wording, known.wording);
  const isRead = isParsed(said) && isParsed(known) && !areOtherEntries(write.fact, stored.fact);
  return isRead ? inTwoFrames({ said, known }, similarity) : undefined;
}

/** Words are compared in lower case, but `-v` is not `-V`, and a megabit is no megabyte. */
function differInCase(a: string, b: string): boolean {
  const [inA, inB] = [a, b].map((fact) =>
    (fact.match(/(?<![\w-])-[a-z]\b|(?<=\d ?[kmgt]i?)b\b/gi) ?? []).join(),
  );
  return inA !== inB && inA?.toLowerCase() === inB?.toLowerCase();
}

/**
 * What the rules make of two facts. Retiring a true one is the worst outcome, so any doubt makes a denial a conflict,
 * which a judge may overrule.
 * The rules read English, and mostly the first claim of a fact. In Chinese and Japanese they also find another value or an
 * announced change, and in a few other languages a plain denial.
 * `similarity` is the cosine of the two facts under the store's embedder, if it has one.
 */
export function relationOf(
  write: Compared,
  said: Statement,
  stored: Compared,
  similarity?: number,
): Relation | undefined {
  const relation = byWords(write, said, stored, similarity);
  // Only a denial sets two keys at odds, and it retires neither.
  if (write.key !== null && stored.key !== null && relation !== "repeats")
    return relation === "denies" && write.key !== stored.key ? "conflicts" : undefined;
  return relation === "denies" && differInCase(write.fact, stored.fact) ? "conflicts" : relation;
}
