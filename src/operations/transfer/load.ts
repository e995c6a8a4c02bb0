import * as z from "zod";
import { statusOf } from "../../model/ageing.js";
import type { ProjectRecord } from "../../model/bookkeeping.js";
import type { Notice, Status } from "../../model/memory.js";
import type { FullRecord } from "../../model/record.js";
import type { HandleScope } from "../../model/scope.js";
import { fromScopeKey, projectOf, sees } from "../../model/scope.js";
import type { Vector } from "../../search/vectors.js";
import type { Reader, Writer } from "../../storage/storage.js";
import { mapInOrder, type Work } from "../../storage/work.js";
import { memories } from "../../text/display/values.js";
import { screenFields } from "../../text/screen/fields.js";
import { isSameProject } from "../access/projects.js";
import { finishErasing, missingFrom, removalFor } from "../erase/removal.js";
import * as field from "../input/fields.js";
import { type Call, defineOperation } from "../operation.js";
import { Transaction } from "../transaction.js";
import { writeOrTry } from "./import-admit.js";
import {
  type ImportOutcome,
  type ImportProblem,
  type ImportProgress,
  type ImportResult,
  Tally,
} from "./import-report.js";
import {
  asRefused,
  type ExportEntry,
  type ExportLines,
  type Refused,
  readExportLines,
} from "./load-entries.js";
import { Intake, Pointers, type Taken } from "./load-intake.js";
import { KeepOut, screened } from "./load-screen.js";

/**
 * Lets a folder find its memories again. This store may have met the folder already, and given it another id.
 * If no memory has that id yet, the folder takes the file's.
 */
function* adoptProject(
  db: Writer,
  project: ProjectRecord,
  idsInFile: ReadonlySet<string>,
  mayRename: boolean,
): Work<Notice[]> {
  const known = yield* db.projects();
  if (known.some(({ id }) => id === project.id)) return [];
  const twin = known.find((here) => !idsInFile.has(here.id) && isSameProject(project, here));
  if (!twin) {
    yield* db.saveProject(project);
    return [];
  }
  const isInUse = (yield* db.scopes()).some((scope) => projectOf(fromScopeKey(scope)) === twin.id);
  if (isInUse || !mayRename) {
    yield* db.saveProject(project);
    const message = `The file's project ${project.id} looks like ${twin.root}, which has the id ${twin.id} here. Its memories are kept separate: reach them with --project ${project.id}.`;
    return [{ code: "project-apart", message }];
  }
  yield* db.deleteProject(twin.id);
  yield* db.saveProject({ ...twin, id: project.id });
  const message = `${twin.root} is now the project ${project.id}, so its memories are found there.`;
  return [{ code: "project-found", message }];
}

const MOST_NAMED = 5;
const UNSEEN = "It belongs to a scope that this import cannot see. Import with --all, or name no scope.";

const hasUser = (scope: HandleScope) => typeof scope === "object" && scope.user !== undefined;

/** With every other format, to name a user makes the memories that user's own. */
const seenByOthers = (count: number): Notice => ({
  code: "seen-by-others",
  message: `An export keeps its scopes, so other users can see ${memories(count)} of this one. To make memories one user's own, export them as CSV and import that with --user.`,
});

const OUTCOMES: Partial<Record<Status, ImportOutcome>> = { live: "stored", pending: "pending" };

type Accepted = { type: "memory"; memory: FullRecord };
type Received = { place: string } & (Accepted | Refused);
type Settled = { place: string } & ((Accepted & Taken) | Refused);

type Vectors = Map<string, Vector | undefined>;

/**
 * One export on its way into a store. Only memories are counted, and the lines that fail.
 * `prune --purge` leaves no trace of a memory, so an older export brings it back as it was then.
 */
class LoadRun {
  readonly notices: Notice[] = [];
  readonly #keepOut = new KeepOut();
  readonly #pointers: Pointers;
  readonly #intake: Intake;
  readonly #received: Received[] = [];
  readonly #projectIds = new Set<string>();
  #savedErasures = 0;
  /** How many live memories that belong to no user came in through a user's handle. */
  #ofNoUser = 0;

