import { mergeChecks } from "../../model/attached-checks.js";
import { LEFT_ITS_SOURCE } from "../../model/bookkeeping.js";
import { mergeCitations } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import { areForOtherFolders, folderOf } from "../../model/folder.js";
import type { Link, MemoryRecord, NewRecord } from "../../model/record.js";
import { fromScopeKey, type ScopeKey } from "../../model/scope.js";
import type { Reader, Writer } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { folderOfFile } from "../../text/memory-file.js";
import { headOfChain } from "../lookup.js";
import type { Call } from "../operation.js";
import { approveProposal } from "../review/decide.js";
import { inBatches, Transaction } from "../transaction.js";
import { indexEntryOf } from "../write/draft.js";
import { refusalAsErased } from "../write/gather.js";
import { prepareAll } from "../write/prepare.js";
import {
  EDITED,
  followerOf,
  RUNNING,
  repeatOf,
  retireImported,
  setAside,
  writeOrTry,
} from "./import-admit.js";
import { type Entry, type Pairing, type Plan, placingOf } from "./import-plan.js";
import type { DraftedRecord } from "./import-records.js";
import type { ImportOutcome, Tally } from "./import-report.js";

/** Why the upkeep leaves a line pending. It is stored, and a person's import approves the lines that have exactly this. */
const UNSEEN = "it is new in its file, and no person has looked at it";

/** The line as a pending memory, which on approval replaces the memory that it rewords. */
export function asHeld(line: DraftedRecord, now: number, why = UNSEEN, corrects?: string): DraftedRecord {
  // A pending memory expires 30 days after its creation, however old the line is.
  const record = { ...line.draft.record, createdAt: now };
  return { ...line, corrects, draft: { ...line.draft, record, holdBecause: why, backdated: false } };
}

/** Why a file has no say over a memory's words, if so. */
function whyOwned(record: MemoryRecord, head: MemoryRecord): string | undefined {
  if (head.pinned) return "it is pinned";
  if (head.id !== record.id) return "it was corrected";
  return head.origin === "import" ? undefined : "it did not come from the file";
}

function* whyAffirmed(db: Reader, record: MemoryRecord): Work<string | undefined> {
  const event = (yield* db.events([record])).findLast(
    ({ type, actor }) => actor === "person" && (type === "confirmed" || type === "restored"),
  );
  return event && `it was ${event.type}`;
}

const fileOf = (source: string) => source.replace(/:\d+$/, "");

/** The record in the folder of this line, with the checks that its words have there. */
function inFolderOf(record: MemoryRecord, line: NewRecord): MemoryRecord {
  const { folder: _old, ...others } = record.metadata;
  const folder = folderOf(line);
  const given = record.checks.filter(({ derived }) => !derived);
  const checks = mergeChecks(given, record.fact === line.fact ? line.checks : []);
  const citations =
    record.fact === line.fact
      ? mergeCitations(record.citations?.filter(({ derived }) => !derived) ?? [], line.citations)
      : record.citations;
  return { ...record, checks, citations, metadata: { ...others, ...(folder !== undefined && { folder }) } };
}

/** Its words stay, so its vector does too. */
function* rewrite(db: Writer, record: MemoryRecord): Work<void> {
  const vector = yield* db.vectorOf(record.seq);
  yield* db.rewrite(record, indexEntryOf(record));
  if (vector && !(yield* db.vectorOf(record.seq))) yield* db.saveVector(record, vector);
}

/** A transaction may be run again, so what a step has to tell is told once that is over. */
type Afterwards = (() => void) | undefined;

/** Carries out a plan, before any new line is written: a line is not to be weighed against the one that it replaces. */
export class Changes {
  /** The lines that need no writing any more. */
  readonly settled = new Map<DraftedRecord, ImportOutcome>();
  /** The new wordings, each as it is to be written. */
  readonly edits = new Map<DraftedRecord, DraftedRecord>();
  readonly #call: Call;

  constructor(
    call: Call,
    scope: ScopeKey,
    /** With `unattended` no person is there to see what it does. */
    private readonly options: { dryRun: boolean; tally: Tally; unattended?: boolean },
  ) {
    this.#call = { ...call, scope: fromScopeKey(scope) };
  }

