import { measureDistances } from "./distances.js";
import { COARSE_WEIGHT, FINE_WEIGHT } from "./sketch.js";

/** A sample in which this many are near enough finds the bar well. */
const TELLING_SAMPLE = 200;

/** The places of about the `count` smallest distances, latest first. */
export function closest(distances: Uint16Array, largest: number, count: number): number[] {
  const stride = Math.max(1, Math.floor(count / TELLING_SAMPLE));
  const tally = new Uint32Array(largest + 1);
  for (let row = 0; row < distances.length; row += stride) {
    const distance = distances[row] as number;
    tally[distance] = (tally[distance] as number) + stride;
  }
  let bar = 0;
  let atBar = count;
  for (; bar < largest && atBar > (tally[bar] as number); bar++) atBar -= tally[bar] as number;
  const rows: number[] = [];
  for (let row = distances.length - 1; row >= 0; row--) {
    const distance = distances[row] as number;
    if (distance <= bar && (distance < bar || atBar-- > 0)) rows.push(row);
  }
  return rows;
}

const QUERY_BITS = 4;
const LEVELS = 2 ** QUERY_BITS;
/** The best even spacing of sixteen levels for a normal variable, in deviations. */
const STEP = 0.335;
/** The share of a normal variable's variance that a sketch keeps. */
const KEPT = 0.88;

/** A query as four planes of bits, so that a product with a sketch is a few counts of differing bits. */
function planesOf(spread: Float32Array): Int32Array {
  const words = spread.length / 32;
  const planes = new Int32Array(words * QUERY_BITS);
  const scale = Math.sqrt(spread.length) / STEP;
  for (let word = 0; word < words; word++) {
    let [first, second, third, fourth] = [0, 0, 0, 0];
    for (let bit = 0; bit < 32; bit++) {
      const level = Math.min(
        LEVELS - 1,
        Math.max(0, ((spread[word * 32 + bit] as number) * scale + LEVELS / 2) | 0),
      );
      first |= (level & 1) << bit;
      second |= ((level >> 1) & 1) << bit;
      third |= ((level >> 2) & 1) << bit;
      fourth |= (level >> 3) << bit;
    }
    planes[word] = first;
    planes[words + word] = second;
    planes[words * 2 + word] = third;
    planes[words * 3 + word] = fourth;
  }
  return planes;
}

/** The cosine of a query with each of some whole sketches, to within about 0.02 at 384 dimensions. */
export function estimate(spread: Float32Array, sketches: Int32Array): Float32Array {
  const size = spread.length;
  const words = size / 32;
  const planes = planesOf(spread);
  const distances = new Uint16Array(sketches.length / words);
  const estimates = new Float32Array(distances.length / 2);
  for (let plane = 0; plane < QUERY_BITS; plane++) {
    measureDistances(planes.subarray(plane * words), sketches, words, 0, distances);
    const weight = (2 ** plane * STEP) / (2 * KEPT * size);
    for (let at = 0; at < estimates.length; at++) {
      const coarse = size - 2 * (distances[at * 2] as number);
      const fine = size - 2 * (distances[at * 2 + 1] as number);
      estimates[at] = (estimates[at] as number) + weight * (COARSE_WEIGHT * coarse + FINE_WEIGHT * fine);
    }
  }
  return estimates;
}
