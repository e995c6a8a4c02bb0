import { type Postings, unionOf } from "../../search/keywords.js";
import type { Reader, View } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { inflectionsOf } from "../../text/inflection.js";
import { isForeign, showsEnglish } from "../../text/language.js";
import { isGrammar } from "../../text/relevance.js";
import { spellingsOf } from "../../text/terms.js";

// A query's word also finds the words that begin with it, and its forms in languages whose endings the index keeps.
// Irregular forms ("ging" for "gehen") and the later parts of a compound are found only by meaning.

const MOST_READ = 1000;
const MOST_WORDS = 12;
const MOST_FORMS = 40;
const LONGEST_WORD = 40;
/** Shorter beginnings and stems match by chance, so they count only where there is nothing else to go by. */
const SHORTEST = { beginning: 4, stem: 4 };
const SHORTEST_ALONE = { beginning: 3, stem: 2 };
/** With this many exact matches, no other would be reached. */
const PLENTY = 1000;
/** The most letters by which a beginning may outrun its word's term, as "configura" does "configur". */
const LONGEST_ENDING = 6;
/** The latest few memories with a term show which word it stands for, and in which language. */
const WITNESSES = 3;

const countOf = (lists: readonly Postings[] = []) => lists.reduce((sum, { seqs }) => sum + seqs.length, 0);

/** In "wo sind die Rechnungen", an exact "die" must not outweigh a form of "Rechnungen". */
export function withoutForeignGrammar(terms: readonly string[], query: string): readonly string[] {
  const telling = terms.filter((term) => !isGrammar(term));
  return telling.length > 0 && telling.length < terms.length && isForeign(query) ? telling : terms;
}

/** The memories that hold another form of one word. */
function* holdersOfForms(
  db: Reader,
  view: View,
  { term, word }: { term: string; word: string },
  shortest: typeof SHORTEST,
): Work<Postings[]> {
  const inflections = inflectionsOf(word, shortest.stem);
  const isBeginning = word.length >= shortest.beginning;
  const begins = (form: string) => isBeginning && form.startsWith(word);
  const starts = [...new Set([...inflections.beginnings, ...(isBeginning ? [word] : [])])];
  const widest = starts.filter(
    (start) => !starts.some((other) => other !== start && start.startsWith(other)),
  );
  const stored = widest.length > 0 ? yield* db.termsBeginning(view.scope, widest) : [];
  const outrun = [...word]
    .map((_, at) => word.slice(0, at))
    .slice(SHORTEST.beginning)
    .slice(-LONGEST_ENDING);
  const found = stored
    .filter((form) => /^[\p{L}\p{M}]+$/u.test(form) && (begins(form) || inflections.includes(form)))
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1))
    .slice(0, MOST_FORMS);
  const forms = [...new Set([...found, ...inflections.bare, ...outrun])].filter((form) => form !== term);
  if (forms.length === 0) return [];

  const { postings } = yield* db.postings(view.scope, forms);
  const holders: Postings[] = [];
  for (const [at, form] of forms.entries()) {
    const lists = postings[at] ?? [];
    if (countOf(lists) === 0) continue;
    if (begins(form)) {
      holders.push(...lists);
      continue;
    }
    // Without this, "internet" would be a form of "intern", as it would be in German.
    const seqs = [...unionOf(lists).seqs.subarray(-WITNESSES)];
    const witnesses = yield* db.select(view, { status: "all", seqs }, { limit: WITNESSES });
    const isBorneOut = witnesses.some(({ fact }) => {
      const text = fact.slice(0, MOST_READ);
      if (inflections.includes(form) && !showsEnglish(text)) return true;
      return spellingsOf(text).some((one) => one.term === form && begins(one.word));
    });
    if (isBorneOut) holders.push(...lists);
  }
  return holders;
}

/**
 * For each term of a query, the memories that hold its word in another form. In an English question that is asked
 * only of a word that no memory has: "port" need not find "Portugal" there.
 */
export function* otherForms(
  db: Reader,
  view: View,
  query: string,
  terms: readonly string[],
  exact: readonly (readonly Postings[])[],
): Work<Postings[][]> {
  const text = query.slice(0, MOST_READ);
  const words = new Map(spellingsOf(text).map(({ term, word }) => [term, word]));
  const isAlone = terms.length === 1;
  const isOpen = isAlone || !showsEnglish(text);
  const shortest = isOpen ? SHORTEST_ALONE : SHORTEST;
  const forms: Postings[][] = terms.map(() => []);
  let left = MOST_WORDS;
  for (const [at, term] of terms.entries()) {
    const word = words.get(term);
    const isSought = word && word.length <= LONGEST_WORD && countOf(exact[at]) < (isOpen ? PLENTY : 1);
    if (isSought && left-- > 0) forms[at] = yield* holdersOfForms(db, view, { term, word }, shortest);
  }
  return forms;
}
