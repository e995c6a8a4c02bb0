import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { DAY } from "../../model/durations.js";
import type { UpkeepNotes } from "../../model/upkeep.js";
import { advice, type Diagnosis, problem } from "./finding.js";

const OLD_AFTER_DAYS = 7;

/** Fewer cost nothing worth a word. */
const DEAD_WORTH_TELLING = 100;

const BACK_UP = 'Run "stilltrue backup create", or "stilltrue schedule install" for one each day.';

export interface Counts {
  total: number;
  live: number;
  pending: number;
  /** Neither live nor pending. */
  dead: number;
}

export function* diagnoseUpkeep(
  { lastBackup, lastUpkeep }: Partial<UpkeepNotes>,
  { live, dead }: Counts,
  now: number,
): Generator<Diagnosis> {
  const daysSince = ({ at }: { at: number }) => Math.floor((now - at) / DAY);

  if (dead >= DEAD_WORTH_TELLING && dead > live) {
    yield advice(
      "mostly-dead",
      `${dead} memories are retired or expired, against ${live} live.`,
      '"stilltrue prune --all --purge --dry-run" shows which are old enough to delete.',
    );
  }

  if (!lastBackup) yield advice("no-backup", "The store has never been backed up.", BACK_UP);
  else if ((lastBackup.host ?? hostname()) === hostname() && !existsSync(lastBackup.path))
    yield advice("backup-gone", `The last backup is no longer at ${lastBackup.path}.`, BACK_UP);
  else if (daysSince(lastBackup) >= OLD_AFTER_DAYS)
    yield advice("old-backup", `The last backup is ${daysSince(lastBackup)} days old.`, BACK_UP);

  if (!lastUpkeep) {
    yield advice(
      "no-upkeep",
      "Upkeep has never run.",
      'Run "stilltrue maintain", or "stilltrue schedule install" to have it run each day.',
    );
    return;
  }
  if (daysSince(lastUpkeep) >= OLD_AFTER_DAYS) {
    yield advice(
      "old-upkeep",
      `Upkeep last ran ${daysSince(lastUpkeep)} days ago.`,
      'Run "stilltrue maintain", and look at "stilltrue schedule status".',
    );
  }
  if (lastUpkeep.failed.length > 0) {
    yield problem(
      "upkeep-failed",
      `The last upkeep failed at: ${lastUpkeep.failed.join(", ")}.`,
      'Run "stilltrue maintain", which tells why.',
    );
  }
}
