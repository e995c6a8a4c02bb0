import { hash } from "node:crypto";
import * as z from "zod";
import { StilltrueError } from "../../model/errors.js";
import type { MemoryRecord } from "../../model/record.js";

export const previewInput = z
  .string()
  .max(100)
  .optional()
  .describe(
    "The preview from a dry run's answer. The call then fails as stale if it would affect other memories than the dry run showed.",
  );

/** Gives a dry run a digest of the ids that it would affect, and fails a real call whose ids no longer have that digest. */
export function holdToPreview(
  taken: readonly Pick<MemoryRecord, "id">[],
  { dryRun, preview }: { dryRun: boolean; preview?: string | undefined },
): { preview?: string } {
  const mark = hash("sha256", JSON.stringify(taken.map(({ id }) => id).sort()), "base64url");
  if (dryRun) return { preview: mark };
  if (preview === undefined || preview === mark) return {};
  throw new StilltrueError(
    "stale",
    "The store has changed since the preview, so nothing was done. Preview it again.",
  );
}
