import * as z from "zod";
import { endpointFailure, parseEndpoint, post, type Service } from "../../util/endpoint.js";
import { tryJson } from "../../util/json.js";
import { type Embedder, noModel } from "./embedder.js";

// Long enough for Ollama to load a model on the first request.
const TIME_LIMIT_SECONDS = 30;

const EMBEDDINGS: Service = {
  name: "embeddings",
  path: "/embeddings",
  mostMegabytes: 64,
  longestRetryDelay: 5000,
  remedy: "Check that the model makes embeddings, and in the dimensions asked for.",
  failure: noModel,
};

const answerSchema = z.object({
  data: z.array(z.object({ index: z.int().nullish(), embedding: z.array(z.number()) })),
});

/** The vectors in the order of the texts, or nothing unless each text has exactly one that is usable. */
function vectorsInAnswer(body: string, count: number): Float32Array[] | undefined {
  const items = answerSchema.safeParse(tryJson(body)).data?.data;
  if (items?.length !== count) return undefined;
  // Some servers leave out `index`.
  const byIndex = new Map(items.map((item, position) => [item.index ?? position, item.embedding]));
  const vectors = items.map((_, index) => Float32Array.from(byIndex.get(index) ?? []));
  return vectors.every(hasDirection) ? vectors : undefined;
}

function hasDirection(vector: Float32Array): boolean {
  return vector.every(Number.isFinite) && vector.some((value) => value !== 0);
}

export interface OpenAiEmbedderOptions {
  /** A server (`http://localhost:11434`), an API's base (`https://api.openai.com/v1`) or the full path. */
  url: string;
  /** The model's name there. On Azure, the deployment's. */
  model: string;
  /** Sent as a bearer token, or as `api-key` to a deployment on Azure. */
  apiKey?: string;
  /** Asks for vectors of this length, which only some models can give. */
  dimensions?: number;
  /** The cosine below which this model's texts have nothing to do with each other. 0.25 by default. */
  minSimilarity?: number;
}

// A token is at least a byte, so these keep within OpenAI's 8,192 tokens a text and 300,000 a request.
const MAX_TEXT_BYTES = 8000;
const BATCH_SIZE = 32;

/**
 * Embeds through any OpenAI-compatible endpoint. The texts of memories and queries are sent to it, each cut to 8,000 bytes.
 *
 * @example
 * openAiEmbedder({ url: "http://localhost:11434", model: "nomic-embed-text" });
 */
export function openAiEmbedder(options: OpenAiEmbedderOptions): Embedder {
  const { model, dimensions, minSimilarity } = options;
  const endpoint = parseEndpoint(EMBEDDINGS, options.url, options.apiKey);
  if (!model?.trim())
    throw noModel("The embeddings endpoint needs a model. Name one, like nomic-embed-text.");
  if (dimensions !== undefined && !(Number.isInteger(dimensions) && dimensions > 0)) {
    throw noModel("The embeddings' dimensions are not a positive whole number. Give one, or leave them out.");
  }
  let expectedLength = dimensions;

  async function embedBatch(texts: string[]): Promise<Float32Array[]> {
    const limit = {
      signal: AbortSignal.timeout(TIME_LIMIT_SECONDS * 1000),
      inWords: `within ${TIME_LIMIT_SECONDS} seconds`,
    };
    const body = await post(endpoint, { model, input: texts.map(toSafeInput), dimensions }, limit);
    const vectors = vectorsInAnswer(body, texts.length);
    if (!vectors) {
      throw endpointFailure(
        endpoint,
        "did not give one vector for each text. Check that it is OpenAI-compatible.",
      );
    }
    const length = expectedLength ?? vectors[0]?.length;
    const odd = vectors.find((vector) => vector.length !== length);
    if (odd) {
      throw endpointFailure(
        endpoint,
        `gave ${odd.length} dimensions, not ${length}. Check the model and its dimensions.`,
      );
    }
    expectedLength = length;
    return vectors;
  }

  return {
    // Without the URL, so that moving the server does not make the stored vectors useless.
    id: dimensions === undefined ? `endpoint:${model}` : `endpoint:${model}@${dimensions}`,
    dimensions,
    minSimilarity,
    async embed(texts) {
      const vectors: Float32Array[] = [];
      for (let start = 0; start < texts.length; start += BATCH_SIZE) {
        vectors.push(...(await embedBatch(texts.slice(start, start + BATCH_SIZE))));
      }
      return vectors;
    },
  };
}

function toSafeInput(text: string): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES));
  // OpenAI refuses an empty string, and with it the whole batch.
  return text.slice(0, read).toWellFormed() || " ";
}
