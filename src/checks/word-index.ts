import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { BoundedCache, memoised, once } from "../util/collections.js";
import { attempt } from "../util/errors.js";
import { replaceFile, userFolders } from "../util/files.js";
import { DAY } from "../util/time.js";
import { type Files, perTree } from "./files.js";
import { isCodeFile } from "./source.js";

// Reading all of a large project takes longer than a write may. So each file of code has a Bloom filter of its words,
// which tells the few files worth reading. The filters hold no text. They are kept between runs, and may be deleted.

type Filter = Uint8Array;

const FIRST_HASH = 0x811c9dc5 | 0;
const withLetter = (hash: number, code: number) => Math.imul(hash ^ (code | 0x20), 0x01000193);
const bitOf = (hash: number, probe: number, filter: Filter) =>
  ((Math.imul(hash, 0x9e3779b1) >>> 12) + probe * ((hash >>> 9) | 1)) & (filter.length * 8 - 1);
const PROBES = 3;
const CHARACTERS_A_BYTE = 20;

function add(filter: Filter, hash: number): void {
  for (let probe = 0; probe < PROBES; probe++) {
    const bit = bitOf(hash, probe, filter);
    filter[bit >>> 3] = (filter[bit >>> 3] ?? 0) | (1 << (bit & 7));
  }
}

function mayHold(filter: Filter, hash: number): boolean {
  for (let probe = 0; probe < PROBES; probe++) {
    const bit = bitOf(hash, probe, filter);
    if (((filter[bit >>> 3] ?? 0) & (1 << (bit & 7))) === 0) return false;
  }
  return true;
}

const isLower = (code: number) => code >= 97 && code <= 122;
const isUpper = (code: number) => code >= 65 && code <= 90;
const UNDERSCORE = 95;

/** Holds each name whole, and each of its parts, in any case. By hand, since a pattern takes five times as long. */
function filterOf(text: string): Filter {
  const filter = new Uint8Array(
    2 ** Math.max(7, Math.min(16, Math.ceil(Math.log2(text.length / CHARACTERS_A_BYTE + 1)))),
  );
  let whole = FIRST_HASH;
  let part = FIRST_HASH;
  let previous = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    const isLetter = isLower(code) || isUpper(code) || (code >= 48 && code <= 57);
    const opensPart = isUpper(code) && (!isUpper(previous) || isLower(text.charCodeAt(at + 1)));
    if ((!isLetter || opensPart) && part !== FIRST_HASH) {
      add(filter, part);
      part = FIRST_HASH;
    }
    if (isLetter) part = withLetter(part, code);
    if (isLetter || code === UNDERSCORE) whole = withLetter(whole, code);
    else if (whole !== FIRST_HASH) {
      add(filter, whole);
      whole = FIRST_HASH;
    }
    previous = code;
  }
  return filter;
}

function hashOf(word: string): number {
  let hash = FIRST_HASH;
  for (let at = 0; at < word.length; at++) hash = withLetter(hash, word.charCodeAt(at));
  return hash;
}

/** Of a file that cannot be read, and so may hold anything. */
const ANYTHING: Filter = Uint8Array.of(255);
const FILES_AT_ONCE = 500;
/** Less text than this is indexed anew about as fast as its filters are loaded. */
const WORTH_SAVING = 1024 * 1024;
const KEPT_FOR = 30 * DAY;

/** By the stamp of each file. */
const filters = new BoundedCache<Filter>(48 * 1024 * 1024);

function savedAt(root: string): string {
  return join(userFolders().cache, "words-1", createHash("sha256").update(root).digest("hex").slice(0, 32));
}

const loadOnce = memoised((root: string) =>
  attempt(() => {
    const saved: [string, Filter][] = deserialize(readFileSync(savedAt(root)));
    for (const [stamp, filter] of saved) filters.set(stamp, filter, filter.length);
  }),
);

function save(root: string, entries: [string, Filter][]): void {
  const folder = dirname(savedAt(root));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  replaceFile(savedAt(root), serialize(entries));
  // Worktrees come and go.
  for (const other of readdirSync(folder).map((name) => join(folder, name)))
    if (Date.now() - statSync(other).mtimeMs > KEPT_FOR) rmSync(other);
}

function filtersOf(files: Files, paths: readonly string[]): Filter[] {
  if (files.root !== undefined) loadOnce(files.root);
  const stamps = paths.map((path) => files.stampOf?.(path));
  const found = stamps.map((stamp) => (stamp === undefined ? undefined : filters.get(stamp)));
  const lacking = paths.flatMap((path, at) => (found[at] ? [] : [{ path, at }]));
  let indexed = 0;
  for (const [nth, { path, at }] of lacking.entries()) {
    if (nth % FILES_AT_ONCE === 0)
      files.prefetch?.(lacking.slice(nth, nth + FILES_AT_ONCE).map((next) => next.path));
    const [text, stamp] = [files.read(path), stamps[at]];
    if (typeof text !== "string") continue;
    const filter = filterOf(text);
    found[at] = filter;
    if (stamp === undefined) continue;
    filters.set(stamp, filter, filter.length);
    indexed += text.length;
  }
  const { root } = files;
  if (root !== undefined && indexed > WORTH_SAVING) {
    const entries = found.flatMap((filter, at): [string, Filter][] =>
      filter && stamps[at] ? [[stamps[at], filter]] : [],
    );
    attempt(() => save(root, entries));
  }
  return found.map((filter) => filter ?? ANYTHING);
}

/** Which files of code may have which words. It may name a file too many, and never misses one. */
export class WordIndex {
  constructor(
    readonly paths: readonly string[],
    private readonly filters: readonly Filter[],
  ) {}

  /** Those that may have every run of letters and digits in a text. */
  withAll(text: string): string[] {
    const hashes = (text.match(/\w+/g) ?? []).map(hashOf);
    return this.#where((filter) => hashes.every((hash) => mayHold(filter, hash)));
  }

  /** Those that may have one of these words, alone or as a part of a name. */
  withAny(words: readonly string[]): string[] {
    const hashes = words.map(hashOf);
    return this.#where((filter) => filter !== ANYTHING && hashes.some((hash) => mayHold(filter, hash)));
  }

  /** Roughly, in characters. */
  readonly lengthOf = (path: string): number => (this.#filterAt().get(path)?.length ?? 0) * CHARACTERS_A_BYTE;

  readonly #filterAt = once(() => new Map(this.paths.map((path, at) => [path, this.filters[at]])));

  #where(test: (filter: Filter) => boolean): string[] {
    return this.paths.filter((_, at) => test(this.filters[at] ?? ANYTHING));
  }
}

export const wordIndexOf = perTree((files, listed) => {
  const paths = listed.filter(isCodeFile);
  return new WordIndex(paths, filtersOf(files, paths));
});
