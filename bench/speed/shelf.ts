import { createHash } from "node:crypto";
import {
  closeSync,
  cpSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Corpus } from "./corpus.js";
import { vectorOf } from "./embedder.js";
import type { Run } from "./run.js";

/** Otherwise the system would still be writing the copy out during the timed commits. */
function flushFiles(folder: string): void {
  for (const name of readdirSync(folder)) {
    const file = openSync(join(folder, name), "r+");
    fsyncSync(file);
    closeSync(file);
  }
}

/** Changes with the data, the corpus and the embedder, so that a store filled otherwise is not reused. */
function fingerprintOf({ locomo, keywordsOnly }: Run): string {
  const sample = new Corpus(locomo).take(100).join(" ");
  const hash = createHash("sha256").update(readFileSync(locomo)).update(sample);
  return (keywordsOnly ? hash : hash.update(vectorOf(sample))).digest("hex").slice(0, 8);
}

/** Holds filled stores, a folder for each: for one run, or for many if the run names a place to keep them. */
export class Shelf {
  readonly #root: string;
  readonly #scratch: string;
  readonly #fingerprint: string;

  constructor(run: Run) {
    this.#fingerprint = fingerprintOf(run);
    if (run.keep) mkdirSync(run.keep, { recursive: true });
    this.#scratch = mkdtempSync(join(run.keep ?? tmpdir(), "stilltrue-speed-"));
    this.#root = run.keep ?? this.#scratch;
    process.on("exit", () => rmSync(this.#scratch, { recursive: true, force: true }));
    process.on("SIGINT", () => process.exit(130));
  }

  /** A folder gets its name only once it is full, so an interrupted filling is never reused. */
  async filled(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
    const folder = join(this.#root, `${name}-${this.#fingerprint}`);
    if (existsSync(folder)) return folder;
    console.error(`Filling ${name}`);
    const unfinished = this.emptyFolder();
    await fill(unfinished);
    renameSync(unfinished, folder);
    return folder;
  }

  emptyFolder(): string {
    return mkdtempSync(join(this.#scratch, "store-"));
  }

  /** Even a recall writes, so measures work on a copy and every run starts from the same store. */
  async withCopy<Result>(folder: string, use: (copy: string) => Promise<Result>): Promise<Result> {
    const copy = this.emptyFolder();
    cpSync(folder, copy, { recursive: true });
    flushFiles(copy);
    const result = await use(copy);
    rmSync(copy, { recursive: true });
    return result;
  }
}
