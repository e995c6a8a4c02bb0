import { COARSE_WEIGHT, FINE_WEIGHT } from "./sketch.js";

/** The places of the `count` smallest distances, in order of place. Among equals the later ones are kept. */
export function closest(distances: Uint16Array, largest: number, count: number): Uint32Array {
  const tally = new Uint32Array(largest + 1);
  for (let row = 0; row < distances.length; row++) {
    const distance = distances[row] as number;
    tally[distance] = (tally[distance] as number) + 1;
  }
  const rows = new Uint32Array(Math.min(count, distances.length));
  let bar = 0;
  let atBar = rows.length;
  for (; atBar > (tally[bar] as number); bar++) atBar -= tally[bar] as number;
  for (let row = distances.length - 1, size = rows.length; size > 0; row--) {
    const distance = distances[row] as number;
    if (distance < bar || (distance === bar && atBar-- > 0)) rows[--size] = row;
  }
  return rows;
}

/** For each four dimensions, the query's product with each of their sixteen patterns of signs. */
export function productsOf(spread: Float32Array): Float32Array {
  const products = new Float32Array(spread.length * 4);
  for (let at = 0; at < spread.length; at += 4) {
    const table = at * 4;
    products[table] = -(
      (spread[at] as number) +
      (spread[at + 1] as number) +
      (spread[at + 2] as number) +
      (spread[at + 3] as number)
    );
    for (let pattern = 1; pattern < 16; pattern++) {
      const bit = 31 - Math.clz32(pattern);
      products[table + pattern] =
        (products[table + pattern - (1 << bit)] as number) + 2 * (spread[at + bit] as number);
    }
  }
  return products;
}

/** The cosine of a query and the vector of a sketch, to within about 0.02 at 384 dimensions. */
export function estimate(
  products: Float32Array,
  coarse: Int32Array,
  fine: Int32Array,
  words: number,
  row: number,
): number {
  let coarseSum = 0;
  let fineSum = 0;
  for (let word = 0, table = 0; word < words; word++) {
    const coarseBits = coarse[row * words + word] as number;
    const fineBits = fine[row * words + word] as number;
    for (let shift = 0; shift < 32; shift += 4, table += 16) {
      coarseSum += products[table + ((coarseBits >>> shift) & 15)] as number;
      fineSum += products[table + ((fineBits >>> shift) & 15)] as number;
    }
  }
  // The levels keep 88% of a normal variable's variance.
  return (COARSE_WEIGHT * coarseSum + FINE_WEIGHT * fineSum) / (0.88 * Math.sqrt(words * 32));
}
