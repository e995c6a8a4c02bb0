import type { Erasure, ImportTie, ProjectRecord, TokenRecord, UpkeepNotes } from "../model/bookkeeping.js";
import { StilltrueError } from "../model/errors.js";
import type { Kind, Status, Tier } from "../model/memory.js";
import type { Viewer } from "../model/privacy.js";
import type { EventRecord, Extent, FullRecord, Link, MemoryRecord, NewRecord } from "../model/record.js";
import type { HandleScope, ScopeKey } from "../model/scope.js";
import type { IndexSize, Postings, Scored } from "../search/keywords.js";
import type { Vector } from "../search/vectors.js";
import type { FrameKeys } from "../text/compare/frame-keys.js";
import type { KeyedShape } from "../text/redaction.js";
import type { PostgresAddress } from "./location.js";
import type { Work } from "./work.js";

/** Who reads, and when. */
export interface View extends Viewer {
  now: number;
  /** Read the store as it stood at `now`. */
  past?: boolean;
}

export interface Filter {
  /** In a list, `live` leaves out what is covered by an override, or shadowed by a narrower scope. */
  status: readonly Status[] | "all";
  seqs?: readonly number[];
  /** With `live`, also what is covered or shadowed. */
  alsoOverridden?: boolean | undefined;
  /** Exactly this one or these, of those that the view sees. */
  scope?: ScopeKey | readonly ScopeKey[];
  key?: string | undefined;
  keyPrefix?: string | undefined;
  subject?: string | undefined;
  kind?: Kind | undefined;
  tier?: Tier | undefined;
  pinned?: boolean | undefined;
  recheckOn?: string;
  /** With `unsought`, those whose citations have not been looked for. With `unjudged`, those that wait for a judge. */
  has?: "checks" | "citations" | "key" | "unsought" | "unjudged";
  undated?: boolean;
  /** Only what has no expiry. */
  endless?: boolean;
  /** Only what is private to an author, or has a request. */
  hasAuthor?: true;
  /** Also what is private to others. For a caller that shows none of it. */
  alsoPrivate?: true;
  /** Only what has an event from this time on. */
  changedSince?: number;
  /** Only what took the place of another from this time on. */
  replacingSince?: number;
  /** Of what is not live, only durable facts that once were: nothing unapproved, no working note, guess or data. */
  onceBelieved?: true;
  createdAfter?: number | undefined;
  createdBy?: number | undefined;
  confirmedAfter?: number | undefined;
  confirmedBy?: number | undefined;
  expiresAfter?: number;
  expiresBy?: number | undefined;
  idPrefix?: string;
  /** Only what was learned from a turn with one of these marks. */
  turns?: readonly string[];
  /** Only what has a flag or a link, or is live and has checks or is within these bounds. */
  mayNeedReview?: { confirmedBy: number; confidenceUpTo: number };
}

interface Page {
  limit: number;
  before?: number | undefined;
}

export interface Sorting {
  /** Ties go by `seq`, in the same direction. No date counts as the earliest, and no end as the latest. */
  by: "seq" | "confirmedAt" | "expiresAt" | "kind";
  descending: boolean;
}

/** Where a memory stands in a sorting. It stays a valid place when that memory changes or goes. */
export interface Position {
  value: number | string;
  seq: number;
}

/** What a memory is found by. */
export interface IndexEntry {
  terms: readonly string[];
  /** Equal for repeats. */
  textHash: number;
  frames: FrameKeys;
  vector?: Vector | undefined;
}

export interface TermSearch {
  /** For each term, its postings in each scope. */
  postings: Postings[][];
  size: IndexSize;
}

/** As much of a memory as a comparison needs. */
export type MemoryOutline = Pick<
  MemoryRecord,
  "seq" | "id" | "fact" | "key" | "subject" | "scope" | "confirmedAt"
> & {
  /** Its frame begins or ends like the one that was asked about. */
  isAlike: boolean;
};

export type Embeddable = Pick<MemoryRecord, "seq" | "scope" | "fact">;

