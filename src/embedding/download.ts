import { randomUUID } from "node:crypto";
import { access, constants, mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { StilltrueError } from "../model/errors.js";
import { noModel, reasonOf } from "./failure.js";
import { fetchModelFile } from "./hub.js";
import { isIntact, type ModelFile, QUANTISED_WEIGHTS, TOKENIZER } from "./model-files.js";
import { MODEL_NAME } from "./model-identity.js";

const PARTIAL = ".partial";
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

/**
 * Fetches the files that `folder` lacks or holds damaged. There is no lock to go stale: processes that
 * race each rename the same verified bytes into place.
 */
export async function downloadModel(
  folder: string,
  onProgress: (done: number, total: number) => void,
): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
    await removeAbandonedFiles(folder);
    const wanted: ModelFile[] = [];
    for (const file of [TOKENIZER, QUANTISED_WEIGHTS]) if (!(await holds(folder, file))) wanted.push(file);
    const total = wanted.reduce((sum, file) => sum + file.bytes, 0);
    let done = 0;
    for (const file of wanted) {
      const content = await fetchModelFile(file, (count) => {
        done += count;
        onProgress(done, total);
      }).catch(explainFailedTransfer);
      await moveIntoPlace(folder, file, content);
    }
  } catch (error) {
    if (error instanceof StilltrueError) throw error;
    throw noModel(
      `Cannot keep the embedding model in ${folder} (${reasonOf(error)}). ` +
        "Set STILLTRUE_MODEL_CACHE to a writable folder with 24 MB free.",
      error,
    );
  }
}

function explainFailedTransfer(error: unknown): never {
  const hub = process.env.HF_ENDPOINT ? "HF_ENDPOINT" : "huggingface.co";
  throw noModel(
    `Cannot download the embedding model ${MODEL_NAME} from ${hub} (${reasonOf(error)}). ` +
      "Check the connection and try again, or name a folder that holds the model.",
    error,
  );
}

function holds(folder: string, file: ModelFile): Promise<boolean> {
  return readFile(join(folder, file.path)).then(
    (content) => isIntact(file, content),
    () => false,
  );
}

async function moveIntoPlace(folder: string, file: ModelFile, content: Buffer): Promise<void> {
  const target = join(folder, file.path);
  const partial = join(folder, randomUUID() + PARTIAL);
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(partial, content);
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true });
    // Windows refuses to replace a file that the winner of a race is reading.
    if (!(await holds(folder, file))) throw error;
  }
}

async function removeAbandonedFiles(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    if (!name.endsWith(PARTIAL)) continue;
    const path = join(folder, name);
    // Its writer may have renamed it since the listing.
    const status = await stat(path).catch(() => undefined);
    if (status && Date.now() - status.mtimeMs > ABANDONED_AFTER_MS) await rm(path, { force: true });
  }
}
