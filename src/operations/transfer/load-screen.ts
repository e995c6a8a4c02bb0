import type { Erasure } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import { type FullRecord, isSameMemory } from "../../model/record.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { screenFields } from "../../text/screen/fields.js";
import { missingFrom, Recogniser } from "../erase/removal.js";
import type { Call } from "../operation.js";
import { screenRecord } from "../upkeep/doctor/screening.js";
import { readsLikeCommand } from "../write/draft.js";

/** Throws as a write would. Whatever the file claims, what reads like a command is marked so. */
export function screened(memory: FullRecord, { allowContactDetails }: Call): FullRecord {
  const { record, events, ties } = memory;
  const { id, proposal, request, checks } = record;
  screenRecord(record, allowContactDetails);
  // These were never held to the rule on contact details.
  const rest = {
    id,
    request: request?.verb === "forget" && request.supersededBy,
    events: events.flatMap(({ reason, before }) => [reason, before?.supersededBy]),
    proposal: proposal && [
      proposal.why,
      proposal.corrects,
      proposal.targets,
      Object.keys(proposal.rulings ?? {}),
    ],
    author: [record.author, request?.author],
    checks: checks.flatMap(({ foundIn, verified }) => [foundIn, verified?.foundIn]),
    importedFrom: ties.map(({ origin }) => origin),
  };
  screenFields(rest, { allowContactDetails: true });
  const instructionLike = record.instructionLike || readsLikeCommand(record);
  return { ...memory, record: { ...record, instructionLike } };
}

const ERASED = "A person has erased this. Only a person can store it again, with stilltrue remember.";

/** Gives the memory without what was redacted, and nothing if it was erased. */
function sifted(recogniser: Recogniser, memory: FullRecord, now: number): FullRecord | undefined {
  const record = { ...memory.record, seq: 0 };
  if (recogniser.knowsLineage(record) || recogniser.knows(record)) return undefined;
  const events = memory.events.map((event) => ({ ...event, memoryId: record.id }));
  const [rewrite] =
    recogniser.knowsSpans || recogniser.knowsRequest(record) ? recogniser.rewriteOf(record, events) : [];
  if (!rewrite) return memory;
  const reasons = new Map<string | null, string>(rewrite.reasons);
  return {
    record: rewrite.record,
    links: memory.links,
    // A tie holds a digest of the old words.
    ties: [],
    events: [
      ...memory.events.map((event) => ({ ...event, reason: reasons.get(event.reason) ?? event.reason })),
      { type: "redacted", at: now, actor: "person", reason: null, order: null, before: null },
    ],
  };
}

/** The erasures of the store and of the file, which both hold against what the file brings. */
export class KeepOut {
  readonly #listed = new Map<string, Erasure>();
  #all: Erasure[] = [];
  #recogniser = new Recogniser([]);
  /** Tells whether there are more than when they were read. */
  #edition = "";

  get listed(): Erasure[] {
    return [...this.#listed.values()];
  }

  list(erasure: Erasure): void {
    this.#listed.set(erasure.id, erasure);
  }

  /** Another process may erase something while a long import runs. */
  *refresh(db: Reader): Work<void> {
    const edition = `${(yield* db.extent()).erasure} ${this.#listed.size}`;
    if (edition === this.#edition) return;
    const all = [...(yield* db.erasures()), ...(yield* missingFrom(db, this.listed))];
    this.#all = all.sort((a, b) => a.at - b.at);
    this.#recogniser = new Recogniser(this.#all);
    this.#edition = edition;
  }

  /** Throws for what was erased, and takes out what was redacted. */
  *sift(db: Reader, memory: FullRecord, now: number): Work<FullRecord> {
    if (sifted(this.#recogniser, memory, now) === memory) return memory;
    // A person may say anew what they erased. That is so where this store, or the file's, has both.
    const stored = yield* db.get(memory.record.id);
    if (stored && isSameMemory(stored, memory.record) && stored.fact === memory.record.fact) return memory;
    const lastWritten = memory.events.reduce((last, { at }) => Math.max(last, at), memory.record.createdAt);
    const binding = this.#all.filter(({ id, at }) => !this.#listed.has(id) || at > lastWritten);
    const kept = sifted(new Recogniser(binding), memory, now);
    if (kept) return kept;
    throw new StilltrueError("erased", ERASED);
  }
}