export interface Reader {
  /** In any scope and status. The caller decides whether it may be seen. */
  get(id: string): Work<MemoryRecord | undefined>;
  has(id: string): Work<boolean>;
  /** Newest first. */
  select(view: View, filter: Filter, page: Page): Work<MemoryRecord[]>;
  count(view: View, filter: Filter): Work<number>;
  countByStatus(view: View, scope?: Filter["scope"]): Work<Partial<Record<Status, number>>>;
  /** Largest total first, then by key. `live` is the status, served or not. */
  countByScope(view: View, limit: number): Work<{ scope: ScopeKey; live: number; total: number }[]>;
  /** By whole days from that time to the view's: 0 for a later time, null for none. In no order. */
  countByAge(
    view: View,
    filter: Filter,
    since: "confirmedAt" | "createdAt",
  ): Work<{ days: number | null; count: number }[]>;
  sorted(view: View, filter: Filter, sorting: Sorting, limit: number, after?: Position): Work<MemoryRecord[]>;
  /** Of those used since then, the ones used on most days. Today does not count, so that the order holds all day. */
  mostUsed(view: View, filter: Filter, since: number, limit: number): Work<MemoryRecord[]>;
  /** The `seq` of all that were said or said again in a span, whenever they were confirmed. Latest first. */
  saidWithin(view: View, filter: Filter, span: { start: number; end: number }): Work<number[]>;
  /** Undefined if it came with no date. */
  firstSaid(seq: number): Work<number | undefined>;
  /** All whose stored state is live, expired or not. Shallowest first. */
  onKey(scope: ScopeKey, key: string): Work<MemoryRecord[]>;
  /** In any status, newest first. */
  withText(textHash: number, limit: number): Work<MemoryRecord[]>;
  /** Of one scope, the live memories among `seqs`, and the few whose frames are most alike. None is verbatim. */
  neighbours(scope: ScopeKey, frames: FrameKeys, seqs: readonly number[], now: number): Work<MemoryOutline[]>;
  /** All that are joined to it by replacement or by its key, itself included. Oldest first. */
  versions(record: MemoryRecord): Work<MemoryRecord[]>;
  /** Whether a memory that one of these had replaced was brought back since. */
  wereUndone(ids: readonly string[]): Work<boolean>;
  /** Oldest first. */
  events(records: readonly MemoryRecord[]): Work<EventRecord[]>;
  links(id: string): Work<Link[]>;
  /** Also true once the link is settled. */
  wereLinked(id: string, otherId: string): Work<boolean>;
  /** Differs from an earlier answer if a memory of the scope has come, gone or changed its state since. */
  editionOf(scope: ScopeKey): Work<string>;
  postings(scope: HandleScope, terms: readonly string[]): Work<TermSearch>;
  /** The distinct terms in view that start with any of these letters. Some may have lost their last holder. */
  termsBeginning(scope: HandleScope, beginnings: readonly string[]): Work<string[]>;
  /** Of one scope, and only the latest few hundred for each term. */
  latestPostings(scope: ScopeKey, terms: readonly string[]): Work<TermSearch>;
  /** Inserted or reworded by hand, in any status: `postings` lacks them, or knows only their old words. */
  unindexed(scope: HandleScope): Work<MemoryRecord[]>;
  /** In any status, the likely nearest first. Each score is only an estimate of the cosine. */
  nearest(scope: HandleScope, vector: Vector, count: number): Work<Scored[]>;
  /** The same within one scope, and if `latest` is given, among that many of its latest vectors. */
  nearestWithin(scope: ScopeKey, vector: Vector, count: number, latest?: number): Work<Scored[]>;
  /** Of those of these memories that have one from this model. */
  packedVectors(model: string, seqs: readonly number[]): Work<Map<number, Buffer>>;
  /** Of the model that embedded it last. */
  vectorOf(seq: number): Work<Vector | undefined>;
  /** In any status, oldest first from after a `seq`. */
  unembedded(scope: HandleScope, model: string, limit: number, after?: number): Work<Embeddable[]>;
  /** The same, of those whose vector from this model is blank. */
  blanklyEmbedded(scope: HandleScope, model: string, limit: number, after: number): Work<Embeddable[]>;
  importTie(scope: ScopeKey, origin: string, ref: string): Work<ImportTie | undefined>;
  importTiesOf(memoryId: string): Work<ImportTie[]>;
  /** Any two in this state, since a source may repeat one memory thousands of times. */
  importTiesSample(memoryId: string, state: ImportTie["state"], origin?: string): Work<ImportTie[]>;
  importTiesFrom(scope: ScopeKey, origin: string): Work<ImportTie[]>;
  /** These two look in every scope, at records that had not ended when they were last imported. */
  importRefsPresent(origin: string): Work<string[]>;
  importTiesPresent(origin: string, refs: readonly string[]): Work<ImportTie[]>;
  importOrigins(scope: ScopeKey): Work<string[]>;
  /** Ties whose successor has been imported, each with that memory's id. */
  importSuccessions(limit: number): Work<(ImportTie & { successorId: string })[]>;
  extent(): Work<Extent>;
  /** In any status, oldest first from after a `seq`, and each as it stood when the store had come as far as `until`. */
  fullRecords(
    scope: HandleScope,
    until: Extent,
    after: number,
    limit: number,
  ): Work<(FullRecord & { record: MemoryRecord })[]>;
  projects(): Work<ProjectRecord[]>;
  /** Every scope that has a memory. */
  scopes(): Work<ScopeKey[]>;
  /** Oldest first. */
  erasures(): Work<Erasure[]>;
  erasureKeys(): Work<string[]>;
  redactedSpans(): Work<KeyedShape[]>;
  /** The kinds of the erasures that have one of these fingerprints. */
  erasedAs(fingerprints: readonly string[]): Work<Erasure["kind"][]>;
  /** The ids of the erasures whose bytes may still lie in the database's files. */
  unscrubbedErasures(): Work<string[]>;
  /** Oldest first. */
  tokens(): Work<TokenRecord[]>;
  tokenWithHash(hash: string): Work<TokenRecord | undefined>;
  note<Name extends keyof UpkeepNotes>(name: Name): Work<UpkeepNotes[Name] | undefined>;
}

