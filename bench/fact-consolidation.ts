import type { Store } from "../src/index.js";
import { type FactQuestion, type FactSet, holdsAnswer, readFactSets } from "./contradictions/fact-sets.js";
import { readArguments, withStore, writeAll } from "./contradictions/harness.js";

const TOP = 5;

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * The facts that a question's answer overturned, from the labels alone and none of the store's rules.
 * Every fact in this data ends with its value. The current fact is the one that ends with an answer and whose
 * opening shares the most words with the question, the newest on a tie. An earlier fact with that very opening
 * and another ending is overturned.
 */
function overturnedFor({ question: text, answers }: FactQuestion, facts: string[]): Set<string> {
  const asked = new Set(wordsOf(text));
  let current = { at: -1, opening: "", shared: 0 };
  for (const [at, fact] of facts.entries()) {
    const answer = answers.find((one) => fact.toLowerCase().endsWith(` ${one.toLowerCase()}.`));
    if (answer === undefined) continue;
    const opening = fact.slice(0, -answer.length - 1);
    const shared = new Set(wordsOf(opening).filter((word) => asked.has(word))).size;
    if (shared >= current.shared) current = { at, opening, shared };
  }
  const earlier = facts.slice(0, Math.max(current.at, 0));
  return new Set(earlier.filter((fact) => fact.startsWith(current.opening) && fact !== facts[current.at]));
}

async function measure(store: Store, { facts, questions }: FactSet) {
  const written = await writeAll(store, facts);
  const counts = { right: 0, overturned: 0, unwarned: 0 };
  for (const one of questions) {
    const { memories } = await store.recall(one.question, { limit: TOP });
    const overturned = overturnedFor(one, facts);
    const isUnwarned = memories.some(
      ({ fact, warnings }) => overturned.has(fact) && !warnings.some(({ code }) => code === "conflict"),
    );
    if (holdsAnswer(memories[0]?.fact ?? "", one.answers)) counts.right++;
    if (overturned.size > 0) counts.overturned++;
    if (isUnwarned) counts.unwarned++;
  }
  const percent = (count: number) => `${((100 * count) / questions.length).toFixed(1)}%`;
  return {
    facts: facts.length,
    retired: written.flatMap((result) => result?.replaced ?? []).length,
    conflicts: written.flatMap((result) => result?.conflicts ?? []).length,
    questions: questions.length,
    "with an overturned fact": counts.overturned,
    "first holds an answer": percent(counts.right),
    [`overturned in top ${TOP}, unwarned`]: percent(counts.unwarned),
  };
}

const { path, keywords } = readArguments("bench/fact-consolidation.ts");
const scores: Record<string, Awaited<ReturnType<typeof measure>>> = {};
for (const one of readFactSets(path)) {
  scores[one.name] = await withStore(keywords, (store) => measure(store, one));
}
console.table(scores);
