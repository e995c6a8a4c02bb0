import type { Relation } from "../../model/succession.js";
import type { Change } from "../change.js";
import { subjectOf, verbOf } from "../clause.js";
import { MANY_VALUED } from "../grammar-words.js";
import { areRivals, holds, isNumber, isValue, type Word } from "../word.js";
import { areOfDifferentCases, circumstancesOf, labelsOf, lacking } from "./cases.js";
import { type Pair, type Parsed, SAME_PROPERTY, SAME_TOPIC, saysNothingMore, standing } from "./pair.js";

/** The stored words that a change puts an end to, and whether it names them or only implies them. */
function overturned({ former, successor, topic }: Change, known: Parsed): { old: Word[]; isNamed: boolean } {
  const words = standing(known);
  if (former.length > 0) {
    const old = words.filter((word) => holds(former, word));
    const isWhole = former.every((word) => holds(old, word));
    return { old: isWhole || old.some(({ kind }) => kind) ? old : [], isNamed: isWhole };
  }
  const rivals = words.filter((word) => successor.some((next) => areRivals(next, word)));
  if (rivals.length > 0 || topic.length === 0) return { old: rivals, isNamed: true };
  const subject = known.change?.topic ?? subjectOf(known.clause);
  const others = lacking(words, [...topic, ...subject, ...labelsOf(known.clause)]);
  if (successor.some(isNumber)) {
    const numbers = others.filter(isNumber);
    return { old: numbers, isNamed: numbers.length === 1 && lacking(successor, words).every(isNumber) };
  }
  // Two well-known values that are no rivals do different jobs.
  const isKnown = successor.some(({ kind }) => kind);
  const old = others.filter((word) => !isNumber(word) && !(isKnown && word.kind));
  return { old: successor.some(isValue) ? old.filter(isValue) : old.slice(-2), isNamed: false };
}

/** "Is from Lisbon" and "npm is slow" stay true of a value that is no longer in use. */
function onlyDescribes({ clause }: Parsed, old: Word[]): boolean {
  const [next, ...rest] = clause.words.slice(clause.verbAt + 1);
  if (verbOf(clause)?.text !== "be" || !next) return false;
  const isAdjective = rest.length === 0 && !next.article && !next.kind && !next.text.endsWith("ed");
  const isSubject = lacking(old, subjectOf(clause)).length === 0;
  return next.text === "from" || (isSubject && (next.article === "a" || isAdjective));
}

/** It speaks of a part or a possibility, or of something that only its context names. */
function isQualified({ clause: { words } }: Parsed): boolean {
  const [first] = words;
  if (first?.article === "a" || /^(?:it|this|that|these|those)$/.test(first?.text ?? "")) return true;
  return words.some(({ text }) =>
    /^(?:some|most|both|other|can|should|or|when|while|but|not|never)$/.test(text),
  );
}

/** The stored fact is untouched, though it holds the old value. */
function isBesideThePoint({ said, known }: Pair, { successor, topic }: Change, old: Word[]): boolean {
  const words = standing(known);
  const isUpToDate = successor.length > 0 && lacking(successor, words).length === 0;
  if (isUpToDate || onlyDescribes(known, old) || areOfDifferentCases(said.clause, known.clause)) return true;
  const isElsewhere = circumstancesOf(said.clause).some(({ text }) =>
    /^(?:stag|dev|local|preview|qa)/.test(text),
  );
  return isElsewhere && !words.some((word) => holds(topic, word));
}

/** How a fact that announces a change stands to a stored one. */
export function byAnnouncement(pair: Pair, change: Change): Relation | undefined {
  const { said, known, similarity } = pair;
  if (known.clause.isDenial || (known.clause.time !== "present" && !known.change)) return undefined;
  const { old, isNamed } = overturned(change, known);
  if (old.length === 0 || isBesideThePoint(pair, change, old)) return undefined;

  const isMove = said.clause.words.some(({ text }) => text === "moved" || text === "relocated");
  const isImplied = ({ sense }: Word) =>
    (isMove && sense === "live") || [...old, ...change.successor].some(({ kind }) => kind?.jobs.has(sense));
  const onlyKnown = lacking(standing(known), [...said.clause.words, ...old]).filter(
    (word) => !isImplied(word),
  );
  const onlySaid = lacking(change.topic, known.clause.words).filter((word) => !isImplied(word));
  if (onlyKnown.length === 0 && onlySaid.length === 0) {
    const isPlain = [said, known].every((fact) => saysNothingMore(fact) && !isQualified(fact));
    return change.isCertain && isNamed && isPlain ? "denies" : "conflicts";
  }

  const subjects = [subjectOf(known.clause), subjectOf(said.clause)] as const;
  const topic = lacking(change.topic, onlySaid).filter(
    ({ text, sort }) =>
      sort === "plain" &&
      text !== "user" &&
      !(
        text === said.clause.words[0]?.text &&
        !said.clause.words[0].article &&
        isMove &&
        !old.some(({ kind }) => kind)
      ),
  );
  const hasOwnSubjects =
    subjects[0].some((word) => onlyKnown.includes(word)) &&
    subjects[1].some((word) => onlySaid.includes(word));
  // "Billing moved …" leaves "search uses …" alone. Longer subjects may be two names for one thing.
  if (
    hasOwnSubjects &&
    topic.length === 0 &&
    (similarity < SAME_TOPIC || onlyKnown.length + onlySaid.length <= 2)
  )
    return undefined;
  const namesOldValue =
    isNamed && (change.former.length > 1 || change.former.some(({ sort, kind }) => sort === "name" || kind));
  if (namesOldValue) return "conflicts";
  const isOneOfMany =
    change.former.length === 0 && MANY_VALUED.has(verbOf(known.clause)?.stem ?? "") && !old.some(isNumber);
  if (isOneOfMany || onlyKnown.length + onlySaid.length > 6) return undefined;
  if (isNamed)
    return topic.length > 0 || onlySaid.length === 0 || onlyKnown.length === 0 || similarity >= SAME_TOPIC
      ? "conflicts"
      : undefined;
  const isCovered = onlyKnown.length === 0 && onlySaid.length < change.topic.length;
  return isCovered ||
    (topic.length > 0 && (onlySaid.length === 0 || similarity >= SAME_TOPIC)) ||
    (similarity >= SAME_PROPERTY && !isMove)
    ? "conflicts"
    : undefined;
}
