import { setImmediate } from "node:timers/promises";
import { hashOf } from "../../compare/hash.js";
import { wordingOf } from "../../compare/wording.js";
import type { InspectedRow, Inspection } from "../../storage/inspection.js";
import { counted } from "../../wording/text.js";
import { type Diagnosis, fixable, problem } from "./finding.js";
import { isWithdrawn, type Marked, reindex, withdraw } from "./indexing.js";
import { type Refusal, refusalOf, refusalOfHistory } from "./screening.js";

async function* everyRow(inspection: Inspection): AsyncGenerator<InspectedRow> {
  for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; await setImmediate()) {
    const page: InspectedRow[] = await inspection.page(after);
    yield* page;
    after = page.at(-1)?.record.seq;
  }
}

/** The hash tells so even if the trigger that clears it was gone at the time. */
function wasEditedByHand({ record: { scope, key, fact }, textHash }: InspectedRow): boolean {
  return textHash !== hashOf(scope, key, wordingOf(fact));
}

function stored({ code, cause }: Refusal, ids: string[]): Diagnosis {
  const removal =
    'Take it out with "stilltrue redact - --all --yes --scrub-backups < FILE", or the whole memory with "stilltrue erase ID --all --scrub-backups"';
  return problem(
    code,
    `${cause}, in ${counted(ids.length, "memory", "memories")}.`,
    code === "secret" ? `${removal}. Then rotate it.` : `${removal}.`,
    ids,
  );
}

/** Reads every memory once, in any status: for what the screen refuses, and for what the index lacks. */
export async function* diagnoseRows(
  inspection: Inspection,
  allowContactDetails: boolean,
): AsyncGenerator<Diagnosis> {
  const refusals = new Map<string, { refusal: Refusal; ids: string[] }>();
  const toWithdraw: Marked = new Map();
  const unindexed: Marked = new Map();
  const lost: Marked = new Map();
  for await (const row of everyRow(inspection)) {
    const { record } = row;
    const byHand = wasEditedByHand(row);
    // Contact details that came through the screen were admitted by whoever wrote them.
    const own = refusalOf(record, allowContactDetails || !byHand);
    for (const refusal of [own, refusalOfHistory(row.reasons)]) {
      if (!refusal) continue;
      const group = refusals.get(refusal.cause) ?? { refusal, ids: [] };
      refusals.set(refusal.cause, group);
      group.ids.push(record.id);
    }
    if (byHand && own) {
      if (!isWithdrawn(row)) toWithdraw.set(record.id, record.fact.length);
    } else if (byHand) unindexed.set(record.id, record.fact.length);
    else if (!row.hasEntry) lost.set(record.id, record.fact.length);
  }

  for (const { refusal, ids } of refusals.values()) yield stored(refusal, ids);
  if (toWithdraw.size > 0) {
    yield fixable(
      "refused-in-use",
      `${counted(toWithdraw.size, "memory", "memories")} that the screen would refuse came in by hand, and can be recalled.`,
      "retires each, and keeps its words out of the search index. It deletes nothing",
      (workshop) => withdraw(toWithdraw, workshop),
      [...toWithdraw.keys()],
    );
  }
  if (unindexed.size > 0) {
    yield fixable(
      "unindexed",
      `${counted(unindexed.size, "memory was", "memories were")} inserted or reworded by hand, and not indexed since.`,
      "indexes each, and flags text that reads like a command",
      (workshop) => reindex(unindexed, workshop),
      [...unindexed.keys()],
    );
  }
  if (lost.size > 0) {
    yield fixable(
      "missing-entries",
      `${counted(lost.size, "memory is", "memories are")} missing from the search index, so keywords find nothing there.`,
      "indexes each again",
      (workshop) => reindex(lost, workshop, { isScreened: true }),
      [...lost.keys()],
    );
  }
}
