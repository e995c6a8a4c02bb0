// JavaScript has no population count, and WebAssembly's makes this loop five times faster. The function is small
// enough to assemble here, which spares a compiler and a binary file.

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

interface Kernel {
  memory: { buffer: ArrayBuffer };
  measure(sketchBytes: number, sketch: number, out: number, end: number): void;
}

const [SKETCH_BYTES, SKETCH, OUT, END, QUERY, TOTAL] = [0, 1, 2, 3, 4, 5];
const I32 = 0x7f;
const get = (local: number) => [0x20, local];
const set = (local: number) => [0x21, local];
const constant = (small: number) => [0x41, small];
const load64 = (offset: number) => [0x29, 3, offset];
const [ADD, IS_BELOW, XOR_64, POPCOUNT_64, TO_32, STORE_16] = [
  [0x6a],
  [0x49],
  [0x85],
  [0x7b],
  [0xa7],
  [0x3b, 1, 0],
];
const increase = (local: number, step: number) => [get(local), constant(step), ADD, set(local)].flat();
const repeatWhileBelow = (local: number, limit: number, body: number[][]) =>
  [[0x03, 0x40], ...body, get(local), get(limit), IS_BELOW, [0x0d, 0], [0x0b]].flat();
const differingBits = (offset: number) =>
  [get(SKETCH), load64(offset), get(QUERY), load64(offset), XOR_64, POPCOUNT_64, TO_32].flat();

/** The query lies at address 0. Writes one 16-bit distance for each sketch, from `out` up to `end`. */
const MEASURE = repeatWhileBelow(OUT, END, [
  [constant(0), set(TOTAL), constant(0), set(QUERY)].flat(),
  repeatWhileBelow(QUERY, SKETCH_BYTES, [
    [get(TOTAL), differingBits(0), ADD, differingBits(8), ADD, set(TOTAL)].flat(),
    increase(SKETCH, 16),
    increase(QUERY, 16),
  ]),
  [get(OUT), get(TOTAL), STORE_16].flat(),
  increase(OUT, 2),
]);

/** Every part is under 128 bytes, so one byte holds its length. */
const sized = (...bytes: number[]) => [bytes.length, ...bytes];
const name = (text: string) => sized(...Buffer.from(text));
const MODULE = {
  header: [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  types: [1, ...sized(1, 0x60, ...sized(I32, I32, I32, I32), 0)],
  functions: [3, ...sized(1, 0)],
  onePageOfMemory: [5, ...sized(1, 0, 1)],
  exports: [7, ...sized(2, ...name("measure"), 0, 0, ...name("memory"), 2, 0)],
  code: [10, ...sized(1, ...sized(1, 2, I32, ...MEASURE, 0x0b))],
};

// The page holds the query, then the distances, then as many sketches as fit.
const DISTANCES_AT = 2048;
const SKETCHES_AT = 12_288;
const PAGE = 65_536;

let kernel: Kernel | undefined;

/** In how many bits a query and each sketch from `first` on differ. `words` is a multiple of four, up to 512. */
export function measureDistances(
  query: Int32Array,
  sketches: Int32Array,
  words: number,
  first: number,
  distances: Uint16Array,
): void {
  kernel ??= new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(Object.values(MODULE).flat())))
    .exports;
  const page = new Int32Array(kernel.memory.buffer);
  const atOnce = Math.floor((PAGE - SKETCHES_AT) / (words * 4));
  page.set(query.subarray(0, words));
  for (let row = 0; row < distances.length; row += atOnce) {
    const count = Math.min(atOnce, distances.length - row);
    page.set(sketches.subarray((first + row) * words, (first + row + count) * words), SKETCHES_AT / 4);
    kernel.measure(words * 4, SKETCHES_AT, DISTANCES_AT, DISTANCES_AT + count * 2);
    distances.set(new Uint16Array(page.buffer, DISTANCES_AT, count), row);
  }
}
