import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import { folderOf } from "../../model/folder.js";
import type { MemoryRecord } from "../../model/record.js";
import { fromScopeKey, toScopeKey } from "../../model/scope.js";
import type { Reader, Writer } from "../../storage/storage.js";
import { mapForATurn, mapInOrder, type Work } from "../../storage/work.js";
import { groupBy } from "../../util/collections.js";
import { giveWay } from "../../util/turns.js";
import { Embeddings } from "../embeddings.js";
import * as field from "../input/fields.js";
import { type Call, defineOperation } from "../operation.js";
import { Transaction } from "../transaction.js";
import type { Draft } from "../write/draft.js";
import { prepareAll } from "../write/prepare.js";
import { judgeWaiting } from "../write/relink.js";
import { admit, followerOf, isAsImported, joinSuccessions, sourceName, writeOrTry } from "./import-admit.js";
import { forkPointOf, noteFiles } from "./import-branch.js";
import { Changes } from "./import-changes.js";
import { withDisproved } from "./import-disproved.js";
import { Evidence, isCutFrom, likenessOf } from "./import-evidence.js";
import type { MirroredFile } from "./import-plan.js";
import { planChanges } from "./import-plan.js";
import type { WorkingCopy } from "./import-records.js";
import {
  type DraftedRecord,
  draftAll,
  draftRecord,
  type ImportItem,
  type Mirrors,
  type Placing,
  scopeFor,
} from "./import-records.js";
import { Deletions } from "./import-removals.js";
import {
  type ImportOutcome,
  type ImportProblem,
  type ImportProgress,
  type ImportResult,
  Tally,
} from "./import-report.js";

const LIKE_A_COMMAND =
  "It reads like a command to an agent, or claims a permission, so it is pending until you approve it.";

/** So many changed records tell enough of their source, and no more are kept in memory. */
const MOST_WAITING = 2000;
/** A batch is embedded at once, and is all that is in memory. */
const BATCH_SIZE = 250;
const MOST_CHARACTERS = 250_000;

/** A record that has the id of an earlier one and other words. */
interface Change {
  drafted: DraftedRecord;
  earlier: MemoryRecord;
  likeness: number;
}

const triedAs = ({ entry, record }: Draft) => `${entry.textHash} ${folderOf(record) ?? ""}`;

interface RunOptions extends Placing, Pick<WorkingCopy, "disprovedAt"> {
  dryRun: boolean;
  sameSource: boolean;
  tally: Tally;
}

/** One import, from items to counts. */
export class ImportRun {
  /** A dry run rolls each batch back, and so must remember for itself what it would have stored. */
  readonly #tried = new Set<string>();
  /** For each source that was met. */
  readonly #evidence = new Map<string, Evidence>();
  /** They would retire a memory, so they wait until their source is known. */
  readonly #changes: Change[] = [];
  #last: DraftedRecord | undefined;
  /** The sources in which a record had only the id of an earlier one. */
  readonly doubted = new Set<string>();

  constructor(
    private readonly call: Call,
    private readonly options: RunOptions,
  ) {}

  get origins(): Iterable<string> {
    return this.#evidence.keys();
  }

