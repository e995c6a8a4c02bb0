import { endsTie } from "../../text/compare/changes.js";
import { givesAnotherValue } from "../../text/compare/relation.js";
import { readStatement } from "../../text/compare/statement.js";
import type { LocalModelOptions } from "../embedders/embedder.js";
import { runModel } from "../inference/models.js";

// The judge only ever finds conflicts, and retires nothing. training/train.py says what it has learned, and where it fails.

export interface Statements {
  older: string;
  newer: string;
}

/** The log-odds from which a pair is linked. The more the rules suspect it, the surer the judge must be to let it go. */
const LINKS_FROM = { anotherValue: -3, suspected: 0.5, other: 1.5 };
const SURE_FROM = { clash: 2.5, both: -3.5 };

/** What the judge's odds come to, for a pair that the rules suspect or not. */
export function verdictOn({ older, newer }: Statements, isSuspected: boolean, odds: number) {
  const [said, known] = [readStatement(newer), readStatement(older)];
  // The judge knows little of what people are to each other, so its doubt alone does not clear a parting.
  if (isSuspected && endsTie(said, known)) return { clashes: true, isSure: odds >= SURE_FROM.clash };
  const isAnotherValue = isSuspected && givesAnotherValue(said, known);
  const bar = LINKS_FROM[isAnotherValue ? "anotherValue" : isSuspected ? "suspected" : "other"];
  return {
    clashes: odds >= bar,
    isSure: odds >= SURE_FROM.clash || odds < Math.max(SURE_FROM.both, bar - 2.5),
  };
}

/** For each pair, the log-odds that its two cannot both be true now. Throws `no-model` if the judge cannot be had. */
export function oddsOfClash(base: LocalModelOptions, pairs: readonly Statements[]): Promise<number[]> {
  return runModel(
    "judge",
    base,
    pairs.map(({ older, newer }) => ({ older, newer })),
  );
}
