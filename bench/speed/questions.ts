import { readLocomo } from "../locomo/data.js";
import { seededRandom, shuffled } from "./random.js";

const WARM_UP = 20;
const MEASURED = 300;

export interface Questions {
  warmUp: string[];
  measured: string[];
}

/** No question comes twice, so that no cache of answers can help. */
export function readQuestions(locomo: string): Questions {
  const texts = readLocomo(locomo).flatMap(({ questions }) => questions.map(({ text }) => text));
  const distinct = shuffled([...new Set(texts)], seededRandom(2));
  return { warmUp: distinct.slice(0, WARM_UP), measured: distinct.slice(WARM_UP, WARM_UP + MEASURED) };
}
