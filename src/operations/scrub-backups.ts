import { existsSync } from "node:fs";
import * as z from "zod";
import { isDump } from "../storage/copies.js";
import { erasuresMissingFrom } from "./backups/copies.js";
import { type BackupHolding, holdsAny, visitBackups } from "./backups/erasures.js";
import { type Call, defineOperation } from "./operation.js";

export interface ScrubBackupsResult {
  /** Those that lack later erasures, or did. In a dry run they are `behind`. */
  backups: (Omit<BackupHolding, "status"> & { status: "behind" | "scrubbed" | "unreadable" })[];
  /** The missing folders that the store no longer looks for. */
  forgotten: string[];
  dryRun: boolean;
}

async function forgetMissingFolders({ storage }: Call, dryRun: boolean): Promise<string[]> {
  const noted = (await storage.read((db) => db.note("backupFolders"))) ?? [];
  const missing = noted.filter((folder) => !existsSync(folder));
  if (dryRun || missing.length === 0) return missing;
  await storage.write(function* (db) {
    const folders = (yield* db.note("backupFolders")) ?? [];
    const remaining = folders.filter((folder) => !missing.includes(folder));
    yield* db.saveNote("backupFolders", remaining);
  });
  return missing;
}

export const scrubBackups = defineOperation({
  input: z.strictObject({
    dryRun: z.boolean().default(false).describe("Only tells which backups would be rewritten."),
    forgetMissing: z.boolean().default(false).describe("Stops looking for backup folders that are gone."),
  }),
  access: "person",
  async run({ dryRun, forgetMissing }, call): Promise<ScrubBackupsResult> {
    const forgotten = forgetMissing ? await forgetMissingFolders(call, dryRun) : [];
    const visited = await visitBackups(call, {
      dryRun,
      scrub: true,
      isAffected: async (path, erasures) =>
        isDump(path) ? holdsAny(path, erasures) : (await erasuresMissingFrom(path, erasures)).length > 0,
    });
    const backups = visited
      .filter(({ path }) => !forgotten.includes(path))
      .map((one) => ({ ...one, status: one.status === "holds" ? ("behind" as const) : one.status }));
    return { backups, forgotten, dryRun };
  },
});
