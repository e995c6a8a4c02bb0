import { resolve } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import {
  type Embedder,
  isModelChoice,
  type LocalModelOptions,
  MODEL_CHOICES,
  MODEL_DIMENSIONS,
  MODEL_NAME,
} from "./embedder.js";

/** The model knows too few words of other scripts to tell their sentences apart, and finds them all alike. */
export function isMostlyLatin(text: string): boolean {
  const start = text.slice(0, 1000);
  const others = start.match(/(?!\p{sc=Latin})\p{L}/gu)?.length ?? 0;
  return others === 0 || (start.match(/\p{sc=Latin}/gu)?.length ?? 0) > others * 2;
}

/** The multilingual model finds unrelated texts more alike than the default one does. */
const MULTILINGUAL_MIN_SIMILARITY = 0.3;

const OPTIONS = Symbol("options");

/** Where an embedder gets the default model, if that is its model. The judge takes its base from there too. */
export function optionsOfModel(
  embedder: (Embedder & { [OPTIONS]?: LocalModelOptions }) | false,
): LocalModelOptions | undefined {
  return embedder && embedder.id === MODEL_NAME ? (embedder[OPTIONS] ?? {}) : undefined;
}

/**
 * Embeds with all-MiniLM-L6-v2 or the multilingual model, in a thread of this process.
 * No text leaves the machine. It reads the first 256 tokens of a text, or 128 with the multilingual model.
 * Nothing is loaded or downloaded before the first `embed`.
 *
 * @example
 * const [vector] = await localModel().embed(["Deploys go out on Tuesdays."]);
 */
export function localModel(options: LocalModelOptions = {}): Embedder {
  const { model = "local" } = options;
  if (!isModelChoice(model))
    throw new StilltrueError("invalid", `model must be one of: ${Object.keys(MODEL_CHOICES).join(", ")}.`);
  const id = MODEL_CHOICES[model];
  const isDefault = id === MODEL_NAME;
  const folder = options.folder === undefined ? undefined : resolve(options.folder);
  return {
    ...{ [OPTIONS]: { ...options, folder } },
    id,
    dimensions: MODEL_DIMENSIONS,
    ...(isDefault ? { reads: isMostlyLatin } : { minSimilarity: MULTILINGUAL_MIN_SIMILARITY }),
    async embed(texts) {
      const { runModel } = await import("../inference/models.js");
      return runModel(isDefault ? "embedder" : "multilingual", { ...options, folder }, texts);
    },
  };
}

/** Of a store that is given none. Only the command takes a folder or an endpoint from the environment. */
export function defaultEmbedder(): Embedder | false {
  const setting = process.env.STILLTRUE_EMBEDDER;
  return setting !== "off" && localModel(isModelChoice(setting) ? { model: setting } : {});
}
