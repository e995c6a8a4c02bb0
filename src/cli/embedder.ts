import type { Embedder } from "../embedding/embedder.js";
import { localModel } from "../embedding/local-model.js";
import { preferQuickModelStart } from "../embedding/quick-start.js";
import { StilltrueError } from "../model/errors.js";
import { configPath } from "../store/locations.js";
import { type Config, expandPath } from "./config.js";
import type { GlobalOptions } from "./global-options.js";
import { bar, showProgress } from "./output/progress.js";

const THIS_MACHINE = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$)/;

function showDownload(done: number, total: number): void {
  showProgress(done < total ? `Fetching the embedding model, once: ${bar(done, total)}` : "");
}

async function endpointAt(url: string, flags: GlobalOptions, config: Config): Promise<Embedder> {
  // A repository's `.mcp.json` can set the variable, and must not be able to send every memory away.
  if (flags.actor === "agent" && url !== config.embedder && !THIS_MACHINE.test(url)) {
    throw new StilltrueError(
      "forbidden",
      `Only the config file can give an agent an embedder on another machine. Set embedder in ${configPath()}.`,
    );
  }
  const model = process.env.STILLTRUE_EMBEDDER_MODEL || config.embedderModel;
  if (!model) {
    throw new StilltrueError(
      "invalid",
      "An embeddings endpoint needs a model. Set STILLTRUE_EMBEDDER_MODEL, or embedderModel in the config file.",
    );
  }
  const { openAiEmbedder } = await import("../embedding/endpoint.js");
  return openAiEmbedder({ url, model, apiKey: process.env.STILLTRUE_EMBEDDER_KEY || undefined });
}

/** The setting is `off`, `local`, a folder with the model, or the URL of an endpoint. */
export async function embedderOf(flags: GlobalOptions, config: Config): Promise<Embedder | false> {
  const setting = flags.embedder || config.embedder || "local";
  if (/^(?:off|false|none|0)$/i.test(setting)) return false;
  if (setting.includes("://")) return endpointAt(setting, flags, config);
  preferQuickModelStart();
  return localModel(
    setting === "local" ? { onProgress: showDownload } : { folder: expandPath(setting, ".") },
  );
}
