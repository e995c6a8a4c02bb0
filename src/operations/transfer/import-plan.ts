import type { ImportTie } from "../../model/bookkeeping.js";
import { folderOf } from "../../model/folder.js";
import type { MemoryRecord } from "../../model/record.js";
import type { ScopeKey } from "../../model/scope.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { countIn, groupBy } from "../../util/collections.js";
import { headOfChain } from "../lookup.js";
import { indexTermsOf } from "../write/draft.js";
import { Evidence, factOverlapOf, isCutFrom, isHalfLeft, shareInCommon } from "./import-evidence.js";
import type { DraftedRecord } from "./import-records.js";

// Works out what has become of the lines of mirrored files. It only reads: import-changes.ts carries the plan out.

/** The share of their terms that a line and its edit have in common, at least. */
const LEAST_OVERLAP = 0.5;
/** The same for their words alone, where the line has also gone to another file. */
const LEAST_OVERLAP_ELSEWHERE = 0.6;
/** A file with more new lines was rewritten, and comparing them all would take long. */
const MOST_EDITS = 200;
/** A file that has lost this much from its end, and nothing else, was more likely cut short than edited. */
const SHARE_OF_A_CUT = 1 / 3;

/** A file that is followed line by line, as it is now. */
export interface MirroredFile {
  origin: string;
  lines: readonly DraftedRecord[];
  isGone: boolean;
  /** Nobody asked for it. It is read only for the lines that have moved into it or out of it. */
  isBeside?: boolean;
  /** For a file on the default branch, of which only what has changed there counts. */
  past?: {
    /** Its lines when the store last agreed with that branch, by ref, if that is known. */
    before: ReadonlyMap<string, DraftedRecord> | undefined;
    /** Whether the branch has had this line since. */
    had(ref: string): boolean;
  };
}

/** A line that was imported, with its memory and the latest version of that. */
export interface Entry {
  tie: ImportTie;
  record: MemoryRecord;
  head: MemoryRecord;
}

/** A line that was imported, and the line that it is now. */
export type Pairing = Entry & { line: DraftedRecord };

export interface Plan {
  /** Their new wording was approved since. */
  replaced: ImportTie[];
  /** To another file, or to another place in their own. */
  moves: Pairing[];
  /** Their memories are pending. */
  pending: Pairing[];
  /** They have left their files. `line` is the new wording, if there is one. */
  departures: (Entry & { line?: DraftedRecord | undefined })[];
  /** By origin, the same for the files that look like others, or cut short. */
  doubted: Map<string, Entry[]>;
  /** The lines that the store does not have, in the files that are trusted. */
  additions: DraftedRecord[];
}

/** One file, compared with the lines that were imported from it. */
interface Comparison extends MirroredFile {
  replaced: ImportTie[];
  staying: Pairing[];
  left: Entry[];
  /** With those that were struck through, or have ended. */
  news: DraftedRecord[];
  /** The file that took half of its lines or more, as after a rename. */
  heir?: Comparison | undefined;
}

export const byRef = (lines: readonly DraftedRecord[]) =>
  new Map([...groupBy(lines, ({ tie }) => tie.ref)].map(([ref, [first]]) => [ref, first as DraftedRecord]));

const correctedBy = ({ record }: Entry) => record.proposal?.corrects ?? [];
const isAmong = (ids: ReadonlySet<string>, { record, head }: Entry) => ids.has(record.id) || ids.has(head.id);
const folderOfLine = ({ draft }: DraftedRecord) => folderOf(draft.record);
const keyOf = (...parts: unknown[]) => JSON.stringify(parts);

/** What a memory has from the place of its line, and not from its words. */
export function placingOf({
  source,
  subject,
  metadata,
}: Pick<MemoryRecord, "source" | "subject" | "metadata">) {
  return keyOf(source, subject, Object.entries(metadata).sort());
}

function* compare(db: Reader, scope: ScopeKey, file: MirroredFile): Work<Comparison> {
  const comparison: Comparison = { ...file, replaced: [], staying: [], left: [], news: [] };
  const now = byRef(file.lines);
  const tied = new Set<string>();
  for (const tie of yield* db.importTiesFrom(scope, file.origin)) {
    const record = tie.state === "present" ? yield* db.get(tie.memoryId) : undefined;
    if (!record) {
      // With nothing to compare with, a line that a person's import took out may be one that the branch still has.
      if (file.past && !file.past.before) tied.add(tie.ref);
      continue;
    }
    const entry = { tie, record, head: yield* headOfChain(db, record) };
    const { seq, origin, proposal } = entry.head;
    if (seq > record.seq && origin === "import" && proposal?.corrects.length) {
      comparison.replaced.push(tie);
      continue;
    }
    tied.add(tie.ref);
    const line = now.get(tie.ref);
    if (line) comparison.staying.push({ ...entry, line });
    else comparison.left.push(entry);
  }
  comparison.news = [...now.values()].filter(
    ({ tie }) => !tied.has(tie.ref) && !file.past?.before?.has(tie.ref),
  );
  return comparison;
}

