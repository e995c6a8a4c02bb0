import { type Clause, subjectOf } from "../clause.js";
import { CASE_OPENERS, CIRCUMSTANCES, LABELS, PREPOSITIONS } from "../grammar-words.js";
import { holds, isNumber, type Word } from "../word.js";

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
  if (contrast(circumstancesOf(a), circumstancesOf(b)) || contrast(labelsOf(a), labelsOf(b))) return true;
  return lacking(purposesOf(a), b.words).length > 0 && lacking(purposesOf(b), a.words).length > 0;
}

/** The words by which one's subject differs from anything that the other speaks of. */
export function ownSubject(clause: Clause, other: Clause): Word[] {
  return lacking(subjectOf(clause), other.words);
}
