import type { MemoryRecord } from "../../model/record.js";
import { tellingTerms } from "../../text/terms.js";
import type { DraftedRecord } from "./import-records.js";

// A name and an id prove nothing: every export.csv has a row 1. So an import retires on a source's word only if the
// source is recognised by what it holds. Otherwise both stay, and the answer says so.

/** The share of their telling words that a record and its edit have in common, at least. */
const LEAST_OVERLAP = 0.4;
/** The same where several records differ and none is word for word, since two sources may fill in the same form. */
const LEAST_OVERLAP_ALONE = 0.6;

/** Memory stores begin most facts with "the user", which therefore tells nothing. */
const termsOf = (fact: string) => tellingTerms(fact).filter((term) => term !== "user");

/** The share of two lists of distinct terms that they have in common. */
export function shareInCommon(terms: ReadonlySet<string>, others: readonly string[]): number {
  return (2 * others.filter((term) => terms.has(term)).length) / (terms.size + others.length || 1);
}

export function factOverlapOf(one: string, other: string): number {
  return one === other ? 1 : shareInCommon(new Set(termsOf(one)), termsOf(other));
}

/** How much a record under a memory's id looks like an edit of it, from 0 to 1. */
export function likenessOf(earlier: MemoryRecord, { draft: { record }, hasUniqueId }: DraftedRecord): number {
  const isSameSlot = hasUniqueId || (record.key !== null && record.key === earlier.key);
  return isSameSlot ? 1 : factOverlapOf(earlier.fact, record.fact);
}

/** The last record of a file that was cut off is the start of what it was. Unless more is missing, it ends inside a word. */
export function isCutFrom(
  { fact }: MemoryRecord,
  { draft: { record } }: DraftedRecord,
  isMoreMissing: boolean,
): boolean {
  const isStart = fact.length > record.fact.length && fact.startsWith(record.fact);
  return isStart && (isMoreMissing || /^\p{L}{2}/u.test(fact.slice(record.fact.length - 1)));
}

/**
 * What has become of the records that a source had when it was last imported. It is recognised if half are the
 * same or edited.
 */
export class Evidence {
  unchanged = 0;
  #changed = 0;
  #alike = 0;
  #closelyAlike = 0;

  /** For a record that has other words, or with a likeness of 0 one that is gone. */
  addChange(likeness: number): void {
    this.#changed++;
    if (likeness >= LEAST_OVERLAP) this.#alike++;
    if (likeness >= LEAST_OVERLAP_ALONE) this.#closelyAlike++;
  }

  get #needsCloseness(): boolean {
    return this.unchanged === 0 && this.#changed > 1;
  }

  isEdit(likeness: number): boolean {
    return likeness >= (this.#needsCloseness ? LEAST_OVERLAP_ALONE : LEAST_OVERLAP);
  }

  get isRecognised(): boolean {
    const edited = this.#needsCloseness ? this.#closelyAlike : this.#alike;
    return isHalfLeft(this.unchanged + edited, this.unchanged + this.#changed);
  }
}

export const isHalfLeft = (left: number, before: number) => 2 * left >= before;