/** A line has not left while its new wording waits, nor from a branch that never had it. */
function keepThoseThatLeft(files: readonly Comparison[]): void {
  const waiting = new Set(files.flatMap(({ staying }) => staying.flatMap(correctedBy)));
  const reworded = new Set(files.flatMap(({ left }) => left.flatMap(correctedBy)));
  for (const file of files) {
    const wasThere = (entry: Entry) => !file.past || isAmong(reworded, entry) || file.past.had(entry.tie.ref);
    file.left = file.left.filter((entry) => !isAmong(waiting, entry) && wasThere(entry));
  }
}

/** The ids of the memories that have lost a line, and that another line or source still has. */
function* stillBacked(db: Reader, files: readonly Comparison[]): Work<Set<string>> {
  const leaving = files.flatMap(({ left }) => left.map(({ tie }) => tie));
  const keys = new Set(leaving.map(({ origin, ref }) => keyOf(origin, ref)));
  const backed = new Set<string>();
  for (const id of new Set(leaving.map(({ memoryId }) => memoryId))) {
    const ties = yield* db.importTiesOf(id);
    if (ties.some(({ state, origin, ref }) => state === "present" && !keys.has(keyOf(origin, ref))))
      backed.add(id);
  }
  return backed;
}

const isPresent = ({ tie }: DraftedRecord) => tie.state === "present";

/** Pairs each line that left with the same words in another file. Adds their memories to `backed`. */
function findMoves(files: readonly Comparison[], backed: Set<string>): Pairing[] {
  const arrivals = groupBy(
    files.flatMap((file) => file.news.filter(isPresent).map((line) => ({ file, line }))),
    ({ line }) => line.tie.ref,
  );
  const placed = new Set(
    files.flatMap(({ staying }) => staying.map(({ line }) => keyOf(line.tie.ref, folderOfLine(line)))),
  );
  const moves: Pairing[] = [];
  const taken = new Set<DraftedRecord>();
  const counts = new Map(files.map((file) => [file, new Map<Comparison, number>()]));
  for (const staysInFolder of [true, false]) {
    const moved = new Set(moves.map(({ tie }) => tie));
    for (const [from, counted] of counts) {
      for (const entry of from.left.filter(({ tie }) => !moved.has(tie))) {
        const { tie, record } = entry;
        const fits = (line: DraftedRecord) =>
          staysInFolder
            ? folderOfLine(line) === folderOf(record)
            : !backed.has(record.id) && !placed.has(keyOf(tie.ref, folderOfLine(line)));
        const to = arrivals
          .get(tie.ref)
          ?.find(({ file, line }) => !taken.has(line) && !(file.isBeside && from.isBeside) && fits(line));
        // What another imported file still has needs no new home in one that nobody imported.
        if (!to || (to.file.isBeside && backed.has(record.id))) continue;
        moves.push({ ...entry, line: to.line });
        taken.add(to.line);
        backed.add(record.id);
        placed.add(keyOf(tie.ref, folderOfLine(to.line)));
        if (isHalfLeft(countIn(counted, to.file), from.left.length + from.staying.length))
          from.heir = to.file;
      }
    }
  }
  return moves;
}

/** By their lines where their sources tell those, and else by when they came. */
function comesBefore({ record: a }: Entry, { record: b }: Entry): number {
  const lineOf = ({ source }: MemoryRecord) => Number(/:(\d{1,9})$/.exec(source)?.[1] ?? 0);
  return lineOf(a) - lineOf(b) || a.seq - b.seq;
}

/** Whether it is the file that was imported, and whole. `missing` are in no file any more, and `news` may be their edits. */
function isRecognised(file: Comparison, missing: readonly Entry[], news: readonly DraftedRecord[]): boolean {
  if (missing.length === 0) return true;
  if (file.lines.length === 0 && !file.heir) return false;
  const candidates = news.length <= MOST_EDITS ? news : [];
  const likenesses = missing.map(({ record }) =>
    Math.max(0, ...candidates.map(({ draft }) => factOverlapOf(record.fact, draft.record.fact))),
  );
  const total = file.staying.length + file.left.length;
  const evidence = new Evidence();
  evidence.unchanged = total - missing.length;
  for (const likeness of likenesses) evidence.addChange(likeness);
  if (!evidence.isRecognised) return false;

  const last = file.lines.at(-1);
  if (
    last &&
    news.includes(last) &&
    missing.some(({ record }) => isCutFrom(record, last, missing.length > 1))
  )
    return false;
  const lost = likenesses.filter((likeness) => !evidence.isEdit(likeness));
  if (file.heir || lost.length < 2 || missing.length < total * SHARE_OF_A_CUT) return true;
  const first = missing.toSorted(comesBefore)[0] as Entry;
  return !(news.every((one) => one === last) && file.staying.every((entry) => comesBefore(entry, first) < 0));
}

