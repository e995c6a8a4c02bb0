import { isForeign } from "../../../text/language.js";
import { advice, type Diagnosis } from "./finding.js";

export const SAMPLED = 200;
const FOREIGN_SHARE = 0.3;

/** Judges by the latest memories, which show how the store is used now. */
export function* diagnoseLanguage(facts: readonly string[]): Generator<Diagnosis> {
  const foreign = facts.filter(isForeign).length;
  if (foreign === 0 || foreign < facts.length * FOREIGN_SHARE) return;
  yield advice(
    "not-english",
    `${foreign} of the latest ${facts.length} memories are not in English, and the default embedding model reads only English.`,
    'Set "embedder" to "multilingual" in the config file, and run "stilltrue embed --all". That downloads 480 MB.',
  );
}
