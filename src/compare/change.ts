import { ADOPTED, DECIDED_MOVE, DROPPED, LEFT, LINKS, MOVED, MOVING, REPLACED } from "./change-words.js";
import type { Clause } from "./clause.js";
import { PREPOSITIONS } from "./grammar-words.js";
import { NEGATORS } from "./polarity-words.js";
import { areRivals, holds, isContent, isValue, type Word } from "./word.js";

/** What a fact says has changed. Any of the three parts may be empty. */
export interface Change {
  former: Word[];
  successor: Word[];
  /** The thing changed, and the case in which it changed. */
  topic: Word[];
  /** It is complete, and its verb has no other likely meaning. */
  isCertain: boolean;
}

type Parts = Omit<Change, "topic">;

/** The words from a place up to the next preposition. */
function phraseAt(words: Word[], start: number): Word[] {
  const rest = words.slice(start);
  const end = rest.findIndex(({ text }, at) => at > 0 && (PREPOSITIONS.has(text) || LINKS.has(text)));
  return rest.slice(0, end === -1 ? undefined : end).filter(isContent);
}

function phraseAfter(words: Word[], start: number, marker: RegExp): Word[] {
  const at = words.findIndex(({ text }, index) => index > start && marker.test(text));
  return at === -1 ? [] : phraseAt(words, at + 1);
}

function aroundInstead({ words, time }: Clause, at: number): Parts | undefined {
  // "Drank tea instead of coffee" tells of one occasion.
  if (time === "past") return undefined;
  const former = phraseAt(words, at + 1);
  const before = words.slice(0, at).filter(isContent);
  const rival = before.findLast((word) => former.some((other) => areRivals(word, other)));
  const successor = rival ?? before.findLast(isValue) ?? before.at(-1);
  return { former, successor: successor ? [successor] : [], isCertain: true };
}

function aroundVerb({ words }: Clause, at: number): Parts | undefined {
  const verb = words[at]?.text ?? "";
  const next = words[at + 1];
  const subject = words.slice(0, at).filter(isContent);
  const isPassive = next === undefined || PREPOSITIONS.has(next.text) || LINKS.has(next.text);
  if (MOVED.has(verb) || MOVING.has(verb) || DECIDED_MOVE.has(verb)) {
    const successor = phraseAfter(words, at, verb.startsWith("rew") ? /^in$/ : /^(?:to|onto|into)$/);
    const former = phraseAfter(words, at, /^(?:from|off|instead-of)$/);
    const renamed = verb === "renamed" && former.length === 0;
    if (renamed && successor.length > 0)
      return { former: isPassive ? subject : phraseAt(words, at + 1), successor, isCertain: false };
    if (renamed) return { former, successor: phraseAt(words, at + 1), isCertain: false };
    if (successor.length > 0 || (former.length > 0 && verb !== "dropped"))
      return { former, successor, isCertain: MOVED.has(verb) };
  }
  if (verb === "inherited") return { former: [], successor: subject, isCertain: false };
  if (ADOPTED.has(verb)) {
    // Joining "a club" or adopting "a dog" ends nothing.
    const isNamed = next !== undefined && isValue(next) && next.article !== "a";
    const former = phraseAfter(words, at, /^(?:replacing|instead-of)$/);
    return isNamed ? { former, successor: phraseAt(words, at + 1), isCertain: false } : undefined;
  }
  const object =
    isPassive && !(/^(?:from|as)$/.test(next?.text ?? "") && LEFT.has(verb))
      ? subject
      : phraseAt(words, at + 1);
  if (REPLACED.has(verb)) {
    const named = phraseAfter(words, at, verb === "swapped" ? /^(?:for|with)$/ : /^(?:by|with)$/);
    if (isPassive && named.length === 0) return undefined;
    return {
      former: object,
      successor: named.length > 0 ? named : subject,
      isCertain: verb !== "replacing" && (named.length > 0 || subject.some(isValue)),
    };
  }
  if (!DROPPED.has(verb) && !LEFT.has(verb)) return undefined;
  // One drops a phone by accident, and a library for good.
  const isAccident = verb === "dropped" && next?.article !== undefined;
  if (isAccident && !object.some(isValue) && object.length < 2) return undefined;
  const offered = phraseAfter(words, at, /^for$/);
  const isRival = offered.some((word) => object.some((other) => areRivals(word, other)));
  const successor = isRival ? offered : phraseAfter(words, at, /^in-favour-of$/);
  return {
    former: object,
    successor,
    isCertain: DROPPED.has(verb) && !isAccident && [...object, ...offered].some(isValue),
  };
}

function isChangeVerb({ text, article, sort }: Word): boolean {
  if ((article && text !== "migration") || sort === "name") return false;
  return [MOVED, MOVING, DECIDED_MOVE, ADOPTED, REPLACED, DROPPED, LEFT].some((verbs) => verbs.has(text));
}

/** "Files are moved to the archive" is a routine, and "decided against moving" is no move. */
function announces({ words, verbAt }: Clause, at: number): boolean {
  if (words[at]?.text === "migration")
    return words.some(({ text }) => /^(?:completed?|done|finished)$/.test(text));
  if (DECIDED_MOVE.has(words[at]?.text ?? "")) return /^(?:decided|agreed)$/.test(words[at - 2]?.text ?? "");
  if (at === 0) return verbAt <= 0 || !words.some(({ text }) => text === "be");
  const isRoutine = words[at - 1]?.text === "be" && /ed$/.test(words[at]?.text ?? "");
  if (isRoutine) return REPLACED.has(words[at]?.text ?? "") || at === words.length - 1;
  if (/ing$/.test(words[at]?.text ?? "")) return /^(?:be|finished|,)$/.test(words[at - 1]?.text ?? "");
  return true;
}

/** A phrase's names and numbers, or all of it if it has none. */
function essenceOf(phrase: Word[], opposite: Word[]): Word[] {
  const own = phrase.filter((word) => !holds(opposite, word));
  return own.some(isValue) ? own.filter(isValue) : own;
}

export function readChange(clause: Clause): Change | undefined {
  const { words, content } = clause;
  if (clause.time === "prospect" || clause.isAddition) return undefined;
  if (words.some(({ text }) => NEGATORS.has(text))) return undefined;
  const verbAt = words.findIndex((word, at) => isChangeVerb(word) && announces(clause, at));
  const insteadAt = words.findIndex(({ text }) => text === "instead-of");
  const parts =
    (verbAt === -1 ? undefined : aroundVerb(clause, verbAt)) ??
    (insteadAt === -1 ? undefined : aroundInstead(clause, insteadAt));
  if (!parts) return undefined;
  const former = essenceOf(parts.former, parts.successor);
  const successor = essenceOf(parts.successor, parts.former);
  const topic = content.filter(
    (word) =>
      word !== words[verbAt] && !LINKS.has(word.text) && !former.includes(word) && !successor.includes(word),
  );
  // A change that is only reported, or that hangs on another verb, is less sure.
  const isMainVerb = verbAt <= clause.verbAt + 1 || clause.verbAt === -1;
  return { former, successor, topic, isCertain: parts.isCertain && isMainVerb };
}