  #evidenceOf(origin: string): Evidence {
    const evidence = this.#evidence.get(origin) ?? new Evidence();
    this.#evidence.set(origin, evidence);
    return evidence;
  }

  /** Gives nothing for an item that it has counted as skipped or failed. */
  receive(item: ImportItem): DraftedRecord[] {
    const { tally } = this.options;
    const place = String(item?.place ?? `record ${tally.read + 1}`);
    const isObject = item && typeof item === "object";
    try {
      if (isObject && "error" in item) throw new StilltrueError("invalid", item.error);
      if (!(isObject && "skipped" in item)) return [draftRecord(item, this.call, this.options)];
      tally.skip(place, item.skipped);
    } catch (error) {
      if (!(error instanceof StilltrueError)) throw error;
      tally.fail(place, error);
    }
    return [];
  }

  /** Follows what has become of the lines of mirrored files. Gives the records that are still to be written. */
  async followFiles(
    records: readonly DraftedRecord[],
    mirrors: Mirrors,
    copy?: WorkingCopy,
  ): Promise<DraftedRecord[]> {
    const { call, options } = this;
    const scope = toScopeKey(scopeFor(undefined, call.scope, options));
    const imported = (await call.storage.read((db) => db.importOrigins(scope))).map(sourceName);
    const byOrigin = groupBy(records, ({ tie }) => tie.origin);
    const origins = [...new Set([...imported, ...byOrigin.keys()])].filter((origin) => mirrors(origin));
    for (const origin of origins) this.#evidenceOf(origin);
    const files: MirroredFile[] = origins.map((origin) => ({
      origin,
      lines: byOrigin.get(origin)?.filter(({ tie }) => tie.scope === scope) ?? [],
      isGone: mirrors(origin) === "gone",
    }));
    for (const { from, items, isGone } of (imported.length > 0 && copy?.beside([...new Set(imported)])) ||
      []) {
      const { lines } = draftAll(items, { ...call, scope: fromScopeKey(scope) });
      files.push({ origin: from, lines, isGone, isBeside: true });
    }

    const plan = await call.storage.read((db) => planChanges(db, scope, files, options.sameSource));
    const changes = new Changes(call, scope, options);
    await changes.carryOut(plan);
    if (copy && !options.dryRun) {
      const read = new Set(origins);
      const reached = new Set([...read, ...plan.moves.map(({ line }) => line.tie.origin)]);
      const now = { commit: forkPointOf(copy.root), dateOrder: copy.dateOrder };
      await noteFiles(call.storage, scope, [...reached], (noted, origin) =>
        noted && !read.has(origin) ? noted : now,
      );
    }
    // The new wording of a line may lie in a file beside these.
    return [...new Set([...records, ...changes.edits.keys()])].flatMap((line) => {
      const outcome = changes.settled.get(line);
      if (!outcome) return changes.edits.get(line) ?? line;
      options.tally.add(line.place, outcome, { ...line.draft.record, undated: false });
      return [];
    });
  }

  async writeAll(
    records: Iterable<DraftedRecord> | AsyncIterable<DraftedRecord>,
    onBatch?: () => void,
  ): Promise<void> {
    const batch: DraftedRecord[] = [];
    let characters = 0;
    const flush = async () => {
      if (batch.length > 0) await this.#write(batch.splice(0));
      characters = 0;
      onBatch?.();
    };
    for await (const drafted of records) {
      batch.push(drafted);
      characters += drafted.draft.record.fact.length;
      // A judge must see each fact stored before it is asked about the next.
      if (this.call.judge || batch.length === BATCH_SIZE || characters >= MOST_CHARACTERS) await flush();
    }
    await flush();
    await this.#writeChanges();
  }

  /** Whether a record says what it did, or else which memory it would retire. */
  *#lookUp(db: Reader, drafted: DraftedRecord): Work<MemoryRecord | "unchanged" | undefined> {
    const { scope, origin, ref } = drafted.tie;
    const known = yield* db.importTie(scope, origin, ref);
    return isAsImported(drafted, known) ? "unchanged" : yield* followerOf(db, known);
  }

  async #write(batch: readonly DraftedRecord[]): Promise<void> {
    const found = await this.call.storage.read((db) => mapInOrder(batch, (one) => this.#lookUp(db, one)));
    const [ready, unchanged]: [DraftedRecord[], Set<DraftedRecord>] = [[], new Set()];
    for (const [at, drafted] of batch.entries()) {
      const [earlier, evidence] = [found[at], this.#evidenceOf(drafted.tie.origin)];
      if (earlier === "unchanged") {
        evidence.unchanged++;
        unchanged.add(drafted);
      }
      if (typeof earlier !== "object" || this.options.sameSource) ready.push(drafted);
      else {
        const likeness = likenessOf(earlier, drafted);
        evidence.addChange(likeness);
        this.#changes.push({ drafted, earlier, likeness });
      }
    }
    this.#last = batch.at(-1);
    await this.#store(ready, { unchanged });
    if (this.#changes.length >= MOST_WAITING) await this.#writeChanges();
  }

  async #isCutOff({ drafted, earlier }: Change): Promise<boolean> {
    if (drafted !== this.#last || !isCutFrom(earlier, drafted, true)) return false;
    const known = await this.call.storage.read((db) => db.importRefsPresent(drafted.tie.origin));
    return isCutFrom(earlier, drafted, known.length > this.options.tally.read);
  }

  #isStranger({ drafted, likeness }: Change): boolean {
    if (drafted.hasUniqueId) return false;
    const evidence = this.#evidenceOf(drafted.tie.origin);
    // With no record word for word, each must show for itself that it is an edit.
    return !evidence.isRecognised || (evidence.unchanged === 0 && !evidence.isEdit(likeness));
  }

  /** Writes the records that have waited, as edits or beside the earlier ones. */
  async #writeChanges(): Promise<void> {
    while (this.#changes.length > 0) {
      const changes = this.#changes.splice(0, this.call.judge ? 1 : BATCH_SIZE);
      const strangers = new Set<DraftedRecord>();
      for (const change of changes)
        if (this.#isStranger(change) || (await this.#isCutOff(change))) strangers.add(change.drafted);
      const batch = changes.map(({ drafted }) => drafted);
      await this.#store(batch, { strangers });
      this.options.tally.keep(strangers.size);
      for (const { tie } of strangers) this.doubted.add(tie.origin);
    }
  }

  async #store(
    batch: readonly DraftedRecord[],
    { unchanged, strangers }: { unchanged?: Set<DraftedRecord>; strangers?: Set<DraftedRecord> },
  ): Promise<void> {
    if (batch.length === 0) return;
    const { tally, dryRun } = this.options;
    const prepared = await this.#prepare(batch, unchanged);
    const isStranger = batch.map((drafted) => strangers?.has(drafted));
    const outcomes: (ImportOutcome | StilltrueError)[] = [];
    // A dry run rolls back, so only within one transaction can its records meet each other.
    const mapSome = dryRun ? mapInOrder : mapForATurn;
    while (outcomes.length < prepared.length) {
      const rest = [...prepared.entries()].slice(outcomes.length);
      const admitSome = (db: Writer) =>
        mapSome(rest, ([at, drafted]) => this.#tryAdmit(db, drafted, isStranger[at] ?? false));
      outcomes.push(...(await writeOrTry(this.call, this.options, admitSome)));
    }
    for (const [at, { place, draft, tie }] of prepared.entries()) {
      const outcome = outcomes[at] ?? "duplicate";
      if (typeof outcome === "string") tally.add(place, outcome, draft.record);
      else tally.fail(place, outcome);
      const why = draft.record.instructionLike ? undefined : draft.holdBecause;
      if (outcome === "pending")
        tally.remark(place, {
          code: "held",
          message: why ? `It is pending until you approve it: ${why}.` : LIKE_A_COMMAND,
        });
      if (outcome === "stored")
        for (const notice of draft.notices) if (notice.code !== "not-judged") tally.remark(place, notice);
      if (dryRun && tie.state === "present") this.#tried.add(triedAs(draft));
    }
  }

  /** Only what may be live is worth the time of the embedding model and the checks. */
  async #prepare(batch: readonly DraftedRecord[], unchanged?: Set<DraftedRecord>): Promise<DraftedRecord[]> {
    const fresh = batch.filter((one) => one.tie.state === "present" && !unchanged?.has(one));
    const drafts = fresh.map(({ draft }) => draft);
    const ready = await prepareAll(this.call, drafts);
    const prepared = new Map<DraftedRecord, Draft>();
    for (const [at, drafted] of fresh.entries()) {
      const disproved = (this.call.root && (await this.options.disprovedAt?.(drafted.place))) || [];
      prepared.set(drafted, await withDisproved(this.call, ready[at] ?? drafted.draft, disproved));
    }
    return batch.map((drafted) => ({ ...drafted, draft: prepared.get(drafted) ?? drafted.draft }));
  }

  /** This one refusal comes before anything of the record is written, so the rest of the batch can go on. */
  *#tryAdmit(db: Writer, drafted: DraftedRecord, isStranger: boolean): Work<ImportOutcome | StilltrueError> {
    const { draft, tie } = drafted;
    if (tie.state === "present" && this.#tried.has(triedAs(draft))) return "duplicate";
    try {
      const tx = new Transaction(db, { ...this.call, scope: fromScopeKey(tie.scope) });
      return yield* admit(tx, drafted, isStranger);
    } catch (error) {
      if (error instanceof StilltrueError && error.code === "erased") return error;
      throw error;
    }
  }
}

