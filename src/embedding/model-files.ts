import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { userFolders } from "../storage/local-folder.js";
import { MODEL_NAME } from "./model-identity.js";

export interface ModelFile {
  /** Where the file lies in the model's repository on the hub. */
  path: string;
  bytes: number;
  sha256: string;
}

export const TOKENIZER: ModelFile = {
  path: "tokenizer.json",
  bytes: 711_661,
  sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

export const QUANTISED_WEIGHTS: ModelFile = {
  path: "onnx/model_quantized.onnx",
  bytes: 22_972_370,
  sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

/** Never downloaded, but good in a user's folder: its vectors are close enough to share an id. */
export const FULL_WEIGHTS: ModelFile = {
  path: "onnx/model.onnx",
  bytes: 90_387_606,
  sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};

export function isIntact(file: ModelFile, content: Uint8Array): boolean {
  return content.length === file.bytes && createHash("sha256").update(content).digest("hex") === file.sha256;
}

/** The folder that a downloaded model is kept in. */
export function cachedModelFolder(): string {
  const cache = process.env.STILLTRUE_MODEL_CACHE || join(userFolders().cache, "models");
  return resolve(cache, MODEL_NAME);
}
