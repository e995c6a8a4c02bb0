import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { noModel, reasonOf } from "./failure.js";
import { FULL_WEIGHTS, isIntact, type ModelFile, QUANTISED_WEIGHTS, TOKENIZER } from "./model-files.js";
import { MODEL_NAME } from "./model-identity.js";

export interface ModelContent {
  tokenizer: Buffer;
  weights: Buffer;
}

/** Digests are checked on every load, since another model's vectors would be stored under this one's id. */
export async function readModelFolder(folder: string): Promise<ModelContent> {
  return {
    tokenizer: await readFirstIntact(folder, TOKENIZER),
    weights: await readFirstIntact(folder, QUANTISED_WEIGHTS, FULL_WEIGHTS),
  };
}

async function readFirstIntact(folder: string, wanted: ModelFile, ...others: ModelFile[]): Promise<Buffer> {
  let problem: string | undefined;
  for (const file of [wanted, ...others]) {
    for (const path of new Set([file.path, basename(file.path)])) {
      try {
        const content = await readFile(join(folder, path));
        if (isIntact(file, content)) return content;
        problem ??= `${path} is damaged or belongs to another model`;
      } catch (error) {
        if (reasonOf(error) !== "ENOENT") problem ??= `${path} cannot be read (${reasonOf(error)})`;
      }
    }
  }
  throw noModel(
    `No embedding model in ${folder}: ${problem ?? `${wanted.path} is missing`}. ` +
      `Copy ${wanted.path} there from https://huggingface.co/${MODEL_NAME}.`,
  );
}
