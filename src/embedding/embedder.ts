/** Turns texts into vectors whose cosine says how alike they are in meaning. */
export interface Embedder {
  /** Names the model. Vectors of different ids are never compared. */
  id: string;
  /** May be left out where only the first answer tells. */
  dimensions?: number;
  /** One vector for each text, in order. */
  embed(texts: string[]): Promise<Float32Array[]>;
  /** The cosine below which two texts have nothing to do with each other. 0.25 by default. */
  minSimilarity?: number;
  /** False for a text that the model would make nothing of. That is then found by its words alone. */
  reads?(text: string): boolean;
}
