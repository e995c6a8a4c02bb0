import { StilltrueError } from "../../model/errors.js";
import { codeOf } from "../../util/errors.js";

/** Turns texts into vectors whose cosine says how alike they are in meaning. */
export interface Embedder {
  /** Names the model. Vectors of different ids are never compared, so change it whenever the model changes. */
  id: string;
  /** The length of each vector. If it is left out, the first answer sets it. */
  dimensions?: number;
  /** One vector for each text, in order. To refuse a text, throw an error whose `status` is 400. */
  embed(texts: string[]): Promise<Float32Array[]>;
  /** The cosine below which two texts have nothing to do with each other. 0.25 by default. */
  minSimilarity?: number;
  /** False for a text that the model would make nothing of. That is then found by its words alone. */
  reads?(text: string): boolean;
}

export function noModel(message: string, cause?: unknown): StilltrueError {
  return new StilltrueError("no-model", message.replace(/\s+/g, " "), cause ? { cause } : undefined);
}

/** A system error's code, such as ENOENT, or else the message. */
export function reasonOf(error: unknown): string {
  return codeOf(error) ?? (error instanceof Error ? error.message : String(error));
}

export const MODEL_NAME = "Xenova/all-MiniLM-L6-v2";
export const MODEL_DIMENSIONS = 384;

export const MULTILINGUAL_NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

/** What a user may call each model. */
export const MODEL_CHOICES = {
  local: MODEL_NAME,
  multilingual: MULTILINGUAL_NAME,
} as const;

export type ModelChoice = keyof typeof MODEL_CHOICES;

export const isModelChoice = (name: string | undefined): name is ModelChoice =>
  Object.hasOwn(MODEL_CHOICES, name ?? "");

export interface LocalModelOptions {
  /** `local`, the default, is for English. `multilingual` reads some 50 languages, is a download of 480 MB and needs about 650 MB of memory. */
  model?: ModelChoice;
  /** A folder that holds the model, in the hub's layout or flat. Nothing is downloaded then. */
  folder?: string;
  /**
   * What `embed` does while the model is not in the cache: `wait` for the download (the default), start it
   * in the `background` and reject with `model-downloading`, or `never` download and reject with `no-model`.
   * A background download does not keep the process alive, and starts a file again if cut short, so it suits servers.
   */
  download?: "wait" | "background" | "never";
  /** Follows a download, in bytes. */
  onProgress?: (done: number, total: number) => void;
}

let isStartPreferred = false;

/**
 * For a program that owns its process, such as a command: V8 then checks only those parts of the model's runtime that run.
 * It is not the default because it holds for all WebAssembly in the process.
 */
export function preferQuickModelStart(): void {
  isStartPreferred = true;
}

export const isQuickStartWanted = () => isStartPreferred;
