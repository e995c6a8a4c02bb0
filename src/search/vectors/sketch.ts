// A sketch is two bits for each dimension of a turned vector. Sketches are stored, so nothing here may change
// without a migration.

const BLOCK = 128;
const ROUNDS = 2;

/** The best two-bit code of a normal variable splits at this many deviations, into levels of 0.45 and 1.51. */
const SPLIT = 0.98;
export const COARSE_WEIGHT = 0.98;
export const FINE_WEIGHT = 0.53;

/** How many 32-bit words one bit for each dimension takes. */
export function wordsFor(dimensions: number): number {
  return (Math.ceil(dimensions / BLOCK) * BLOCK) / 32;
}

function hadamard(values: Float32Array): void {
  for (let span = 1; span < BLOCK; span *= 2) {
    for (let start = 0; start < values.length; start += span * 2) {
      for (let at = start; at < start + span; at++) {
        const a = values[at] as number;
        const b = values[at + span] as number;
        values[at] = a + b;
        values[at + span] = a - b;
      }
    }
  }
}

const turned = new WeakMap<Float32Array, Float32Array>();

/** A fixed rotation that spreads a vector evenly. Signs say little of a sparse vector without it. */
export function turn(values: Float32Array): Float32Array {
  const known = turned.get(values);
  if (known) return known;
  const size = wordsFor(values.length) * 32;
  const blocks = size / BLOCK;
  const scale = 1 / Math.sqrt(BLOCK);
  let from = values;
  let noise = 0x9e3779b9;
  for (let round = 0; round < ROUNDS; round++) {
    const to = new Float32Array(size);
    for (let at = 0; at < from.length; at++) {
      noise = (Math.imul(noise, 1664525) + 1013904223) | 0;
      // Dealt out among the blocks, so that each block mixes with all the others.
      to[(at % blocks) * BLOCK + Math.floor(at / blocks)] =
        (from[at] as number) * (noise < 0 ? -scale : scale);
    }
    hadamard(to);
    from = to;
  }
  turned.set(values, from);
  return from;
}

/** The coarse bits, which are the signs, then the fine bits, which say on which side of its level a value lies. */
export function sketchOf(values: Float32Array): Int32Array {
  const spread = turn(values);
  const words = spread.length / 32;
  const split = SPLIT / Math.sqrt(spread.length);
  const sketch = new Int32Array(words * 2);
  for (let word = 0; word < words; word++) {
    let coarse = 0;
    let fine = 0;
    for (let bit = 0; bit < 32; bit++) {
      const value = spread[word * 32 + bit] as number;
      const isPositive = Number(value > 0);
      coarse |= isPositive << bit;
      fine |= (isPositive ^ Number(Math.abs(value) <= split)) << bit;
    }
    sketch[word] = coarse;
    sketch[words + word] = fine;
  }
  return sketch;
}
