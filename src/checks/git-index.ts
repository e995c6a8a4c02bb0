import { existsSync, readdirSync } from "node:fs";
import { dirname, join, posix, sep } from "node:path";
import { memoised } from "../util/collections.js";
import { attempt } from "../util/errors.js";
import { relativeTo } from "../util/files.js";
import { findRepository, git, isPartialClone, type Repository, readBlobs, sizesOf } from "../util/git.js";
import type { Unread } from "./files.js";
import type { Mark } from "./marks.js";
import { isAsMarked, mark } from "./marks.js";
import { MAX_FILE_BYTES, MISSING, TOO_LARGE, textOfBytes, unreadable } from "./reading.js";

const MAX_INDEXES = 16;
const BLOBS_AT_ONCE = 1000;
const BYTES_AT_ONCE = 16 * 1024 * 1024;

const LINK = "120000";
const SUBMODULE = "160000";
const NOT_CHECKED_OUT = unreadable("it is not checked out");

interface IndexEntry {
  mode: string;
  blob: string;
}

/**
 * What git tracks in one working tree. A sparse checkout, or `update-index --skip-worktree`, keeps some of it off the
 * disk. Those files are the project's all the same, and are read from here.
 */
class GitIndex {
  readonly #mark: Mark;
  readonly #tracked = new Set<string>();
  readonly #submodules = new Set<string>();
  /** In the order in which a search reads them. */
  readonly #skipped = new Map<string, IndexEntry>();
  readonly #skippedFolders = new Set<string>();
  /** Git did not answer, and may keep any file off the disk. */
  readonly isBlind: boolean;
  #lacking: Set<string> | undefined;
  #sizes = new Map<string, number>();
  #blobs = new Map<string, Buffer>();

  constructor(private readonly repository: Repository) {
    const { tree, ownFolder } = repository;
    this.#mark = mark(join(ownFolder, "index"));
    const rows = git(tree, "ls-files", "-z", "-t", "--stage");
    this.isBlind = rows === undefined && existsSync(join(ownFolder, "info/sparse-checkout"));
    for (const [, tag, mode = "", blob = "", path = ""] of (rows ?? "").matchAll(
      /(\S) (\d+) (\w+) \d\t([^\0]+)\0/g,
    )) {
      this.#tracked.add(path);
      if (mode === SUBMODULE) this.#submodules.add(path);
      if (tag !== "S") continue;
      this.#skipped.set(path, { mode, blob });
      for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder))
        this.#skippedFolders.add(folder);
    }
  }

  get isCurrent(): boolean {
    return !this.isBlind && isAsMarked(this.#mark);
  }

  tracks(path: string): boolean {
    return this.#tracked.has(path);
  }

  /** Of a path that is not on the disk. Undefined where the index cannot tell, as within a submodule or a link. */
  kindOf(path: string): "file" | "folder" | "absent" | undefined {
    if (this.isBlind) return undefined;
    if (this.#skippedFolders.has(path)) return "folder";
    const mode = this.#skipped.get(path)?.mode;
    if (mode) return mode === SUBMODULE ? "folder" : "file";
    for (let above = posix.dirname(path); above !== "."; above = posix.dirname(above)) {
      if (this.#skipped.has(above)) return undefined;
      const isAbsentSubmodule =
        this.#submodules.has(above) &&
        attempt(() => readdirSync(join(this.repository.tree, above)))?.length === 0;
      if (isAbsentSubmodule) return undefined;
    }
    return "absent";
  }

  /** Of a path that is not on the disk. */
  read(path: string): string | Unread {
    const kind = this.kindOf(path);
    if (kind === "absent") return MISSING;
    const entry = this.#skipped.get(path);
    if (kind !== "file" || !entry || entry.mode === LINK) return NOT_CHECKED_OUT;
    if (this.#lacks(entry.blob)) return unreadable("this partial clone does not have it");
    if (!this.#sizes.has(entry.blob)) this.#loadFrom(entry);
    if ((this.#sizes.get(entry.blob) ?? 0) > MAX_FILE_BYTES) return TOO_LARGE;
    const bytes = this.#blobs.get(entry.blob);
    return bytes ? textOfBytes(bytes) : unreadable("it is not checked out, and git cannot read it");
  }

  /** Asked first, since git ends a whole batch at a blob that it may not fetch. */
  #lacks(blob: string): boolean {
    const { tree } = this.repository;
    const question = ["rev-list", "--objects", "--missing=print", "--quiet", "--no-walk", "HEAD", "--"];
    this.#lacking ??= new Set(isPartialClone(tree) ? git(tree, ...question)?.match(/(?<=^\?)\w+/gm) : []);
    return this.#lacking.has(blob);
  }

  /** A search goes on to the next files, and a process for each would take minutes. */
  #loadFrom(first: IndexEntry): void {
    const { tree } = this.repository;
    const entries = [...this.#skipped.values()];
    const next = entries
      .slice(entries.indexOf(first))
      .filter(({ mode, blob }) => mode !== SUBMODULE && !this.#lacks(blob))
      .slice(0, BLOBS_AT_ONCE)
      .map(({ blob }) => blob);
    const wanted: string[] = [];
    let bytes = 0;
    this.#sizes = new Map([[first.blob, 0]]);
    for (const [blob, size] of sizesOf(tree, next)) {
      if (size <= MAX_FILE_BYTES) {
        bytes += size;
        if (bytes > BYTES_AT_ONCE) break;
        wanted.push(blob);
      }
      this.#sizes.set(blob, size);
    }
    this.#blobs = readBlobs(tree, wanted);
  }
}

const keptFor = memoised((_tree: string): { index?: GitIndex } => ({}), MAX_INDEXES);

interface Tracking {
  index: GitIndex;
  /** The path, as the index has it. */
  name: string;
}

/** A search asks about one file after another, and finding the repository of each would take longer than reading it. */
let latest: { index: GitIndex; prefix: string } | undefined;

/** The index that speaks for a real path, which need not exist. */
export function indexFor(path: string): Tracking | undefined {
  if (latest && path.startsWith(latest.prefix)) {
    const name = path.slice(latest.prefix.length).replaceAll(sep, "/");
    if (latest.index.tracks(name) && latest.index.isCurrent) return { index: latest.index, name };
  }
  const repository = attempt(() => findRepository(dirname(path)));
  if (!repository) return undefined;
  const kept = keptFor(repository.tree);
  if (!kept.index?.isCurrent) kept.index = new GitIndex(repository);
  latest = { index: kept.index, prefix: join(repository.tree, sep) };
  return { index: kept.index, name: relativeTo(repository.tree, path) };
}
