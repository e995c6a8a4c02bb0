import type { ImportTie } from "../../model/import-tie.js";
import type { MemoryRecord } from "../../model/record.js";
import type { ScopeKey } from "../../model/scope.js";
import { indexTerms } from "../../search/terms.js";
import type { Work } from "../../storage/work.js";
import type { Ledger } from "../writing/ledger.js";
import { followsSource, retire } from "./admit.js";
import type { Arrival } from "./arrival.js";

/** The share of their terms that an entry and its edit have in common, at least. */
const LEAST_OVERLAP = 0.5;
/** A file with more new entries was rewritten, and comparing them all would take long. */
const MOST_EDITS = 200;

function editOf({ fact, subject, key }: MemoryRecord, added: readonly Arrival[]): Arrival | undefined {
  const old = new Set(indexTerms([fact, subject, key].join("\n")));
  const overlaps = added.map(({ draft }) => {
    const terms = [...new Set(draft.entry.terms)];
    return (2 * terms.filter((term) => old.has(term)).length) / (terms.length + old.size);
  });
  const best = Math.max(...overlaps);
  return best >= LEAST_OVERLAP ? added[overlaps.indexOf(best)] : undefined;
}

/** Retires what has left one file, and gives how many. `anywhere` has the refs of all files, since entries move. */
export function* followRemovals(
  ledger: Ledger,
  { scope, origin }: { scope: ScopeKey; origin: string },
  present: readonly Arrival[],
  anywhere: ReadonlySet<string>,
): Work<number> {
  const { db } = ledger;
  const ties = (yield* db.importTiesFrom(scope, origin)).filter(({ state }) => state === "present");
  const [before, now] = [ties, present.map(({ tie }) => tie)].map(
    (all) => new Set(all.map(({ ref }) => ref)),
  );
  const added = present.filter(({ tie }) => tie.state === "present" && !before?.has(tie.ref));
  let removed = 0;
  for (const tie of ties.filter(({ ref }) => !now?.has(ref))) {
    const record = yield* db.get(tie.memoryId);
    if (!record || anywhere.has(tie.ref) || !(yield* followsSource(db, record, tie))) {
      yield* db.deleteImportTie(tie);
      continue;
    }
    const successor = (added.length <= MOST_EDITS && editOf(record, added)?.tie.ref) || null;
    yield* retire(
      ledger,
      record,
      successor !== null,
      `${successor ? "edited at" : "removed from"} its source`,
    );
    yield* db.saveImportTie({ ...tie, state: "removed", successor } satisfies ImportTie);
    removed++;
  }
  return removed;
}
