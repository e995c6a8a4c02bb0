/** What a text means, by one model. */
export interface Vector {
  /** The embedder's id with its number of dimensions. Only vectors of one model are compared. */
  model: string;
  /** Of unit length, or blank: all zero, for a text that the model cannot read. */
  values: Float32Array;
}

export function toUnitLength(values: ArrayLike<number>): Float32Array {
  const unit = new Float32Array(values);
  let squares = 0;
  for (let at = 0; at < unit.length; at++) squares += (unit[at] as number) ** 2;
  const scale = squares > 0 ? 1 / Math.sqrt(squares) : 0;
  for (let at = 0; at < unit.length; at++) unit[at] = (unit[at] as number) * scale;
  return unit;
}

const SCALE_BYTES = 4;

/** A scale, then one byte for each dimension. That moves a cosine by under a thousandth, at a quarter of the size. */
export function pack(values: Float32Array): Buffer {
  let largest = 0;
  for (let at = 0; at < values.length; at++) largest = Math.max(largest, Math.abs(values[at] as number));
  const step = largest / 127;
  const packed = Buffer.allocUnsafe(SCALE_BYTES + values.length);
  packed.writeFloatLE(step);
  for (let at = 0; at < values.length; at++)
    packed[SCALE_BYTES + at] = Math.round((values[at] as number) / (step || 1));
  return packed;
}

const stepsOf = (packed: Buffer) =>
  new Int8Array(packed.buffer, packed.byteOffset + SCALE_BYTES, packed.length - SCALE_BYTES);

export function isBlank({ values }: Vector): boolean {
  return values.every((value) => value === 0);
}

export function isPackedBlank(packed: Buffer): boolean {
  return packed.readFloatLE() === 0;
}

export function unpack(packed: Buffer): Float32Array {
  return toUnitLength(stepsOf(packed));
}

export function addTo(sum: Float32Array, packed: Buffer): void {
  const steps = stepsOf(packed);
  const step = packed.readFloatLE();
  for (let at = 0; at < steps.length; at++) sum[at] = (sum[at] as number) + (steps[at] as number) * step;
}

export function cosine(values: Float32Array, packed: Buffer): number {
  const steps = stepsOf(packed);
  let sum = 0;
  for (let at = 0; at < steps.length; at++) sum += (steps[at] as number) * (values[at] as number);
  return sum * packed.readFloatLE();
}
