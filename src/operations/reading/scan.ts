import type { MemoryRecord } from "../../model/record.js";
import type { Filter, Reader, View } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";

const PAGE_SIZE = 1000;

/** Visits all that a filter admits, newest first, holding one page at a time. */
export function* scan(
  db: Reader,
  view: View,
  filter: Filter,
  visit: (page: MemoryRecord[]) => Work<unknown>,
): Work<void> {
  let before: number | undefined;
  do {
    const page: MemoryRecord[] = yield* db.select(view, filter, { limit: PAGE_SIZE, before });
    yield* visit(page);
    before = page[PAGE_SIZE - 1]?.seq;
  } while (before !== undefined);
}

export function* selectAll(db: Reader, view: View, filter: Filter): Work<MemoryRecord[]> {
  return yield* db.select(view, filter, { limit: Number.MAX_SAFE_INTEGER });
}
