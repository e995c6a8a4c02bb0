import { isLearned } from "../../model/learning.js";
import type { MemoryRecord } from "../../model/record.js";
import { cosine, isPackedBlank, toUnitLength, unpack } from "../../search/vectors.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { overlapOf } from "../../text/terms.js";
import { countIn } from "../../util/collections.js";

// The order of matches that were learned from conversations. People repeat themselves, and update without saying so.

/** The best of each turn come before the next best of any. */
export function turnByTurn(records: readonly MemoryRecord[]): MemoryRecord[] {
  const seen = new Map<string, number>();
  const isAnother = (record: MemoryRecord) => isLearned(record) && countIn(seen, record.source) > 1;
  const others = new Set(records.filter(isAnother));
  return [...records.filter((record) => !others.has(record)), ...others];
}

/** From this cosine, or with none this share of words, two statements are about one thing. */
const ONE_THING = { cosine: 0.5, words: 0.4 };
/** Only the first few answer the question, and the comparing grows with the square. */
const MOST_COMPARED = 20;

/** A later statement moves up to just before an earlier one about the same thing. Being recent counts for nothing else. */
export function* laterFirst(
  db: Reader,
  records: readonly MemoryRecord[],
  model: string | undefined,
): Work<MemoryRecord[]> {
  const learned = records.slice(0, MOST_COMPARED).filter(isLearned);
  if (learned.length < 2) return [...records];
  const vectors =
    model === undefined
      ? undefined
      : yield* db.packedVectors(
          model,
          learned.map(({ seq }) => seq),
        );
  function isUpdate(later: MemoryRecord, earlier: MemoryRecord): boolean {
    if (
      later.confirmedAt <= earlier.confirmedAt ||
      later.scope !== earlier.scope ||
      !learned.includes(earlier)
    )
      return false;
    const [a, b] = [vectors?.get(later.seq), vectors?.get(earlier.seq)];
    return a && b && !isPackedBlank(a) && !isPackedBlank(b)
      ? cosine(toUnitLength(unpack(a)), b) >= ONE_THING.cosine
      : overlapOf(later.fact, earlier.fact) >= ONE_THING.words;
  }
  const ordered: MemoryRecord[] = [];
  for (const record of records) {
    const at = learned.includes(record) ? ordered.findIndex((earlier) => isUpdate(record, earlier)) : -1;
    ordered.splice(at < 0 ? ordered.length : at, 0, record);
  }
  return ordered;
}
