import type { Kind, Status, Tier } from "../model/memory.js";
import type { ProjectRecord } from "../model/project.js";
import type { EventRecord, Link, MemoryRecord, NewRecord } from "../model/record.js";
import type { HandleScope, ScopeKey } from "../model/scope.js";
import type { Work } from "./work.js";

/** Who reads, and when. */
export interface View {
  scope: HandleScope;
  now: number;
  /** Read the store as it stood at `now`. */
  past?: boolean;
}

export interface Filter {
  /** In a list, `live` means served: not covered by an override, nor shadowed by a narrower scope. */
  status: readonly Status[] | "all";
  seqs?: readonly number[];
  key?: string | undefined;
  subject?: string | undefined;
  kind?: Kind | undefined;
  tier?: Tier | undefined;
  pinned?: boolean | undefined;
  recheckOn?: string;
  hasChecks?: true;
  idPrefix?: string;
  /** Only what has a flag or a link, or is live and has checks or is within these bounds. */
  mayNeedReview?: { confirmedBy: number; confidenceUpTo: number };
}

export interface Page {
  limit: number;
  before?: number | undefined;
}

/** What a memory is found by. */
export interface IndexEntry {
  terms: readonly string[];
  /** Equal for repeats. */
  textHash: number;
  /** Equal for statements about the same thing, whether they affirm or deny it. */
  frameHash: number;
}

/** The memories that hold one term, as parallel lists. */
export interface Postings {
  seqs: number[];
  /** How many terms each has. */
  lengths: number[];
}

export interface Reader {
  /** In any scope and status. The caller decides whether it may be seen. */
  get(id: string): Work<MemoryRecord | undefined>;
  /** Newest first. */
  select(view: View, filter: Filter, page: Page): Work<MemoryRecord[]>;
  count(view: View, filter: Filter): Work<number>;
  countByStatus(view: View): Work<Partial<Record<Status, number>>>;
  /** Served, unpinned memories by subject, else key, else kind. Largest first. */
  topics(view: View, limit: number): Work<{ name: string; count: number }[]>;
  /** All whose stored state is live, expired or not. Shallowest first. */
  onKey(scope: ScopeKey, key: string): Work<MemoryRecord[]>;
  /** In any status, newest first. */
  withText(textHash: number, limit: number): Work<MemoryRecord[]>;
  /** Live ones, newest first. */
  withFrame(frameHash: number, now: number, limit: number): Work<MemoryRecord[]>;
  /** All that are joined to it by replacement or by its key, itself included. Oldest first. */
  versions(record: MemoryRecord): Work<MemoryRecord[]>;
  /** Oldest first. */
  events(records: readonly MemoryRecord[]): Work<EventRecord[]>;
  links(id: string): Work<Link[]>;
  postings(scope: HandleScope, term: string): Work<Postings>;
  /** Inserted or reworded by hand, in any status: `postings` lacks them, or knows only their old words. */
  unindexed(scope: HandleScope): Work<MemoryRecord[]>;
  /** How many memories are indexed, and the sum of their lengths. */
  indexSize(scope: HandleScope): Work<{ memories: number; terms: number }>;
  projects(): Work<ProjectRecord[]>;
}

export type Occasion = Omit<EventRecord, "memoryId">;

/** Reads see the transaction's own writes, except in `postings` and `indexSize`. */
export interface Writer extends Reader {
  insert(record: NewRecord, entry: IndexEntry, occasion: Occasion): Work<MemoryRecord>;
  /** Keeps `before` with the event, which is what lets a past view be read. */
  update(before: MemoryRecord, after: MemoryRecord, occasion: Occasion): Work<void>;
  /** With no event: for verdicts that change nothing about the memory. */
  saveChecks(record: MemoryRecord): Work<void>;
  /** What it had replaced stays retired, and points to its successor, if any. */
  delete(record: MemoryRecord): Work<void>;
  link(link: Link): Work<void>;
  unlink(link: Link): Work<void>;
  saveProject(project: ProjectRecord): Work<void>;
}

/** One database. `work` may be run again after a lost race, so it must have no effects of its own. */
export interface Storage {
  /** Reads one snapshot, and never waits for a writer. */
  read<Result>(work: (db: Reader) => Work<Result>): Promise<Result>;
  /** Commits all or nothing, as if no other writer ran meanwhile. */
  write<Result>(work: (db: Writer) => Work<Result>, options?: { wait: boolean }): Promise<Result>;
  /** Moves `lastUsedAt` forward for each `seq`. Fails at once if it would have to wait. */
  markUsed(uses: ReadonlyMap<number, number>): Promise<void>;
  close(): Promise<void>;
}
