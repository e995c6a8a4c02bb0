import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { MemoryRecord } from "../../../model/record.js";
import type { BrokenLink, InspectedRow, Inspection } from "../../../storage/inspection.js";
import { mapInOrder } from "../../../storage/work.js";
import { counted } from "../../../text/display/values.js";
import { hashOf, wordingOf } from "../../../text/wording.js";
import { inBatches } from "../../transaction.js";
import { indexEntryOf, readsLikeCommand } from "../../write/draft.js";
import { type Diagnosis, type ExamineOptions, fixable, problem, type Workshop } from "./finding.js";
import { diagnoseLanguage, SAMPLED } from "./language.js";
import { type Refusal, refusalOfHistory, refusalOfRecord } from "./screening.js";

const FAULTS: Record<BrokenLink["fault"], { code: string; tell(count: number): string; reason: string }> = {
  dangling: {
    code: "dangling-chain",
    tell: (count) => `${counted(count, "memory names", "memories name")} a replacement that does not exist.`,
    reason: "its replacement has vanished",
  },
  "cross-scope": {
    code: "cross-scope-chain",
    tell: (count) => `${counted(count, "memory names", "memories name")} a replacement in another scope.`,
    reason: "its replacement lay in another scope",
  },
  loop: {
    code: "looping-chain",
    tell: (count) =>
      `${counted(count, "chain of replacements runs", "chains of replacements run")} in a loop.`,
    reason: "its replacements ran in a loop",
  },
};

async function cut(links: readonly BrokenLink[], { storage, now }: Workshop): Promise<void> {
  await inBatches(links, async (batch) =>
    (await storage()).write(function* (db) {
      for (const { id, supersededBy, fault } of batch) {
        const record = yield* db.get(id);
        if (record?.supersededBy !== supersededBy) continue;
        // A cleared pointer alone means "serve it again". Moving the depth with it says that it stays retired.
        const after = { ...record, supersededBy: null, depth: record.depth - 1 };
        const { reason } = FAULTS[fault];
        yield* db.update(record, after, { type: "mended", at: now, actor: "person", reason });
      }
    }),
  );
}

export async function* diagnoseChains(inspection: Inspection): AsyncGenerator<Diagnosis> {
  const broken = await inspection.brokenLinks();
  for (const [fault, { code, tell }] of Object.entries(FAULTS)) {
    const links = broken.filter((link) => link.fault === fault);
    if (links.length === 0) continue;
    const ids = links.map(({ id }) => id);
    const effect =
      'clears superseded_by, and leaves the memory retired. "stilltrue restore ID --all" makes it live again';
    yield fixable(code, tell(links.length), effect, (workshop) => cut(links, workshop), ids);
  }

  const replaced = await inspection.liveButReplaced();
  if (replaced.length > 0) {
    yield problem(
      "live-but-replaced",
      `${counted(replaced.length, "memory is", "memories are")} live, though superseded_by names a replacement.`,
      'Run "stilltrue forget ID --all", or keep it by setting superseded_by to NULL.',
      replaced,
    );
  }

  const rivals = await inspection.rivalHolders();
  if (rivals.length > 0) {
    yield problem(
      "rival-holders",
      `${rivals.length} live memories share a key with another in their scope, but only one may have it.`,
      'Forget the wrong ones with "stilltrue forget ID --all", then run "stilltrue doctor --fix".',
      rivals,
    );
  }
}

/** The ids of memories, each with the length of its fact. */
type Marked = Map<string, number>;

const inBatchesOfIds = (marked: Marked, write: (ids: string[]) => Promise<unknown>) =>
  inBatches([...marked.keys()], write, (id) => marked.get(id) ?? 0);

/** A memory with no entry is searched as it stands, so keeping its words out takes an entry that has none. */
const wordlessEntry = ({ scope }: MemoryRecord) =>
  indexEntryOf({ fact: "", subject: null, key: null, scope });

function isInUse({ state, changedByAgent }: MemoryRecord): boolean {
  return state === "live" || state === "pending" || changedByAgent;
}

function isWithdrawn({ record, textHash }: InspectedRow): boolean {
  return !isInUse(record) && textHash === wordlessEntry(record).textHash;
}

