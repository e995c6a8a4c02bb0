import type { Writer } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import type { Call } from "../operation.js";

/** Writes, or in a dry run does all the same work and then rolls it back. */
export async function writeOrRehearse<Result>(
  { storage }: Call,
  dryRun: boolean,
  work: (db: Writer) => Work<Result>,
): Promise<Result> {
  if (!dryRun) return storage.write(work);
  let rehearsed: { result: Result } | undefined;
  const rollBack = new Error("A dry run changes nothing.");
  try {
    return await storage.write(function* (db) {
      rehearsed = { result: yield* work(db) };
      throw rollBack;
    });
  } catch (error) {
    if (error === rollBack && rehearsed) return rehearsed.result;
    throw error;
  }
}
