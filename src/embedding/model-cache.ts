import { StilltrueError } from "../model/errors.js";
import { downloadModel } from "./download.js";
import { noModel } from "./failure.js";
import { MODEL_NAME } from "./model-identity.js";

export type ProgressListener = (done: number, total: number) => void;

interface Download {
  finished: Promise<void>;
  listeners: Set<ProgressListener>;
  failure?: { error: unknown; at: number };
}

const BACKGROUND_RETRY_MS = 60_000;

const downloads = new Map<string, Download>();

/** Resolves once the model has been downloaded into `folder`. Callers in one process share the transfer. */
export async function fillCache(
  folder: string,
  mode: "wait" | "background" | "never",
  onProgress?: ProgressListener,
): Promise<void> {
  const missing = `The embedding model ${MODEL_NAME} is not in ${folder}`;
  const orFolder = "or name a folder that holds the model.";
  if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) {
    throw noModel(`${missing}, and HF_HUB_OFFLINE forbids downloading it. Unset that, ${orFolder}`);
  }
  if (mode === "never") {
    throw noModel(`${missing}, and this call does not download it. Allow the download once, ${orFolder}`);
  }

  let download = downloads.get(folder);
  const failure = download?.failure;
  // Retrying at once would answer "downloading" for ever, and hide why it never arrives.
  if (mode === "background" && failure && Date.now() - failure.at < BACKGROUND_RETRY_MS) throw failure.error;
  if (!download || failure) download = startDownload(folder);
  if (onProgress) download.listeners.add(onProgress);
  if (mode === "background") {
    throw new StilltrueError(
      "model-downloading",
      `The embedding model ${MODEL_NAME} (24 MB) is being downloaded. Try again in a moment.`,
    );
  }

  // The transfer alone would let the process end under a waiting caller.
  const keepAlive = setInterval(() => undefined, 60_000);
  await download.finished.finally(() => clearInterval(keepAlive));
}

function startDownload(folder: string): Download {
  const listeners = new Set<ProgressListener>();
  const finished = downloadModel(folder, (done, total) => {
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
