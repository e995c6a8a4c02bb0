import type { Erasure } from "../../model/erasure.js";
import type { Call } from "../operation.js";

export interface BackupHolding {
  path: string;
  status: "holds" | "scrubbed" | "unreadable";
}

export async function settleBackups(
  _call: Call,
  _erasures: readonly Erasure[],
  _options: { dryRun: boolean; scrub: boolean },
): Promise<BackupHolding[]> {
  return [];
}