/** Gives each line that left its new wording, the likeliest pairs first, and no wording twice. */
function pairEdits(
  left: readonly Entry[],
  lines: readonly DraftedRecord[],
  likenessOf: (record: MemoryRecord) => (line: DraftedRecord) => number,
  edits: Map<string, DraftedRecord>,
): void {
  if (lines.length > MOST_EDITS) return;
  // A pending or rejected line was never live, so the wording before it is paired instead.
  const pairs = left.flatMap(({ record }) => {
    if (record.state === "pending" || record.state === "rejected") return [];
    const likeness = likenessOf(record);
    return lines
      .map((line) => ({ id: record.id, line, score: likeness(line) }))
      .filter(({ score }) => score > 0);
  });
  const taken = new Set<DraftedRecord>();
  for (const { id, line } of pairs.sort((a, b) => b.score - a.score)) {
    if (edits.has(id) || taken.has(line)) continue;
    edits.set(id, line);
    taken.add(line);
  }
}

const atLeast = (least: number, score: number) => (score >= least ? score : 0);

function inOneFile(record: MemoryRecord) {
  const old = new Set(indexTermsOf(record));
  return ({ draft }: DraftedRecord) =>
    atLeast(LEAST_OVERLAP, shareInCommon(old, [...new Set(draft.entry.terms)]));
}

const acrossFiles = (record: MemoryRecord) => (line: DraftedRecord) =>
  folderOfLine(line) === folderOf(record)
    ? atLeast(LEAST_OVERLAP_ELSEWHERE, factOverlapOf(record.fact, line.draft.record.fact))
    : 0;

/** Of the lines that stay, those whose memories may need another source. `losing` are memories that lose another line. */
function misplaced({ staying, past, isBeside }: Comparison, losing: ReadonlySet<string>): Pairing[] {
  return staying.filter(({ tie, record, line }) => {
    const placing = placingOf(line.draft.record);
    if (tie.version !== line.tie.version || placing === placingOf(record)) return false;
    if (losing.has(record.id)) return true;
    if (!past) return !isBeside;
    // Where the branch has not moved a line, a person's import of a later state may have.
    const before = past.before?.get(tie.ref)?.draft.record;
    if (!before || placingOf(before) === placing) return false;
    return record.subject === before.subject || line.draft.record.subject !== before.subject;
  });
}

export function* planChanges(
  db: Reader,
  scope: ScopeKey,
  mirrored: readonly MirroredFile[],
  sameSource: boolean,
): Work<Plan> {
  const all: Comparison[] = [];
  for (const file of mirrored) all.push(yield* compare(db, scope, file));
  keepThoseThatLeft(all);
  const backed = yield* stillBacked(db, all);
  const moves = findMoves(all, backed);
  const [moved, arrived] = [new Set(moves.map(({ tie }) => tie)), new Set(moves.map(({ line }) => line))];
  // To import a file under its new name is to import it again.
  const files = all.filter(({ isBeside, isGone, heir }) => !isBeside || (isGone && heir));

  const newRefs = new Set(files.flatMap(({ news }) => news.filter(isPresent).map(({ tie }) => tie.ref)));
  const isMissing = (entry: Entry) =>
    !backed.has(entry.record.id) &&
    !newRefs.has(entry.tie.ref) &&
    !(entry.record.state !== "live" && correctedBy(entry).length > 0);
  const newsOf = ({ news, heir, past }: Comparison) =>
    [...news, ...(heir?.news ?? [])].filter((line) => !arrived.has(line) && !past?.before?.has(line.tie.ref));
  const recognised = new Set(
    files.filter((file) => isRecognised(file, file.left.filter(isMissing), newsOf(file))),
  );
  // A file that is gone shows nothing, so its folder is judged: by the files that it still has.
  const known = files.filter(({ staying, left }) => staying.length + left.length > 0);
  const isSameFolder = isHalfLeft(known.filter((file) => recognised.has(file)).length, known.length);
  const trusted = files.filter((file) => sameSource || recognised.has(file) || (file.isGone && isSameFolder));

  const leftOf = ({ left }: Comparison) => left.filter(({ tie }) => !moved.has(tie));
  const lostOf = (file: Comparison) => leftOf(file).filter(({ record }) => !backed.has(record.id));
  const additions = new Set(trusted.flatMap(newsOf).filter(isPresent));
  const edits = new Map<string, DraftedRecord>();
  const unpaired = new Set(additions);
  for (const file of trusted) {
    const lines = newsOf(file).filter((line) => unpaired.has(line));
    pairEdits(lostOf(file), lines, inOneFile, edits);
    for (const { record } of lostOf(file)) unpaired.delete(edits.get(record.id) as DraftedRecord);
  }
  pairEdits(trusted.flatMap(lostOf), [...unpaired], acrossFiles, edits);

  const doubted = new Set(files);
  for (const file of trusted) doubted.delete(file);
  const departures = trusted.flatMap(leftOf).map((entry) => ({ ...entry, line: edits.get(entry.record.id) }));
  const losing = new Set([...departures, ...moves].map(({ record }) => record.id));
  return {
    replaced: all.flatMap(({ replaced }) => replaced),
    moves: [...moves, ...all.flatMap((file) => (doubted.has(file) ? [] : misplaced(file, losing)))],
    pending: files.flatMap(({ staying }) => staying.filter(({ record }) => record.state === "pending")),
    departures,
    doubted: new Map([...doubted].map((file) => [file.origin, leftOf(file)])),
    additions: [...additions],
  };
}
