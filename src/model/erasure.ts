/** What a store keeps of something that it erased: enough to know it again, and none of its text. */
export interface Erasure {
  id: string;
  at: number;
  kind: "memory" | "scope" | "text";
  /** Of its fingerprints. A store uses one, and gains others only with another store's erasures. */
  key: string;
  span: SpanShape | null;
  fingerprints: string[];
}

/** Tells where in a text a redacted span could stand, so that few places need a fingerprint. */
export interface SpanShape {
  length: number;
  hint: number;
}
