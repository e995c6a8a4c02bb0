import type { Relation } from "./record.js";

/** `replaces` supersedes the older memory. `conflicts` and `duplicate` keep both, and send the pair to review. */
export type JudgeVerdict = "replaces" | "conflicts" | "duplicate" | "compatible";

interface JudgedFact {
  fact: string;
  key: string | null;
  subject: string | null;
}

/**
 * An application's own opinion of two facts. It is asked about at most five neighbours of each write, before the store is
 * locked. If it gives undefined, throws or takes longer than `judgeTimeout`, `suggested` applies.
 */
export type Judge = (pair: {
  newer: JudgedFact;
  older: JudgedFact & { id: string };
  /** What the built-in rules and the judge make of the pair. */
  suggested: JudgeVerdict;
}) => JudgeVerdict | undefined | Promise<JudgeVerdict | undefined>;

export const RELATION_OF_VERDICT: ReadonlyMap<unknown, Relation | undefined> = new Map([
  ["replaces", "denies"],
  ["conflicts", "conflicts"],
  ["duplicate", "resembles"],
  ["compatible", undefined],
]);

export function verdictForRelation(relation: Relation | undefined): JudgeVerdict {
  return ([...RELATION_OF_VERDICT].find(([, other]) => other === relation)?.[0] ??
    "duplicate") as JudgeVerdict;
}

/** By the id of the older memory. Undefined means compatible. */
export type Rulings = ReadonlyMap<string, Relation | undefined>;
