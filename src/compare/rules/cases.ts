import { type Clause, subjectOf, verbOf } from "../clause.js";
import { CASE_OPENERS, CIRCUMSTANCES, ENDS, LABELS, PREPOSITIONS } from "../grammar-words.js";
import { holds, isNumber, isValue, type Word } from "../word.js";

export function lacking(words: readonly Word[], others: readonly Word[]): Word[] {
  return words.filter((word) => !holds(others, word));
}

/** Each has a word that the other lacks. */
export function contrast(a: readonly Word[], b: readonly Word[]): boolean {
  return a.some((word) => !holds(b, word)) && b.some((word) => !holds(a, word));
}

export function circumstancesOf({ content }: Clause): Word[] {
  return content.filter(({ stem }) => CIRCUMSTANCES.has(stem));
}

const endsOf = ({ words }: Clause) => words.filter(({ text }) => ENDS.has(text));

/** The numbers that say which one is meant: "ticket 41", "in 2024". */
export function labelsOf({ words }: Clause): Word[] {
  return words.filter((word, at) => {
    const before = words[at - 1];
    if (word.text.startsWith("#")) return true;
    if (!isNumber(word) || !before) return false;
    const isYear = /^(?:19|20)\d\d$/.test(word.text) && /^(?:in|for|until|of)$/.test(before.text);
    const isLabel = LABELS.has(before.stem) && !before.text.endsWith("s");
    return isLabel || (isYear && at > 0 && words.slice(0, at).some(isNumber));
  });
}

/** The words of phrases such as "for locks", which say in what case a claim holds. "For 30 days" is a value. */
export function purposesOf({ words, content }: Clause): Word[] {
  let inPurpose = false;
  return words.filter((word, at) => {
    const next = words[at + 1];
    if (PREPOSITIONS.has(word.text)) inPurpose = CASE_OPENERS.has(word.text) && !!next && !isNumber(next);
    else if (word.text === "," || word.text === "be") inPurpose = false;
    return inPurpose && content.includes(word);
  });
}

/** They name different environments, instances or purposes, and so can both be true. */
export function areOfDifferentCases(a: Clause, b: Clause): boolean {
  if (contrast(endsOf(a), endsOf(b))) return true;
  if (contrast(circumstancesOf(a), circumstancesOf(b)) || contrast(labelsOf(a), labelsOf(b))) return true;
  return lacking(purposesOf(a), b.words).length > 0 && lacking(purposesOf(b), a.words).length > 0;
}

export function haveOneVerb(a: Clause, b: Clause): boolean {
  return verbOf(a)?.stem === verbOf(b)?.stem;
}

/** Like sentences with unlike subjects are about two things. Reworded ones may name one thing in two ways. */
export function haveOtherSubjects(a: Clause, b: Clause, values: Word[] = []): boolean {
  const [subjectA, subjectB] = [subjectOf(a), subjectOf(b)];
  const ownA = lacking(subjectA, [...b.words, ...values]);
  const ownB = lacking(subjectB, [...a.words, ...values]);
  if (ownA.some(isValue) && ownB.some(isValue)) return true;
  if (!haveOneVerb(a, b) || subjectA.length === 0 || subjectB.length === 0) return false;
  const [namesA, namesB] = [subjectA, subjectB].map((subject) => subject.filter(isValue)) as [Word[], Word[]];
  const areNamed = namesA.length > 0 && namesB.length > 0;
  if (areNamed && lacking(namesA, namesB).length + lacking(namesB, namesA).length > 0) return true;
  // "Is" joins all kinds of sentence, so it shows a likeness only where the next word does too.
  const runAlike = verbOf(a)?.text !== "be" || a.words[a.verbAt + 1]?.sort === b.words[b.verbAt + 1]?.sort;
  return ownA.length + ownB.length > 0 && (runAlike || (ownA.length > 0 && ownB.length > 0));
}
