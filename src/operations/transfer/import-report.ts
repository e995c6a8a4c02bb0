import type { Notice } from "../../model/memory.js";
import type { NewRecord } from "../../model/record.js";
import { fromScopeKey, type Scope, type ScopeKey } from "../../model/scope.js";
import { maskSecrets } from "../../text/screen/secrets.js";
import { countIn } from "../../util/collections.js";

const MOST_TOLD = 100;
const MOST_SCOPES = 20;
const MOST_SHOWN = 20;
const LONGEST_SHOWN = 300;

export type ImportOutcome = "stored" | "pending" | "dead" | "duplicate";

/** An error or a remark about one record. */
export interface ImportProblem {
  /** Where the record is in its source, such as `memory.csv:12`. */
  place: string;
  code: string;
  message: string;
}

/** The records that were left out for one reason. */
export interface ImportSkip {
  message: string;
  count: number;
  /** The first 100. */
  places: string[];
}

/** A memory that an import superseded or forgot. `restore` brings it back. */
export interface Retirement {
  id: string;
  fact: string;
  reason: string | null;
  /** The new words of a line that was edited. */
  replacement?: string;
}

/** A memory whose line is now in another file, under another heading or for another folder. */
export interface Move {
  id: string;
  fact: string;
  /** Its source before, and now. */
  from: string;
  to: string;
}

/** A memory that stays though its line was deleted or edited, since it was pinned, confirmed, restored or corrected. */
export interface Spared {
  id: string;
  fact: string;
  reason: string;
}

export interface ImportProgress {
  /** How many records have been read so far. */
  read: number;
  /** Once all are stored: how many of the new memories the judge has compared with similar ones. */
  judged?: number;
}

export interface ImportResult {
  /** How many records were read: the sum of `stored`, `pending`, `dead`, `duplicate`, `skipped` and `failed`. */
  read: number;
  /** Stored as live, though a later record may have replaced it. */
  stored: number;
  /** Stored as pending, until a person approves it. */
  pending: number;
  /** Stored as history: expired, superseded or forgotten. */
  dead: number;
  /** Not stored, since the store had it already or the source has it twice. */
  duplicate: number;
  /** Left out on purpose, since it is not a memory. */
  skipped: number;
  /** Unreadable or refused. */
  failed: number;
  /** Of those stored, how many have no date. */
  undated: number;
  /** Memories that were retired: their record was edited, retired or removed in its source, or another replaced them. */
  removed: number;
  /** The first 100 memories that were retired. `restore` brings one back. */
  retired: Retirement[];
  /**
   * Memories that stay though their source no longer has them, since it looks like another source or is cut short.
   * See `sameSource`.
   */
  kept: number;
  /** The first 100 memories whose lines have moved. */
  moved: Move[];
  /** Memories of which only the line's number or its file's front matter has changed. */
  shifted: number;
  /**
   * The first 100 memories that stay though their line was deleted or edited, since they were pinned, confirmed,
   * restored or corrected.
   */
  spared: Spared[];
  /** The first 100 records that failed. `onError` is told of all. */
  errors: ImportProblem[];
  /** The first 100 records that are pending, or that the store or the project's files contradict already. */
  remarks: ImportProblem[];
  /** The first 100 reasons for skipping. */
  skips: ImportSkip[];
  /** Where the new memories went: the first 20 scopes. */
  scopes: { scope: Scope; count: number }[];
  /** The first 20 new memories. */
  preview: { place: string; fact: string; subject: string | null; outcome: ImportOutcome }[];
  notices: Notice[];
  /** If true, nothing was stored. */
  dryRun: boolean;
}

const shortened = (fact: string) => fact.slice(0, LONGEST_SHOWN).toWellFormed();

