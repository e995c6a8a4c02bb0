import { existsSync } from "node:fs";
import { isDatabaseUrl } from "../../storage/database-url.js";
import type { Store } from "../../store/store.js";
import { openFromFlags } from "../open.js";
import type { Job } from "./job.js";

/** The handle that `stilltrue mcp` has in this project, but by keywords only. */
export async function openAsAgent({ flags, root }: Job, lockTimeout?: number): Promise<Store> {
  return (await openFromFlags({ ...flags, root, actor: "agent", embedder: "off" }, lockTimeout)).store;
}

/** Only to read is no reason to make a file. Whether a URL has a store would take a connection of its own to learn. */
export const mayHaveStore = ({ db }: Job) => isDatabaseUrl(db) || existsSync(db);

export const scopeNameOf = ({ scope }: Store) => JSON.stringify(scope);