/** Forgets memories that the screen refuses, and takes them out of review and keyword search. Their text stays. */
function withdraw(marked: Marked, workshop: Workshop): Promise<void> {
  const { storage, now, allowContactDetails } = workshop;
  return inBatchesOfIds(marked, async (batch) =>
    (await storage()).write(function* (db) {
      for (const record of yield* mapInOrder(batch, db.get)) {
        if (!record || !refusalOfRecord(record, allowContactDetails)) continue;
        yield* db.rewrite(record, wordlessEntry(record));
        if (!isInUse(record)) continue;
        const state = record.state === "superseded" ? record.state : "forgotten";
        const ended = {
          state,
          retiredAt: record.retiredAt ?? now,
          changedByAgent: false,
          request: null,
        } as const;
        const reason = "doctor found text that the screen refuses";
        yield* db.update(
          record,
          { ...record, ...ended },
          { type: "forgotten", at: now, actor: "person", reason },
        );
      }
    }),
  );
}

/** The slow part is done before the store is locked. What is edited meanwhile is left for the next run. */
function reindex(marked: Marked, workshop: Workshop, { isScreened = false } = {}): Promise<void> {
  return inBatchesOfIds(marked, async (batch) => {
    const storage = await workshop.storage();
    const records = (await storage.read((db) => mapInOrder(batch, db.get)))
      .filter((record) => record !== undefined)
      .filter((record) => isScreened || !refusalOfRecord(record, workshop.allowContactDetails));
    const entries = records.map((record) => ({
      record,
      entry: indexEntryOf(record),
      instructionLike: readsLikeCommand(record),
    }));
    await storage.write(function* (db) {
      for (const { record, entry, instructionLike } of entries) {
        const latest = yield* db.get(record.id);
        const isAsRead = isDeepStrictEqual(latest, { ...record, lastUsedAt: latest?.lastUsedAt });
        if (isAsRead) yield* db.rewrite({ ...record, instructionLike }, entry);
      }
    });
  });
}

async function* everyRow(inspection: Inspection): AsyncGenerator<InspectedRow> {
  for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; await setImmediate()) {
    const page: InspectedRow[] = await inspection.page(after);
    yield* page;
    after = page.at(-1)?.record.seq;
  }
}

/** The hash shows it even if the trigger that clears it was gone at the time. */
function wasEditedByHand({ record: { scope, key, fact }, textHash }: InspectedRow): boolean {
  return textHash !== hashOf(scope, key, wordingOf(fact));
}

function stored({ code, cause }: Refusal, ids: string[]): Diagnosis {
  const removal =
    'Redact it with "stilltrue redact - --all --yes < FILE", or erase the whole memory with "stilltrue erase ID --all"';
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
  { allowContactDetails, embedder }: ExamineOptions,
): AsyncGenerator<Diagnosis> {
  const latest: string[] = [];
  const refusals = new Map<string, { refusal: Refusal; ids: string[] }>();
  const toWithdraw: Marked = new Map();
  const unindexed: Marked = new Map();
  const lost: Marked = new Map();
  for await (const row of everyRow(inspection)) {
    const { record } = row;
    if (record.state === "live" && !record.verbatim && latest.push(record.fact) > SAMPLED) latest.shift();
    const byHand = wasEditedByHand(row);
    // Contact details that came through the screen were admitted by whoever wrote them.
    const own = refusalOfRecord(record, allowContactDetails || !byHand);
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

  if (embedder === "local") yield* diagnoseLanguage(latest);
  for (const { refusal, ids } of refusals.values()) yield stored(refusal, ids);
  if (toWithdraw.size > 0) {
    yield fixable(
      "refused-in-use",
      `${counted(toWithdraw.size, "memory was", "memories were")} written with SQL, with text that stilltrue would refuse, and can be recalled.`,
      "forgets each, and keeps its words out of the search index. It deletes nothing",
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
      `${counted(lost.size, "memory is", "memories are")} missing from the search index, and cannot be found by keywords.`,
      "indexes each again",
      (workshop) => reindex(lost, workshop, { isScreened: true }),
      [...lost.keys()],
    );
  }
}