/** Counts an import, in memory that does not grow with it. */
export class Tally {
  readonly #counts = {
    read: 0,
    stored: 0,
    pending: 0,
    dead: 0,
    duplicate: 0,
    skipped: 0,
    failed: 0,
    undated: 0,
    removed: 0,
    kept: 0,
    shifted: 0,
  };
  readonly #lists: Pick<ImportResult, "errors" | "remarks" | "preview" | "retired" | "moved" | "spared"> = {
    errors: [],
    remarks: [],
    preview: [],
    retired: [],
    moved: [],
    spared: [],
  };
  readonly #skips = new Map<string, ImportSkip>();
  readonly #scopes = new Map<ScopeKey, number>();

  constructor(private readonly onError?: (error: ImportProblem) => void) {}

  get read(): number {
    return this.#counts.read;
  }

  #count(what: ImportOutcome | "skipped" | "failed"): void {
    this.#counts.read++;
    this.#counts[what]++;
  }

  remark(place: string, { code, message }: Notice): void {
    if (this.#lists.remarks.length < MOST_TOLD)
      this.#lists.remarks.push({ place: maskSecrets(place), code, message });
  }

  fail(place: string, { code, message }: Notice): void {
    this.#count("failed");
    const error = { place: maskSecrets(place), code, message: maskSecrets(message) };
    if (this.#lists.errors.length < MOST_TOLD) this.#lists.errors.push(error);
    this.onError?.(error);
  }

  skip(place: string, message: string): void {
    this.#count("skipped");
    if (!this.#skips.has(message) && this.#skips.size < MOST_TOLD)
      this.#skips.set(message, { message, count: 0, places: [] });
    const skip = this.#skips.get(message);
    if (skip && ++skip.count <= MOST_TOLD) skip.places.push(maskSecrets(place));
  }

  add(place: string, outcome: ImportOutcome, { fact, subject, scope, undated }: NewRecord): void {
    this.#count(outcome);
    if (outcome === "duplicate") return;
    if (outcome === "stored" && undated) this.#counts.undated++;
    if (this.#scopes.has(scope) || this.#scopes.size < MOST_SCOPES) countIn(this.#scopes, scope);
    if (this.#lists.preview.length < MOST_SHOWN)
      this.#lists.preview.push({ place: maskSecrets(place), fact: shortened(fact), subject, outcome });
  }

  retire({ id, fact, reason }: Retirement): void {
    if (++this.#counts.removed <= MOST_TOLD) this.#lists.retired.push({ id, fact: shortened(fact), reason });
  }

  noteReplacement(id: string, fact: string): void {
    const retirement = this.#lists.retired.find((one) => one.id === id);
    if (retirement) retirement.replacement = shortened(fact);
  }

  move(move: Move): void {
    if (this.#lists.moved.length < MOST_TOLD) this.#lists.moved.push({ ...move, fact: shortened(move.fact) });
  }

  shift(): void {
    this.#counts.shifted++;
  }

  spare(spared: Spared): void {
    if (this.#lists.spared.length < MOST_TOLD)
      this.#lists.spared.push({ ...spared, fact: shortened(spared.fact) });
  }

  keep(count: number): void {
    this.#counts.kept += count;
  }

  #notices(mayBeEmpty: boolean): Notice[] {
    const { read, skipped, removed, kept } = this.#counts;
    const isFollowed = removed + this.#lists.moved.length > 0;
    const messages = {
      "other-source":
        kept > 0 &&
        `This looks like another source of the same name, or one that was emptied or cut short. It no longer has ${kept} of the memories from the earlier import, and those were kept. If it is the same source, import it with --same-source to retire them.`,
      "nothing-imported":
        read === skipped && !isFollowed && (read > 0 || !mayBeEmpty) && "No memory was found in it.",
    };
    return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []));
  }

  result(others: Notice[], dryRun: boolean, { mayBeEmpty = false } = {}): ImportResult {
    const scopes = [...this.#scopes].map(([key, count]) => ({ scope: fromScopeKey(key), count }));
    const notices = [...this.#notices(mayBeEmpty), ...others];
    return { ...this.#counts, ...this.#lists, skips: [...this.#skips.values()], scopes, notices, dryRun };
  }
}
