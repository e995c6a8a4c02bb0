import { StilltrueError } from "../../model/errors.js";
import type { Storage } from "../../storage/storage.js";

/** Takes the bytes of earlier erasures out of the store's files, if any are left. Gives what kept it from that. */
export async function finishErasing(storage: Storage): Promise<StilltrueError | undefined> {
  try {
    if ((await storage.read((db) => db.unscrubbedErasures())).length > 0) await storage.scrub();
    return undefined;
  } catch (error) {
    if (error instanceof StilltrueError) return error;
    throw error;
  }
}