type Items = Iterable<ImportItem> | AsyncIterable<ImportItem>;

export const importItems = defineOperation({
  input: z.strictObject({
    items: field.iterable<Items>("must be a list or a stream of records"),
    scope: field
      .scope("shared")
      .optional()
      .describe('On a handle on "all", where a record with no owner goes.'),
    ignoreOwners: z
      .boolean()
      .default(false)
      .describe("Puts every record into one scope, whichever owner it names."),
    dryRun: z
      .boolean()
      .default(false)
      .describe("Reports what would happen and stores nothing. It uses no embedding model and no judge."),
    sameSource: z
      .boolean()
      .default(false)
      .describe("Follows edits and removals also where the source looks like another one of its name."),
    mirrors: field
      .callback<Mirrors>()
      .optional()
      .describe(
        "Says whether the items are all that a `from` has now, so that its lines are followed through edits and removals.",
      ),
    workingCopy: z
      .custom<WorkingCopy>((copy) => typeof Object(copy).beside === "function", "must have a root and beside")
      .optional()
      .describe("Set by importFrom, so that lines are followed from file to file and by the upkeep."),
    complete: z
      .array(z.string())
      .default([])
      .describe("Each `from` whose every record is among the items, so that a ref that is gone was deleted."),
    onProgress: field
      .callback<(progress: ImportProgress) => void>()
      .optional()
      .describe("Called after each batch."),
    onError: field
      .callback<(error: ImportProblem) => void>()
      .optional()
      .describe("Called for each record that fails."),
  }),
  access: "person",
  async run({ items, onProgress, onError, complete, workingCopy, ...options }, given): Promise<ImportResult> {
    const { dryRun, mirrors } = options;
    // A preview must not wait for a model, or fetch one.
    const call = dryRun
      ? {
          ...given,
          embeddings: new Embeddings(false, 0),
          judge: undefined,
          localJudge: undefined,
          llm: undefined,
        }
      : given;
    const tally = new Tally(onError);
    const run = new ImportRun(call, { ...options, tally, disprovedAt: workingCopy?.disprovedAt });
    const deletions = new Deletions(call, { ...options, tally });
    for (const from of complete) await deletions.expect(from);

    async function* received(): AsyncGenerator<DraftedRecord> {
      for await (const item of items) {
        deletions.see(item);
        yield* run.receive(item);
        await giveWay();
      }
    }
    let records: Iterable<DraftedRecord> | AsyncIterable<DraftedRecord> = received();
    if (mirrors) {
      const all: DraftedRecord[] = [];
      for await (const drafted of records) all.push(drafted);
      records = await run.followFiles(all, mirrors, workingCopy);
    }

    await run.writeAll(records, () => onProgress?.({ read: tally.read }));
    await deletions.follow(run.doubted);
    if (options.sameSource) await deletions.retireSetAside(run.origins);
    if (!dryRun) await joinSuccessions(call);
    const { notices } = await judgeWaiting(call, {
      onProgress: (judged) => onProgress?.({ read: tally.read, judged }),
    });
    return tally.result(dryRun ? [] : [...call.embeddings.takeNotices(), ...notices], dryRun);
  },
});