  constructor(
    private readonly call: Call,
    private readonly dryRun: boolean,
    private readonly tally: Tally,
    lastLocal: number,
  ) {
    this.#pointers = new Pointers(call);
    this.#intake = new Intake(this.#pointers, lastLocal);
  }

  async receive(entry: ExportEntry, place: string): Promise<void> {
    if (entry.type === "erasure") this.#keepOut.list(entry.erasure);
    else if (entry.type === "project") await this.#receiveProject(entry.project, place);
    else if (entry.type === "error" || sees(this.call.scope, entry.memory.record.scope))
      this.#received.push({ ...entry, place });
    else this.tally.skip(place, UNSEEN);
  }

  async #receiveProject(project: ProjectRecord, place: string): Promise<void> {
    const { call, dryRun } = this;
    if (call.scope !== "all" && projectOf(call.scope) !== project.id) return;
    try {
      screenFields({ project: [project.id, project.root, project.remote] }, { allowContactDetails: true });
    } catch (error) {
      return this.tally.fail(place, asRefused(error).error);
    }
    this.#projectIds.add(project.id);
    const adopt = (db: Writer) => adoptProject(db, project, this.#projectIds, call.scope === "all");
    this.notices.push(...(await writeOrTry(call, { dryRun, tally: this.tally }, adopt)));
  }

  /** They keep out what comes later, and delete nothing: that takes a person's own word. */
  async #saveErasures(): Promise<void> {
    const { call, dryRun } = this;
    const listed = this.#keepOut.listed.slice(this.#savedErasures);
    this.#savedErasures += listed.length;
    if (listed.length === 0 || call.scope !== "all") return;
    const missing = await call.storage.read((db) => missingFrom(db, listed));
    const { deletes, rewrites } = await call.storage.read((db) => removalFor(db, missing));
    const ids = [...deletes, ...rewrites.map(({ record }) => record)].map(({ id }) => id);
    if (ids.length > 0) {
      const more = ids.length > MOST_NAMED ? ` and ${ids.length - MOST_NAMED} more` : "";
      const message = `This store still has text that was erased or redacted where the file was written, in ${ids.slice(0, MOST_NAMED).join(", ")}${more}. An import erases nothing: use "stilltrue erase" or "stilltrue redact".`;
      this.notices.push({ code: "erased-elsewhere", message });
    }
    if (dryRun || missing.length === 0) return;
    await call.storage.write((db) => mapInOrder(missing, db.addErasure));
    // A store takes each new erasure for unfinished. If this cannot be done now, the next upkeep does it.
    await finishErasing(call.storage);
  }

  /** Redaction comes first, so that a secret which was redacted here costs no memory. */
  *#screen(db: Reader, line: Received): Work<Received> {
    if (line.type === "error") return line;
    try {
      const kept = yield* this.#keepOut.sift(db, line.memory, this.call.now);
      return { ...line, memory: screened(kept, this.call) };
    } catch (error) {
      return { place: line.place, ...asRefused(error, line.memory.record) };
    }
  }

  /** By their facts, since an export has no vectors. Only what is new, and live or pending, is worth the time. */
  async #vectorsFor(lines: readonly Received[]): Promise<Vectors> {
    const { storage, embeddings, now } = this.call;
    const records = lines
      .flatMap((line) => (line.type === "error" ? [] : [line.memory.record]))
      .filter((record) => !this.dryRun && ["live", "pending"].includes(statusOf(record, now)));
    const known = await storage.read((db) => mapInOrder(records, ({ id }) => db.has(id)));
    const facts = records.flatMap(({ fact }, at) => (known[at] ? [] : [fact]));
    const vectors = await embeddings.attempt(facts);
    return new Map(facts.map((fact, at) => [fact, vectors[at]]));
  }

  *#take(db: Writer, line: Received, vectors: Vectors): Work<Settled> {
    if (line.type === "error") return line;
    const { place, memory } = line;
    let kept: FullRecord;
    try {
      // Again, for what another process erased while the model worked.
      kept = yield* this.#keepOut.sift(db, memory, this.call.now);
    } catch (error) {
      return { place, ...asRefused(error, memory.record) };
    }
    const tx = new Transaction(db, this.call);
    return { ...line, ...(yield* this.#intake.take(tx, kept, vectors.get(kept.record.fact))) };
  }

  #count(settled: Settled): void {
    const { tally } = this;
    const { place } = settled;
    if (settled.type === "error") {
      tally.fail(place, settled.error);
      this.#pointers.refused(settled);
      return;
    }
    const { fate, record, clash } = settled;
    const { id, supersededBy } = settled.memory.record;
    const outcome = OUTCOMES[statusOf(record, this.call.now)] ?? "dead";
    tally.add(place, fate === "new" ? outcome : "duplicate", record);
    if (
      fate === "new" &&
      outcome === "stored" &&
      hasUser(this.call.scope) &&
      !hasUser(fromScopeKey(record.scope))
    )
      this.#ofNoUser++;
    if (clash) tally.remark(place, { code: "clash", message: clash });
    if (supersededBy !== null && record.state === "superseded" && record.supersededBy === null)
      this.#pointers.wait(record.id, supersededBy);
    this.#pointers.arrived(id);
  }

  *#forEach<Result>(db: Reader, lines: Received[], step: (line: Received) => Work<Result>): Work<Result[]> {
    yield* this.#keepOut.refresh(db);
    return yield* mapInOrder(lines, step);
  }

  /** Stores all that was received since the last time. */
  async flush(isLast: boolean): Promise<void> {
    const { call, dryRun } = this;
    await this.#saveErasures();
    const received = this.#received.splice(0);
    const lines = await call.storage.read((db) =>
      this.#forEach(db, received, (line) => this.#screen(db, line)),
    );
    const vectors = await this.#vectorsFor(lines);
    const settled = await writeOrTry(call, { dryRun, tally: this.tally }, (db) =>
      this.#forEach(db, lines, (line) => this.#take(db, line, vectors)),
    );
    for (const one of settled) this.#count(one);
    if (isLast) this.#pointers.endOfFile();
    if (isLast && this.#ofNoUser > 0) this.notices.push(seenByOthers(this.#ofNoUser));
    if (!dryRun) await this.#pointers.write();
  }
}