  async carryOut({ replaced, moves, pending, departures, doubted }: Plan): Promise<void> {
    await this.#each(replaced, function* ({ db }, tie) {
      yield* db.saveImportTie({ ...tie, state: "removed" });
      return undefined;
    });
    const isArrival = ({ tie, line }: Pairing) => tie.origin !== line.tie.origin;
    const grounded = await this.#grounded(moves);
    const move = (tx: Transaction, one: Pairing) => this.#move(tx, one, grounded.get(one));
    await this.#each(moves.filter(isArrival), move);
    await this.#each(departures, (tx, departure) => this.#depart(tx, departure, departure.line));
    // Only now is it known which files still have a line that several had.
    await this.#each(
      moves.filter((one) => !isArrival(one)),
      move,
    );
    if (this.options.unattended) return;
    await this.#each(pending, (tx, one) => this.#approve(tx, one));
    await this.#each([...doubted.values()].flat(), (tx, one) => this.#setAside(tx, one));
  }

  #each<Item>(
    items: readonly Item[],
    step: (tx: Transaction, item: Item) => Work<Afterwards>,
  ): Promise<void> {
    return inBatches(items, async (batch) => {
      const work = (db: Writer) => mapInOrder(batch, (item) => step(new Transaction(db, this.#call), item));
      for (const tell of await writeOrTry(this.#call, this.options, work)) tell?.();
    });
  }

  /** The same words may be about other files in another folder, so their checks are derived anew. */
  async #grounded(moves: readonly Pairing[]): Promise<Map<Pairing, NewRecord | undefined>> {
    const crossing = moves.filter(({ record, line }) => folderOf(record) !== folderOf(line.draft.record));
    if (crossing.length === 0) return new Map();
    const drafts = crossing.map(({ line }) => line.draft);
    const prepared = await prepareAll({ ...this.#call, judge: undefined }, drafts);
    return new Map(crossing.map((move, at) => [move, prepared[at]?.record]));
  }

  *#move({ db }: Transaction, { tie, line }: Pairing, grounded = line.draft.record): Work<Afterwards> {
    const record = yield* db.get(tie.memoryId);
    if (!record) return undefined;
    const isArrival = tie.origin !== line.tie.origin;
    if (isArrival) {
      yield* db.deleteImportTie(tie);
      yield* db.saveImportTie({ ...tie, origin: line.tie.origin });
    }
    const settle = () => {
      if (isArrival && tie.version === line.tie.version) this.settled.set(line, "duplicate");
    };
    const head = yield* headOfChain(db, record);
    if (record.origin !== "import" || record.verbatim || !RUNNING.includes(head.state)) return settle;

    const others = (yield* db.importTiesOf(record.id))
      .filter(({ state, origin }) => state === "present" && origin !== line.tie.origin)
      .map(({ origin }) => origin);
    const folder = folderOf(grounded);
    const isCrossing = folder !== folderOf(record);
    if (isCrossing && !isArrival && others.some((origin) => folderOfFile(origin) !== folder)) {
      // It was imported as one fact with another folder's line, and now gets a memory of its own.
      if (!this.options.unattended) yield* db.deleteImportTie(tie);
      return undefined;
    }
    if (!isCrossing && others.includes(fileOf(record.source))) return settle;
    // A heading or a file's name reaches the model too, so it gets no way round the screen.
    const addsCommand = grounded.instructionLike && !record.instructionLike;
    if (addsCommand || (yield* refusalAsErased(db, line.draft))) return settle;

    const { source, subject, metadata } = grounded;
    const placed = { ...(isCrossing ? inFolderOf(record, grounded) : record), source, subject, metadata };
    if (placingOf(placed) === placingOf(record)) return settle;
    yield* rewrite(db, placed);
    if (isCrossing && head.id !== record.id) yield* rewrite(db, inFolderOf(head, grounded));
    if (isCrossing) for (const link of yield* db.links(head.id)) yield* unlinkIfApart(db, link);
    const isShift = !isCrossing && subject === record.subject && fileOf(source) === fileOf(record.source);
    return () => {
      settle();
      if (isShift) this.options.tally.shift();
      else this.options.tally.move({ id: head.id, fact: head.fact, from: record.source, to: source });
    };
  }

  *#depart(tx: Transaction, { tie }: Entry, line: DraftedRecord | undefined): Work<Afterwards> {
    const { db, call } = tx;
    const { tally, unattended } = this.options;
    const record = yield* db.get(tie.memoryId);
    const head = record && (yield* headOfChain(db, record));
    const ties = yield* db.importTiesSample(tie.memoryId, "present");
    const isShared = ties.some(({ origin, ref }) => origin !== tie.origin || ref !== tie.ref);
    const isOtherLines = head?.id !== record?.id && head?.origin === "import" && head.trigger === "import";
    if (!record || !head || !RUNNING.includes(head.state) || isShared || isOtherLines) {
      yield* db.deleteImportTie(tie);
      return undefined;
    }

    const owned = whyOwned(record, head);
    const spare = (reason: string) => tally.spare({ id: head.id, fact: head.fact, reason });
    const repeat = line && (yield* repeatOf(tx, line));
    const mustWait = owned || unattended || line?.draft.record.instructionLike;
    if (line && mustWait && (!repeat || repeat.state === "pending")) {
      // The tie stays, so that the memory is still followed if the new wording is never approved.
      const why =
        owned && `it is a new wording of ${head.id}, which is not replaced without review because ${owned}`;
      return () => {
        this.edits.set(line, asHeld(line, call.now, why, head.id));
        if (owned) spare(`its line in ${tie.origin} was edited, but ${owned}`);
      };
    }

    const kept = owned ?? (line ? undefined : yield* whyAffirmed(db, head));
    if (kept) {
      yield* db.deleteImportTie(tie);
      // The file has only caught up with a correction.
      if (repeat?.id === head.id) return undefined;
      const event = `its line was removed from ${tie.origin}`;
      if (unattended) yield* tx.change(head, { recheck: event }, "signalled", event);
      return () => spare(`${event}, but ${kept}`);
    }

    yield* retireImported(tx, record, line !== undefined, line ? EDITED : LEFT_ITS_SOURCE);
    yield* db.deleteImportTie(tie);
    // A successor is looked for in the tie's own file.
    const origin = line?.tie.origin ?? tie.origin;
    const isFree = origin === tie.origin || !(yield* db.importTie(tie.scope, origin, tie.ref));
    const removed = { ...tie, state: "removed", successor: line?.tie.ref ?? null } as const;
    yield* db.saveImportTie(isFree ? { ...removed, origin } : { ...removed, successor: null });
    if (!line) return undefined;
    return () => {
      this.edits.set(line, line);
      tally.noteReplacement(record.id, line.draft.record.fact);
    };
  }

  /** A person imports a line that the upkeep left pending, and so has looked at it. */
  *#approve(tx: Transaction, { tie, line }: Pairing): Work<Afterwards> {
    const record = yield* tx.db.get(tie.memoryId);
    const proposal = record?.state === "pending" ? record.proposal : null;
    if (!record || proposal?.why !== UNSEEN) return undefined;
    const targets = yield* mapInOrder(proposal.targets, tx.db.get);
    if (targets.some((target) => target && whyOwned(target, target))) return undefined;
    try {
      yield* approveProposal(tx, record, {
        ...proposal,
        reason: proposal.corrects.length > 0 ? EDITED : null,
      });
    } catch (error) {
      // What it would replace has changed since, which a person must settle in review.
      if (error instanceof StilltrueError && error.code === "stale") return undefined;
      throw error;
    }
    return () => {
      this.settled.set(line, "stored");
      for (const id of proposal.corrects) this.options.tally.noteReplacement(id, record.fact);
    };
  }

  *#setAside({ db }: Transaction, { tie }: Entry): Work<Afterwards> {
    const isFollowed = yield* followerOf(db, tie);
    yield* isFollowed ? setAside(db, tie) : db.deleteImportTie(tie);
    return isFollowed && (() => this.options.tally.keep(1));
  }
}

function* unlinkIfApart(db: Writer, link: Link): Work<void> {
  const [one, other] = [yield* db.get(link.queuedId), yield* db.get(link.otherId)];
  if (one && other && areForOtherFolders(one, other)) yield* db.unlink(link);
}
