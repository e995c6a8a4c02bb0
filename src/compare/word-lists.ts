import { stemOf } from "../search/folding.js";

/** Matched as they are spelt. */
export const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** Matched in any inflection, against a word's stem. */
export const stems = (list: string): ReadonlySet<string> => new Set([...words(list)].map(stemOf));
