import * as z from "zod";
import { fromScopeKey, type Scope } from "../model/scope.js";
import { defineOperation } from "./operation.js";

export interface ScopesResult {
  /** Those that the handle sees and that have a memory, the largest first. */
  scopes: { scope: Scope; live: number; total: number }[];
}

export const scopes = defineOperation({
  input: z.strictObject({ limit: z.int().min(1).max(10_000).default(1000) }),
  access: "anyone",
  async run({ limit }, call): Promise<ScopesResult> {
    const counts = await call.storage.read((db) => db.countByScope(call, limit));
    return { scopes: counts.map(({ scope, live, total }) => ({ scope: fromScopeKey(scope), live, total })) };
  },
});
