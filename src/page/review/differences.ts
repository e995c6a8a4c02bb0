import { diffArrays } from "diff";

export interface Run {
  text: string;
  differs: boolean;
}

/** A word keeps its inner dots and hyphens, so that `15.2` or `eu-west-1` is marked whole. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*(?:[-.:'’_][\p{L}\p{N}]+)*/gu;
const MOST_WORDS = 500;
/** Where fewer words than this are shared, marks would cover everything and point to nothing. */
const LEAST_SHARED = 0.3;

/** The places in `ours` of the longest sequence of words that both have. */
function sharedPlaces(ours: string[], theirs: string[]): Set<number> {
  const isShared = diffArrays(ours, theirs).flatMap(({ added, removed, value }) =>
    added ? [] : value.map(() => !removed),
  );
  return new Set(isShared.flatMap((shared, place) => (shared ? [place] : [])));
}

/** The text in runs, of which those differ whose words the other text lacks at that place. */
export function differences(text: string, other: string): Run[] {
  const unmarked = [{ text, differs: false }];
  if (text === other) return unmarked;
  const [ours, theirs] = [[...text.matchAll(WORD)], [...other.matchAll(WORD)]];
  if (Math.max(ours.length, theirs.length) > MOST_WORDS) return unmarked;
  const folded = (words: typeof ours) => words.map(([word]) => word.toLowerCase());
  const shared = sharedPlaces(folded(ours), folded(theirs));
  if (shared.size < LEAST_SHARED * Math.min(ours.length, theirs.length)) return unmarked;

  const runs: Run[] = [];
  let copied = 0;
  for (const [place, { 0: word, index }] of ours.entries()) {
    if (shared.has(place)) continue;
    const last = runs.at(-1);
    if (last && !shared.has(place - 1)) last.text += text.slice(copied, index) + word;
    else runs.push({ text: text.slice(copied, index), differs: false }, { text: word, differs: true });
    copied = index + word.length;
  }
  return [...runs, { text: text.slice(copied), differs: false }];
}
