import type { Corpus } from "../corpus.js";
import type { Recall } from "../timing.js";

export const TOP = 10;
export const SCOPE = "benchmark";

export type SystemName = "stilltrue" | "langgraph" | "mem0";

export interface System {
  /** Brings an empty store to this many memories. It is never timed. */
  fill(corpus: Corpus, size: number): Promise<void>;
  recall: Recall;
  /** One durable write. Tells whether it stored a memory. */
  write?(text: string): Promise<boolean>;
  /** Tells how many memories it stored. */
  writeMany?(texts: string[]): Promise<number>;
  close?(): Promise<void>;
}

/** The compiler does not follow a name in a variable, so the project type-checks without this module. */
export function importAs<Module>(specifier: string): Promise<Module> {
  return import(specifier);
}
