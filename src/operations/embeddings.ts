import { StilltrueError } from "../model/errors.js";
import type { Notice } from "../model/memory.js";
import type { Embedder } from "../search/embedders/embedder.js";
import { toUnitLength, type Vector } from "../search/vectors.js";
import { TOO_LATE, withTimeLimit } from "../util/errors.js";

const MIN_SIMILARITY = 0.25;
const MOST_DIMENSIONS = 16_384;

/** After a failure that was slow to come, calls go without the model for this many times as long. */
const SLOW_FAILURE = 250;
const REST_AFTER_IT = 20;
const LONGEST_REST = 60_000;

function isVector(values: unknown, dimensions: number): values is ArrayLike<number> {
  if (!Array.isArray(values) && !(values instanceof Float32Array) && !(values instanceof Float64Array))
    return false;
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return (
    values.length === dimensions && dimensions > 0 && dimensions <= MOST_DIMENSIONS && Number.isFinite(sum)
  );
}

const TIME_PER_TEXT = 500;

/** A store's embedder, whose failure never fails a read or a write. */
export class Embeddings {
  #failure: StilltrueError | undefined;
  #restUntil = 0;
  #hasTold = false;
  /** By `seq`, the memories that got no vector, and when a read may ask for each again. */
  readonly #setbacks = new Map<number, { count: number; until: number }>();

  constructor(
    private readonly embedder: Embedder | false,
    private readonly timeout: number,
    /** Why the store could not keep what the embedder gives. */
    private readonly whyUseless?: string,
  ) {}

  get isOff(): boolean {
    return this.embedder === false;
  }

  isOf(model: string): boolean {
    return this.embedder !== false && this.embedder.id === model;
  }

  /** Why the last attempt gave no vectors. */
  get whyUnavailable(): string {
    return this.#failure?.message ?? "";
  }

  get minSimilarity(): number {
    return (this.embedder || undefined)?.minSimilarity ?? MIN_SIMILARITY;
  }

  reads(text: string): boolean {
    return (this.embedder || undefined)?.reads?.(text) ?? true;
  }

  /** Once may be chance. After that, reads leave the memory alone for a while, so that it does not slow each of them. */
  noteSetback(seq: number): void {
    const count = this.#setbacks.get(seq)?.count ?? 0;
    this.#setbacks.set(seq, {
      count: count + 1,
      until: performance.now() + Math.min(count, 10) * LONGEST_REST,
    });
  }

  get resting(): Set<number> {
    const now = performance.now();
    return new Set([...this.#setbacks].flatMap(([seq, { until }]) => (until > now ? [seq] : [])));
  }

  /** As `require`, for a caller that must not be kept waiting. */
  async requireInTime(texts: string[]): Promise<Vector[]> {
    const vectors = await withTimeLimit(this.timeout + texts.length * TIME_PER_TEXT, () =>
      this.require(texts),
    );
    if (vectors !== TOO_LATE) return vectors;
    throw new StilltrueError(
      "no-model",
      "The embedding model has not answered in time. It may still be loading.",
    );
  }

  /** Throws `no-model` if there is none. */
  async require(texts: string[]): Promise<Vector[]> {
    const { embedder } = this;
    if (!embedder)
      throw new StilltrueError("no-model", "The embedder is off. Turn it on to search by meaning.");
    if (this.whyUseless) throw new StilltrueError("no-model", this.whyUseless);
    const answer: ArrayLike<number>[] = await Promise.resolve()
      .then(() => embedder.embed(texts))
      .catch((cause: unknown) => {
        // Another program's message may quote its key.
        if (cause instanceof StilltrueError) throw cause;
        throw new StilltrueError("no-model", "The embedder threw an error. Check that it works.", { cause });
      });
    const dimensions = embedder.dimensions ?? answer?.[0]?.length ?? 0;
    if (
      !Array.isArray(answer) ||
      answer.length !== texts.length ||
      !answer.every((values) => isVector(values, dimensions))
    ) {
      throw new StilltrueError(
        "no-model",
        "The embedder must give one vector of finite numbers for each text, of its stated length.",
      );
    }
    const model = `${embedder.id}/${dimensions}`;
    return answer.map((values, at) => {
      const isRead = this.reads(texts[at] ?? "");
      return { model, values: isRead ? toUnitLength(values) : new Float32Array(dimensions) };
    });
  }

  /** Gives no vectors if there is no model. */
  async attempt(texts: string[]): Promise<Vector[]> {
    const start = performance.now();
    if (!this.embedder || texts.length === 0 || start < this.#restUntil) return [];
    try {
      const vectors = await this.requireInTime(texts);
      this.#failure = undefined;
      this.#hasTold = false;
      return vectors;
    } catch (error) {
      if (!(error instanceof StilltrueError)) throw error;
      const took = performance.now() - start;
      this.#restUntil =
        took > SLOW_FAILURE ? performance.now() + Math.min(took * REST_AFTER_IT, LONGEST_REST) : 0;
      this.#failure = error;
      return [];
    }
  }

  /** Says that the model is missing, once each time that it goes. */
  takeNotices(): Notice[] {
    if (!this.#failure || this.#hasTold) return [];
    this.#hasTold = true;
    return [{ code: "keywords-only", message: `Searching by keywords only. ${this.#failure.message}` }];
  }
}
