import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { userFolders } from "../../util/files.js";
import type { ModelName } from "../inference/messages.js";
import { MODEL_DIMENSIONS, MODEL_NAME, MULTILINGUAL_NAME, noModel, reasonOf } from "./embedder.js";

/** The commit of the model's repository that is downloaded. */
export const MODEL_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9";

export interface ModelFile {
  /** Where the file lies in the model's repository on the hub. */
  path: string;
  bytes: number;
  sha256: string;
  /** Its name in the hub's cache, where that is its git id and not its SHA-256 digest. */
  gitId?: string;
}

const TOKENIZER: ModelFile = {
  path: "tokenizer.json",
  bytes: 711_661,
  sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
  gitId: "c17ed520ed8438736732a54957a69306b8822215",
};

export const QUANTISED_WEIGHTS: ModelFile = {
  path: "onnx/model_quantized.onnx",
  bytes: 22_972_370,
  sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

/** Never downloaded, but good in a user's folder: its vectors are close enough to share an id (a mean cosine of 0.99). */
const FULL_WEIGHTS: ModelFile = {
  path: "onnx/model.onnx",
  bytes: 90_387_606,
  sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
};

/** A model on the hub, at one commit. */
export interface HubModel {
  name: string;
  revision: string;
  tokenizer: ModelFile;
  /** The first is downloaded. Any will do in a user's folder. */
  weights: [ModelFile, ...ModelFile[]];
}

export const DEFAULT_MODEL: HubModel = {
  name: MODEL_NAME,
  revision: MODEL_REVISION,
  tokenizer: TOKENIZER,
  weights: [QUANTISED_WEIGHTS, FULL_WEIGHTS],
};

export const MULTILINGUAL_MODEL: HubModel = {
  name: MULTILINGUAL_NAME,
  revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
  tokenizer: {
    path: "tokenizer.json",
    bytes: 9_081_518,
    sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
  },
  weights: [
    {
      path: "model.safetensors",
      bytes: 470_641_600,
      sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
  ],
};

/** The files that each model runs on. The judge is built on the default embedder's, whichever embedder is in use. */
export const FILES_OF: Record<ModelName, HubModel> = {
  embedder: DEFAULT_MODEL,
  judge: DEFAULT_MODEL,
  multilingual: MULTILINGUAL_MODEL,
};

export function downloadSizeOf({ tokenizer, weights }: HubModel): string {
  return `${Math.ceil((tokenizer.bytes + weights[0].bytes) / 1e6)} MB`;
}

/** Where each file has its table of word vectors, and how the quantised one is scaled. The digests fix these. */
const WORD_VECTORS = { quantised: 288_599, full: 121_196, zero: 128, scale: 0.008230588398873806 };

const WORD_PIECES = 30_522;

/** Gives the vector of a word piece, from either file of weights. */
export function wordVectorsOf(weights: Buffer): (id: number) => Float32Array {
  const { quantised, full, zero, scale } = WORD_VECTORS;
  if (weights.length !== QUANTISED_WEIGHTS.bytes) {
    const table = new Uint8Array(weights.subarray(full, full + 4 * WORD_PIECES * MODEL_DIMENSIONS));
    return (id) => new Float32Array(table.buffer, 4 * id * MODEL_DIMENSIONS, MODEL_DIMENSIONS);
  }
  // A copy, so that the rest of the file can be freed.
  const table = new Uint8Array(weights.subarray(quantised, quantised + WORD_PIECES * MODEL_DIMENSIONS));
  return (id) =>
    new Float32Array(table.subarray(id * MODEL_DIMENSIONS, (id + 1) * MODEL_DIMENSIONS)).map(
      (step) => (step - zero) * scale,
    );
}

export function isIntact(file: ModelFile, content: Uint8Array): boolean {
  return content.length === file.bytes && createHash("sha256").update(content).digest("hex") === file.sha256;
}

export const blobName = (file: ModelFile) => file.gitId ?? file.sha256;

export const isSwitchedOn = (setting = "") => /^(1|on|yes|true)$/i.test(setting);

/** The path in one of the hub's variables, with `~` and `$NAME` expanded as its Python client does. */
export function pathIn(variable: string): string | undefined {
  const path = process.env[variable]
    ?.replace(/^~(?=$|[\\/])/, homedir)
    .replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare, braced) => process.env[bare ?? braced] ?? whole);
  return path ? resolve(path) : undefined;
}

// The client knows these paths too, but is loaded only for a download.
export function hubHome(): string {
  return pathIn("HF_HOME") ?? join(pathIn("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "huggingface");
}

function hubRepository({ name }: HubModel): string {
  const cache = pathIn("HF_HUB_CACHE") ?? pathIn("HUGGINGFACE_HUB_CACHE") ?? join(hubHome(), "hub");
  return join(cache, `models--${name.replace("/", "--")}`);
}

function ownFolder({ name }: HubModel): string {
  return resolve(process.env.STILLTRUE_MODEL_CACHE || join(userFolders().cache, "models"), name);
}

export interface ModelCache {
  model: HubModel;
  folder: string;
  /** In the hub's layout, where the contents lie that `folder` links to. */
  blobs?: string;
}

/** Where a download goes. */
export function modelCache(model: HubModel): ModelCache {
  if (process.env.STILLTRUE_MODEL_CACHE) return { model, folder: ownFolder(model) };
  const repository = hubRepository(model);
  return { model, folder: join(repository, "snapshots", model.revision), blobs: join(repository, "blobs") };
}

/** Where the model may be already. Another revision in the hub's cache serves if its digests are the same. */
export async function foldersToSearch(model: HubModel): Promise<Set<string>> {
  const { folder, blobs } = modelCache(model);
  if (!blobs) return new Set([folder]);
  const snapshots = dirname(folder);
  const revisions = await readdir(snapshots).catch(() => []);
  return new Set([ownFolder(model), folder, ...revisions.map((revision) => join(snapshots, revision))]);
}

/** The folder that holds all there is of a downloaded model, to show to a user. */
export function cachedModelFolder(model = DEFAULT_MODEL): string {
  return process.env.STILLTRUE_MODEL_CACHE || existsSync(ownFolder(model))
    ? ownFolder(model)
    : hubRepository(model);
}

export interface ModelContent {
  tokenizer: Buffer;
  weights: Buffer;
  weightsPath: string;
}

/** Digests are checked on every load, since another model's vectors would be stored under this one's id. */
export async function readModelFolder(folder: string, model = DEFAULT_MODEL): Promise<ModelContent> {
  const tokenizer = await readFirstIntact(folder, model, [model.tokenizer]);
  const weights = await readFirstIntact(folder, model, model.weights);
  return { tokenizer: tokenizer.content, weights: weights.content, weightsPath: weights.path };
}

async function readFirstIntact(
  folder: string,
  { name }: HubModel,
  [wanted, ...others]: HubModel["weights"],
): Promise<{ content: Buffer; path: string }> {
  let problem: string | undefined;
  for (const file of [wanted, ...others]) {
    for (const path of new Set([file.path, basename(file.path)])) {
      try {
        const content = await readFile(join(folder, path));
        if (isIntact(file, content)) return { content, path: join(folder, path) };
        problem ??= `${path} is damaged or belongs to another model`;
      } catch (error) {
        if (reasonOf(error) !== "ENOENT") problem ??= `${path} cannot be read (${reasonOf(error)})`;
      }
    }
  }
  throw noModel(
    `No embedding model in ${folder}: ${problem ?? `${wanted.path} is missing`}. ` +
      `Copy ${wanted.path} there from https://huggingface.co/${name}.`,
  );
}
