import type { Clause } from "../clause.js";
import { areRivals, type Word } from "../word.js";

/** Two claims that are alike but for one stretch of words. */
export interface Swap {
  before: Word[];
  old: Word[];
  next: Word[];
  after: Word[];
}

const LONGEST_VALUE = 10;

const fits = (length: number) => length > 0 && length <= LONGEST_VALUE;

export function swapBetween({ words: said }: Clause, { words: known }: Clause): Swap | undefined {
  const shortest = Math.min(said.length, known.length);
  let start = 0;
  while (start < shortest && said[start]?.sense === known[start]?.sense) start++;
  let end = 0;
  while (start + end < shortest && said.at(-1 - end)?.sense === known.at(-1 - end)?.sense) end++;
  const alike = start + end;
  if (alike === 0 || !fits(said.length - alike) || !fits(known.length - alike)) return undefined;
  return {
    before: said.slice(0, start),
    old: known.slice(start, known.length - end),
    next: said.slice(start, said.length - end),
    after: said.slice(said.length - end),
  };
}

export function swapsRivals({ old, next }: Swap): boolean {
  return old.some((word) => next.some((other) => areRivals(word, other)));
}

export function isCopula(word: Word | undefined): boolean {
  return word?.text === "be" || word?.text === "=" || word?.text === ":";
}
