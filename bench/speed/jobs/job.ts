import { stilltrueEmbedder } from "../embedder.js";
import { openBuiltStore } from "../systems/stilltrue.js";

export interface StoreJob {
  locomo: string;
  folder: string;
  /** Opens stilltrue with no embedder. */
  keywordsOnly: boolean;
}

export function openStoreOf({ folder, keywordsOnly }: StoreJob, project?: string) {
  return openBuiltStore(folder, keywordsOnly ? false : stilltrueEmbedder, project);
}