export type NewEvent = Omit<EventRecord, "memoryId">;

/** Reads see the transaction's own writes, except in `postings`. */
export interface Writer extends Reader {
  insert(record: NewRecord, entry: IndexEntry, event: NewEvent): Work<MemoryRecord>;
  /** Adds no event of its own. A link or a tie that the store has already stays as it is. */
  insertFull(full: FullRecord, entry: IndexEntry): Work<MemoryRecord>;
  /** Keeps `before` with the event, which is what lets a past view be read. */
  update(before: MemoryRecord, after: MemoryRecord, event: NewEvent): Work<void>;
  /** Saves its checks and citations with no event, for results that change nothing else about the memory. */
  saveGrounds(record: MemoryRecord): Work<void>;
  /** With no event either. */
  setUnjudged(id: string, waits: boolean): Work<void>;
  /** What it had replaced stays retired, and points to its successor, if any. */
  delete(record: MemoryRecord): Work<void>;
  /** Gives a memory other text and a new place in the indexes, keeping nothing of the old. */
  rewrite(record: MemoryRecord, entry: IndexEntry, event?: NewEvent): Work<void>;
  /** Gives it new terms and frames. Does nothing where its present words were never indexed, as after a hand edit. */
  reindex(record: MemoryRecord, entry: IndexEntry): Work<void>;
  rewriteReason(record: MemoryRecord, before: string, after: string): Work<void>;
  /** Does nothing if the store has it. */
  addErasure(erasure: Erasure): Work<void>;
  /** Takes out of the indexes what no memory holds any more. */
  sweepIndexes(): Work<void>;
  link(link: Link): Work<void>;
  /** Settles it. */
  unlink(link: Link): Work<void>;
  /** Does nothing if the memory has gone or was reworded meanwhile. */
  saveVector(memory: Embeddable, vector: Vector): Work<void>;
  dropBlankVector(seq: number, model: string): Work<unknown>;
  /** Deletes up to `limit` vectors of other models, and gives how many. */
  dropOtherVectors(scope: HandleScope, model: string, limit: number): Work<number>;
  saveImportTie(tie: ImportTie): Work<void>;
  deleteImportTie(tie: ImportTie): Work<void>;
  /** Names the successor of a memory that was superseded without one. It is no event. */
  pointTo(record: MemoryRecord, successorId: string): Work<void>;
  saveProject(project: ProjectRecord): Work<void>;
  deleteProject(id: string): Work<void>;
  addToken(token: TokenRecord): Work<void>;
  deleteToken(id: string): Work<void>;
  saveNote<Name extends keyof UpkeepNotes>(name: Name, value: UpkeepNotes[Name]): Work<void>;
}

