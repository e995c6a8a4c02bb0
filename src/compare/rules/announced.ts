import type { Relation } from "../../model/succession.js";
import type { Change } from "../change.js";
import { subjectOf } from "../clause.js";
import { MANY_VALUED } from "../grammar-words.js";
import { areRivals, holds, isNumber, isValue, type Word } from "../word.js";
import { areOfDifferentCases, circumstancesOf, labelsOf, lacking } from "./cases.js";
import { type Pair, type Parsed, saysNothingMore } from "./pair.js";

const SAME_TOPIC = 0.5;

/** What a fact holds to be so now. An earlier change's old value is no part of that. */
function standing({ change, clause }: Parsed): Word[] {
  return change ? [...change.topic, ...change.successor] : clause.content;
}

/** The stored words that the change puts an end to. */
function overturned({ former, successor, topic }: Change, known: Parsed): Word[] {
  const words = standing(known);
  if (former.length > 0) {
    return former.every((word) => holds(words, word)) ? words.filter((word) => holds(former, word)) : [];
  }
  const rivals = words.filter((word) => successor.some((next) => areRivals(next, word)));
  if (rivals.length > 0 || topic.length === 0) return rivals;
  const subject = known.change?.topic ?? subjectOf(known.clause);
  const others = lacking(words, [...topic, ...subject, ...labelsOf(known.clause)]);
  if (successor.some(isNumber)) return others.filter(isNumber);
  // Two well-known values that are no rivals do different jobs.
  const isKnown = successor.some(({ kind }) => kind);
  const candidates = others.filter((word) => !isNumber(word) && !(isKnown && word.kind));
  if (successor.some(isValue)) return candidates.filter(isValue);
  return known.clause.words[known.clause.verbAt]?.text === "be" && candidates.length === 1 ? candidates : [];
}

/** "Is from Lisbon" and "npm is slow" stay true of a value that is no longer in use. */
function describes({ clause: { words, verbAt } }: Parsed, old: Word[]): boolean {
  if (words[verbAt]?.text !== "be") return false;
  const next = words[verbAt + 1];
  const isSubject = old.every((word) => words.indexOf(word) < verbAt);
  return (
    next?.text === "from" ||
    (isSubject &&
      (next?.article === "a" ||
        (words.length === verbAt + 2 && !next?.article && !next?.kind && !/ed$/.test(next?.text ?? ""))))
  );
}

/** How a fact that announces a change stands to a stored one. */
export function byAnnouncement({ said, known, similarity }: Pair, change: Change): Relation | undefined {
  if (known.negated || (known.clause.time !== "present" && !known.change)) return undefined;
  const old = overturned(change, known);
  if (old.length === 0) return undefined;
  const words = standing(known);
  const isUpToDate = change.successor.length > 0 && change.successor.every((word) => holds(words, word));
  if (isUpToDate || describes(known, old) || areOfDifferentCases(said.clause, known.clause)) return undefined;
  const isElsewhere = lacking(circumstancesOf(said.clause), words).some(
    ({ text }) => !text.startsWith("prod"),
  );
  if (isElsewhere && !words.some((word) => holds(change.topic, word))) return undefined;

  const values = [...old, ...change.successor];
  const isJob = ({ sense }: Word) => values.some(({ kind }) => kind?.jobs.has(sense));
  const isMove = said.clause.words.some(({ text }) => text === "moved" || text === "relocated");
  const onlyKnown = lacking(words, [...said.clause.words, ...old]).filter(
    (word) => !isJob(word) && !(isMove && word.sense === "live"),
  );
  const onlySaid = lacking(change.topic, known.clause.words).filter((word) => !isJob(word));
  const isRival = old.some((word) => change.successor.some((next) => areRivals(next, word)));
  const isIdentified = change.former.length > 0 || isRival || (old.length === 1 && old.every(isNumber));

  if (onlyKnown.length === 0 && onlySaid.length === 0) {
    const isSure =
      change.isCertain &&
      isIdentified &&
      saysNothingMore(said) &&
      saysNothingMore(known) &&
      !isQualified(said) &&
      !isQualified(known);
    return isSure ? "denies" : "conflicts";
  }
  const shared = change.topic.filter((word) => holds(words, word));
  if (!isIdentified) return onlyKnown.length === 0 && shared.length > 0 ? "conflicts" : undefined;
  if (
    change.former.length === 0 &&
    known.clause.words.some(({ stem }) => stem !== "have" && MANY_VALUED.has(stem)) &&
    shared.length < 2
  )
    return undefined;
  const subject = subjectOf(known.clause);
  const isOtherSubject =
    subject.some((word) => onlyKnown.includes(word)) &&
    subjectOf(said.clause).some((word) => onlySaid.includes(word));
  if (isOtherSubject)
    return similarity >= SAME_TOPIC + 0.15 && !onlySaid.some(isValue) ? "conflicts" : undefined;
  const isNamed = change.former.some(isValue) || change.former.length > 1;
  const isClose = shared.length > 0 || similarity >= SAME_TOPIC;
  if (isNamed && !old.every(isNumber)) return onlySaid.length === 0 || isClose ? "conflicts" : undefined;
  return (shared.length > 0 && (isRival || onlySaid.length === 0 || onlyKnown.length <= 1)) ||
    similarity >= SAME_TOPIC + 0.1
    ? "conflicts"
    : undefined;
}

/** It speaks of a part or a possibility, or of something that only its context names. */
function isQualified({ clause: { words } }: Parsed): boolean {
  const [first] = words;
  if (first?.article === "a" || /^(?:it|this|that|these|those)$/.test(first?.text ?? "")) return true;
  return words.some(({ text }) => /^(?:some|most|both|other|can|should|or|when|while)$/.test(text));
}
