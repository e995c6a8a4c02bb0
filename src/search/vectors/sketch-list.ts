import { highest, type Scored } from "../top.js";
import { measureDistances } from "./distances.js";
import { closest, estimate } from "./scan.js";
import { sketched } from "./sketch.js";

/** A fine look goes to a few times more sketches than are asked for, and to more as the root of the size grows. */
const WIDENING = 3;
const ADDED_PER_ROOT = 14;
const MOST_ADDED = 10_000;

function grown(list: Int32Array, larger: Int32Array<ArrayBuffer>): Int32Array<ArrayBuffer> {
  larger.set(list);
  return larger;
}

/** The sketches of one scope and model, side by side in memory. A million of them take 100 MB. */
export class SketchList {
  size = 0;
  #seqs = new Int32Array();
  #coarse = new Int32Array();
  #fine = new Int32Array();
  #distances = new Uint16Array();

  constructor(private readonly words: number) {}

  reserve(size: number): void {
    if (size <= this.#seqs.length) return;
    const room = Math.ceil(size * 1.25);
    this.#seqs = grown(this.#seqs, new Int32Array(room));
    this.#coarse = grown(this.#coarse, new Int32Array(room * this.words));
    this.#fine = grown(this.#fine, new Int32Array(room * this.words));
    this.#distances = new Uint16Array(room);
  }

  /** Each entry is a memory's `seq`, then its sketch. */
  append(entries: Int32Array): void {
    const { words } = this;
    const stride = 1 + words * 2;
    this.reserve(this.size + entries.length / stride);
    for (let at = 0; at < entries.length; at += stride, this.size++) {
      this.#seqs[this.size] = entries[at] as number;
      for (let word = 0; word < words; word++) {
        this.#coarse[this.size * words + word] = entries[at + 1 + word] as number;
        this.#fine[this.size * words + word] = entries[at + 1 + words + word] as number;
      }
    }
  }

  #gather(rows: readonly number[], first: number): Int32Array {
    const { words } = this;
    const [coarse, fine] = [this.#coarse, this.#fine];
    const sketches = new Int32Array(rows.length * words * 2);
    for (let at = 0; at < rows.length; at++) {
      const from = (first + (rows[at] as number)) * words;
      for (let word = 0, to = at * words * 2; word < words; word++, to++) {
        sketches[to] = coarse[from + word] as number;
        sketches[to + words] = fine[from + word] as number;
      }
    }
    return sketches;
  }

  /** The likely nearest of the `latest` sketches, each with an estimate of its cosine. */
  nearest(query: Float32Array, count: number, latest?: number): Scored[] {
    const { words } = this;
    const first = Math.max(0, this.size - (latest ?? this.size));
    const distances = this.#distances.subarray(0, this.size - first);
    const { spread, sketch } = sketched(query);
    measureDistances(sketch, this.#coarse, words, first, distances);
    // A write wants only what stands out, which the coarse bits find well enough.
    const added =
      latest === undefined ? Math.min(MOST_ADDED, Math.ceil(Math.sqrt(this.size) * ADDED_PER_ROOT)) : 0;
    const lookedAt = count * WIDENING + added;
    const rows = closest(distances, words * 32, lookedAt).reverse();
    const estimates = estimate(spread, this.#gather(rows, first));
    return highest(estimates, count).map((at) => ({
      seq: this.#seqs[first + (rows[at] as number)] as number,
      score: estimates[at] as number,
    }));
  }
}