/** A store's rows by the hundred, in one transaction that stays open between calls. */
export interface BulkRows {
  has(table: Table): boolean;
  count(table: Table): Promise<number>;
  /** How many memories keyword search knows. */
  countIndexed(): Promise<number>;
  pages(table: Table): AsyncGenerator<Row[]>;
  read<Result>(work: (db: Writer) => Work<Result>): Promise<Result>;
  /** Takes out what use leaves in a store with no memories: folders that were seen, and stale index entries. */
  clear(): Promise<void>;
  add(table: Table, rows: Row[]): Promise<void>;
  index(entries: TermEntry[]): Promise<void>;
  settle(): Promise<void>;
}

export interface WriteOptions {
  /** False fails at once where it would have to wait. */
  wait?: boolean;
  /** Writes of one process in the same line keep their order. Others may run side by side. */
  line?: string;
}

/** One database. `work` may be run again after a lost race, so it must have no effects of its own. */
export interface Storage {
  /** The absolute path of its file, `:memory:`, or its URL without the password. */
  readonly location: string;
  /** For PostgreSQL's own tools. It holds the password. */
  readonly address?: PostgresAddress;
  /** Why it can hold no vectors, if so. */
  readonly whyNoVectors?: string | undefined;
  /** Where erased text may remain after `scrub`, if anywhere. */
  readonly beyondScrub?: string;
  /** Reads one snapshot, and never waits for a writer. */
  read<Result>(work: (db: Reader) => Work<Result>): Promise<Result>;
  /** Commits all or nothing, as if no other writer ran meanwhile. */
  write<Result>(work: (db: Writer) => Work<Result>, options?: WriteOptions): Promise<Result>;
  /** One transaction for as long as `use` takes, so nothing else may use this object. Other writers wait for a `write`. */
  hold<Result>(mode: "read" | "write", use: (rows: BulkRows) => Promise<Result>): Promise<Result>;
  /** Moves `lastUsedAt` forward for each `seq`. Fails at once if it would have to wait. */
  markUsed(uses: ReadonlyMap<number, number>): Promise<void>;
  /** Takes the bytes of all that was deleted out of its files. Fails with `locked` while a reader needs them. */
  scrub(): Promise<void>;
  /** Whether to go through all of it would block the calling thread for long. */
  isSlowToScan?(): boolean;
  close(): Promise<void>;
}

export function refuseNewerFormat(store: string, format: number, known: number): void {
  if (format <= known) return;
  throw new StilltrueError(
    "newer-store",
    `${store} has format ${format}, and this stilltrue reads up to format ${known}. Upgrade stilltrue.`,
  );
}

export type TermEntry = Pick<MemoryRecord, "seq" | "scope"> & { terms: readonly string[] };

/**
 * What both databases keep alike, each with the columns that order its rows. A table follows those that it
 * refers to. The search index is computed from `memory`, and `upkeep` is about one store's own backups.
 */
export const ORDER = {
  memory: ["seq"],
  event: ["seq"],
  link: ["queued_id", "other_id"],
  imported: ["scope", "origin", "ref"],
  erasure: ["seq"],
  fingerprint: ["erasure", "digest"],
  token: ["rowid"],
  project: ["rowid"],
  vector: ["memory_seq", "rowid"],
};

export type Table = keyof typeof ORDER;
export const TABLES = Object.keys(ORDER) as Table[];

export type Row = Record<string, unknown>;
