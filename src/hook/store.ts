import { openFromFlags } from "../cli/open.js";
import type { Store } from "../store/store.js";
import type { Job } from "./job.js";

/** The handle that `stilltrue mcp` has in this project, but by keywords only. */
export async function openAsAgent({ flags, root }: Job, lockTimeout?: number): Promise<Store> {
  return (await openFromFlags({ ...flags, root, actor: "agent", embedder: "off" }, lockTimeout)).store;
}

export const scopeNameOf = ({ scope }: Store) => JSON.stringify(scope);