/** A batch holds the write lock. */
const MOST_LINES = 250;
const MOST_CHARACTERS = 500_000;

export const load = defineOperation({
  input: z.strictObject({
    lines: field.iterable<ExportLines>("must be a list or a stream of an export's lines"),
    name: field.text(5000).default("line").describe("What the file is called in the places of problems."),
    dryRun: z.boolean().default(false).describe("Reports what would happen and stores nothing."),
    onProgress: field
      .callback<(progress: ImportProgress) => void>()
      .optional()
      .describe("Called after each batch."),
    onError: field
      .callback<(error: ImportProblem) => void>()
      .optional()
      .describe("Called for each line that fails."),
  }),
  access: "person",
  async run({ lines, name, dryRun, onProgress, onError }, call): Promise<ImportResult> {
    const tally = new Tally(onError);
    const run = new LoadRun(call, dryRun, tally, (await call.storage.read((db) => db.extent())).memory);
    let [count, characters] = [0, 0];
    const flush = async (isLast: boolean) => {
      await run.flush(isLast);
      [count, characters] = [0, 0];
      onProgress?.({ read: tally.read });
    };
    for await (const entry of readExportLines(lines)) {
      await run.receive(entry, `${name}:${entry.line}`);
      // Erasures are kept anyhow, and each batch of them would cost a look at the whole store.
      if (entry.type === "erasure") continue;
      characters += entry.length;
      if (++count === MOST_LINES || characters >= MOST_CHARACTERS) await flush(false);
    }
    await flush(true);
    const notices = [...run.notices, ...(dryRun ? [] : call.embeddings.takeNotices())];
    // An export counts its own lines, so one without memories is whole.
    return tally.result(notices, dryRun, { mayBeEmpty: true });
  },
});
