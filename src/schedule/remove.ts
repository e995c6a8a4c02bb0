import type { Notice } from "../model/memory.js";
import { locationOf } from "../storage/database-url.js";
import type { SchedulerName } from "./scheduler.js";
import { findJobs, requireRights, type Target } from "./target.js";

export interface RemoveResult {
  removed: { scheduler: SchedulerName; system: boolean; name: string; path: string }[];
  db: string;
  dryRun: boolean;
  notices: Notice[];
}

const SYSTEM_JOB_LEFT: Notice = {
  code: "system-job",
  message: "This store has a system timer. To end that: sudo stilltrue schedule remove --system",
};

export async function remove(target: Target, dryRun = false): Promise<RemoveResult> {
  const result: RemoveResult = { removed: [], db: locationOf(target.db), dryRun, notices: [] };
  for (const { scheduler, name, path } of await findJobs(target)) {
    if (scheduler.system && !target.system) {
      result.notices.push(SYSTEM_JOB_LEFT);
      continue;
    }
    if (!dryRun) {
      requireRights(scheduler);
      result.notices.push(...(await scheduler.remove(name)));
    }
    result.removed.push({ scheduler: scheduler.name, system: scheduler.system, name, path });
  }
  return result;
}
