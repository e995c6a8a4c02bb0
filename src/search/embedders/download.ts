import { randomUUID } from "node:crypto";
import {
  access,
  constants,
  copyFile,
  lstat,
  mkdir,
  readdir,
  readFile,
  rename,
  rm,
  symlink,
  writeFile,
} from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import { HOUR } from "../../util/time.js";
import { noModel, reasonOf } from "./embedder.js";
import {
  blobName,
  downloadSizeOf,
  type HubModel,
  isIntact,
  isSwitchedOn,
  type ModelCache,
  type ModelFile,
} from "./model-files.js";

type ProgressListener = (done: number, total: number) => void;

const PARTIAL = ".partial";
const ABANDONED_AFTER_MS = HOUR;

/**
 * Fetches the files that the cache lacks or holds damaged. There is no lock to go stale: processes that
 * race each rename the same verified bytes into place.
 */
async function downloadModel(
  { model, folder, blobs }: ModelCache,
  onProgress: ProgressListener,
): Promise<void> {
  const store = blobs ?? folder;
  const placeOf = (file: ModelFile) => join(store, blobs ? blobName(file) : file.path);
  try {
    await mkdir(store, { recursive: true });
    await access(store, constants.W_OK);
    await removeAbandonedFiles(store);
    const lacking = await notHeld([model.tokenizer, model.weights[0]], (file) => join(folder, file.path));
    const wanted = await notHeld(lacking, placeOf);
    const total = wanted.reduce((sum, file) => sum + file.bytes, 0);
    let done = 0;
    for (const file of lacking) {
      const place = placeOf(file);
      if (wanted.includes(file)) {
        const { fetchModelFile } = await import("./hub.js");
        const content = await fetchModelFile(model, file, (count) => {
          done += count;
          onProgress(done, total);
        }).catch((error: unknown) => explainFailedTransfer(model, error));
        await moveIntoPlace(store, place, file, (partial) => writeFile(partial, content));
      }
      if (!blobs) continue;
      const link = join(folder, file.path);
      await moveIntoPlace(store, link, file, (partial) =>
        // Windows allows links only to some users.
        symlink(relative(dirname(link), place), partial).catch(() => copyFile(place, partial)),
      );
    }
  } catch (error) {
    if (error instanceof StilltrueError) throw error;
    throw noModel(
      `Cannot keep the embedding model in ${folder} (${reasonOf(error)}). ` +
        `Set ${blobs ? "HF_HUB_CACHE or " : ""}STILLTRUE_MODEL_CACHE to a writable folder with ${downloadSizeOf(model)} free.`,
      error,
    );
  }
}

function explainFailedTransfer(model: HubModel, error: unknown): never {
  const hub = process.env.HF_ENDPOINT ? "HF_ENDPOINT" : "huggingface.co";
  throw noModel(
    `Cannot download the embedding model ${model.name} from ${hub} (${reasonOf(error)}). ` +
      "Check the connection and any proxy, and try again, or name a folder that has the embedding model.",
    error,
  );
}

function holds(path: string, file: ModelFile): Promise<boolean> {
  return readFile(path).then(
    (content) => isIntact(file, content),
    () => false,
  );
}

async function notHeld(files: ModelFile[], pathOf: (file: ModelFile) => string): Promise<ModelFile[]> {
  const held = await Promise.all(files.map((file) => holds(pathOf(file), file)));
  return files.filter((_, index) => !held[index]);
}

async function moveIntoPlace(
  store: string,
  target: string,
  file: ModelFile,
  write: (partial: string) => Promise<void>,
): Promise<void> {
  const partial = join(store, randomUUID() + PARTIAL);
  try {
    await mkdir(dirname(target), { recursive: true });
    await write(partial);
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true });
    // Windows refuses to replace a file that the winner of a race is reading.
    if (!(await holds(target, file))) throw error;
  }
}

async function removeAbandonedFiles(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!name.endsWith(PARTIAL)) continue;
    const path = join(folder, name);
    // Its writer may have renamed it since the listing.
    const status = await lstat(path).catch(() => undefined);
    if (status && Date.now() - status.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
}

interface Download {
  finished: Promise<void>;
  listeners: Set<ProgressListener>;
  failure?: { error: unknown; at: number };
}

const BACKGROUND_RETRY_MS = 60_000;

const downloads = new Map<string, Download>();

/** Resolves once the model has been downloaded into the cache. Callers in one process share the transfer. */
export async function fillCache(
  cache: ModelCache,
  mode: "wait" | "background" | "never",
  onProgress?: ProgressListener,
): Promise<void> {
  const { model, folder } = cache;
  const missing = `The embedding model ${model.name} is not in ${folder}`;
  const orFolder = "or name a folder that has the embedding model.";
  const offline = process.env.HF_HUB_OFFLINE ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
  if (isSwitchedOn(process.env[offline])) {
    throw noModel(`${missing}, and ${offline} forbids downloading it. Unset that, ${orFolder}`);
  }
  if (mode === "never") {
    throw noModel(`${missing}, and this call does not download it. Allow the download once, ${orFolder}`);
  }

  let download = downloads.get(folder);
  const failure = download?.failure;
  // Retrying at once would answer "downloading" for ever, and hide why it never arrives.
  if (mode === "background" && failure && Date.now() - failure.at < BACKGROUND_RETRY_MS) throw failure.error;
  if (!download || failure) download = startDownload(cache);
  if (onProgress) download.listeners.add(onProgress);
  if (mode === "background") {
    throw new StilltrueError(
      "model-downloading",
      `The embedding model ${model.name} (${downloadSizeOf(model)}) is being downloaded. Try again in a moment.`,
    );
  }

  // The transfer alone would let the process end under a waiting caller.
  const keepAlive = setInterval(() => undefined, 60_000);
  await download.finished.finally(() => clearInterval(keepAlive));
}

function startDownload(cache: ModelCache): Download {
  const { folder } = cache;
  const listeners = new Set<ProgressListener>();
  const finished = downloadModel(cache, (done, total) => {
    for (const listener of listeners) {
      try {
        listener(done, total);
      } catch {
        // One caller's broken progress bar must not fail a download that others share.
        listeners.delete(listener);
      }
    }
  });
  const download: Download = { finished, listeners };
  downloads.set(folder, download);
  finished.then(
    () => downloads.delete(folder),
    (error: unknown) => {
      download.failure = { error, at: Date.now() };
    },
  );
  return download;
}
