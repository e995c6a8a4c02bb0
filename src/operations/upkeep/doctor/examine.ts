import { accessSync, chmodSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { sep } from "node:path";
import type { UpkeepNotes } from "../../../model/bookkeeping.js";
import { StilltrueError } from "../../../model/errors.js";
import { hasLostData, type Inspection, type SchemaFault } from "../../../storage/inspection.js";
import { unfitFileSystemOf } from "../../../storage/location.js";
import { counted } from "../../../text/display/values.js";
import { codeOf } from "../../../util/errors.js";
import { DAY } from "../../../util/time.js";
import { finishErasing } from "../../erase/removal.js";
import { advice, type Diagnosis, type ExamineOptions, fixable, problem } from "./finding.js";
import { diagnoseChains, diagnoseRows } from "./rows.js";

const MOVE =
  'Run "stilltrue backup create FOLDER", then restore that backup with --db set to a permanent path on a local disk.';

function isTemporary(path: string): boolean {
  return [tmpdir(), "/tmp", "/var/tmp"].some(
    (folder) => existsSync(folder) && path.startsWith(realpathSync(folder) + sep),
  );
}

/** `path` has its links resolved. */
export function* diagnosePlace(path: string): Generator<Diagnosis> {
  const { kind, name } = unfitFileSystemOf(path) ?? {};
  if (kind === "network") {
    const message = `The store is on a network drive (${name}), where locks can fail and damage it.`;
    yield problem("network-drive", message, MOVE);
  } else if (kind === "memory") {
    // Whoever picks the temporary folder knows that it does not last.
    const tell = isTemporary(path) ? advice : problem;
    yield tell("tmpfs", `The store is on ${name}, which a restart empties.`, MOVE);
  } else if (isTemporary(path)) {
    yield advice("temporary-folder", "The store is in a temporary folder, which the system clears.", MOVE);
  }
}

/** The code of the error that keeps this user from it, if any does. */
export function obstacleTo(path: string, use: "read" | "write"): string | undefined {
  try {
    accessSync(path, use === "read" ? constants.R_OK : constants.W_OK);
    return undefined;
  } catch (error) {
    return codeOf(error);
  }
}

export function* diagnoseAccess(paths: readonly string[]): Generator<Diagnosis> {
  const closed = paths.filter((path) => existsSync(path) && obstacleTo(path, "write"));
  if (closed.length === 0) return;
  yield problem(
    "read-only",
    `You cannot write to ${[...new Set(closed)].join(", ")}.`,
    "Give yourself that right with chmod or chown, or run stilltrue as the owner.",
  );
}

export function* diagnosePrivacy(paths: readonly string[]): Generator<Diagnosis> {
  const user = process.geteuid?.();
  // Windows has no modes.
  if (user === undefined) return;
  const open = paths.flatMap((path) => {
    const file = existsSync(path) && statSync(path);
    return file && file.mode & 0o077 ? [{ path, mode: file.mode & 0o777, owner: file.uid }] : [];
  });
  const tell = (files: typeof open) =>
    `Other users have access to ${files.map(({ path, mode }) => `${path} (mode ${mode.toString(8)})`).join(", ")}.`;
  const own = open.filter(({ owner }) => user === 0 || owner === user);
  const foreign = open.filter((file) => !own.includes(file));
  if (own.length > 0) {
    yield fixable("permissions", tell(own), "makes that private", async () => {
      // A log goes when its last user closes the store.
      for (const { path, mode } of own) if (existsSync(path)) chmodSync(path, mode & 0o700);
    });
  }
  if (foreign.length > 0)
    yield problem("permissions", tell(foreign), 'Have the owner run "chmod go=" on that.');
}

const OLD_AFTER_DAYS = 7;

/** Fewer than this cost too little to mention. */
const DEAD_WORTH_TELLING = 100;

const BACK_UP = 'Run "stilltrue backup create", or "stilltrue schedule install" for one each day.';

export interface MemoryCounts {
  total: number;
  live: number;
  pending: number;
  /** Expired, rejected, superseded, forgotten or archived. */
  dead: number;
}

function* diagnoseUpkeep(
  { lastBackup, lastUpkeep }: Partial<UpkeepNotes>,
  { live, dead }: MemoryCounts,
  now: number,
): Generator<Diagnosis> {
  const daysSince = ({ at }: { at: number }) => Math.floor((now - at) / DAY);

  if (dead >= DEAD_WORTH_TELLING && dead > live) {
    yield advice(
      "mostly-dead",
      `${dead} memories are expired, rejected or retired, and only ${live} ${live === 1 ? "is" : "are"} live.`,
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
      'Run "stilltrue maintain", which says why.',
    );
  }
}

const RESTORE =
  'Run "stilltrue backup list", then "stilltrue backup restore PATH", which keeps a copy of this store.';

export interface Examination {
  /** In the order in which they are to be mended. */
  diagnoses: Diagnosis[];
  /** Absent when the store cannot be read, and so must not be touched. */
  contents?: { counts: MemoryCounts; notes: Partial<UpkeepNotes> };
  /** Its size, if a server tells it. */
  bytes?: number;
}

const lacking = (faults: readonly SchemaFault[]) =>
  `Missing from the schema, or changed: ${faults.map(({ type, name }) => `${type} ${name}`).join(", ")}.`;

async function* diagnoseContents(
  inspection: Inspection,
  faults: readonly SchemaFault[],
  options: ExamineOptions,
): AsyncGenerator<Diagnosis> {
  const mode = await inspection.wrongJournalMode();
  if (mode !== undefined) {
    const message = `The journal mode is ${mode}, in which readers and writers block each other.`;
    yield fixable("journal-mode", message, "sets it to WAL", ({ storage }) => storage());
  }

  const guard = faults.filter(({ name }) => name === "one_holder_per_key");
  const blocked = guard.length > 0 && (await inspection.rivalHolders()).length > 0 ? guard : [];
  const rebuildable = faults.filter((fault) => !blocked.includes(fault));
  if (rebuildable.length > 0) {
    yield fixable("schema", lacking(rebuildable), "rebuilds that", async ({ repairs }) =>
      (await repairs()).rebuild(rebuildable),
    );
  }
  if (blocked.length > 0)
    yield problem(
      "schema",
      lacking(blocked),
      'First forget the extra memories that share a key, then run "stilltrue doctor --fix".',
    );

  const rows = await inspection.orphanedRows();
  if (rows > 0) {
    const message = `${counted(rows, "event, link or other row refers", "events, links or other rows refer")} to a row that is gone.`;
    yield fixable("foreign-keys", message, "deletes those rows", async ({ repairs }) =>
      (await repairs()).deleteOrphanedRows(),
    );
  }

  yield* diagnoseChains(inspection);
  yield* diagnoseRows(inspection, options);

  const entries = await inspection.orphanedEntries();
  if (entries > 0) {
    const message = `${counted(entries, "index entry is", "index entries are")} left from what was deleted or reworded by hand.`;
    yield fixable("orphaned-entries", message, "removes such entries", async ({ storage }) =>
      (await storage()).write((db) => db.sweepIndexes()),
    );
  }

  if ((await inspection.unfinishedErasures()) > 0) {
    const message = "The bytes of something that was erased may still be in the store's files.";
    const effect = "removes them, once no other process is in the middle of a read";
    yield fixable("unfinished-erasure", message, effect, async ({ storage }) => {
      const obstacle = await finishErasing(await storage());
      if (obstacle) throw obstacle;
    });
  }
}

/** All that can be learned from inside a store. */
export async function examine(inspection: Inspection, options: ExamineOptions): Promise<Examination> {
  const [damage] = await inspection.damage();
  if (damage !== undefined) {
    const detail = damage.split("\n").at(-1);
    return { diagnoses: [problem("damaged", `The store fails its integrity check: ${detail}.`, RESTORE)] };
  }
  const faults = await inspection.schemaFaults();
  if (hasLostData(faults)) return { diagnoses: [problem("damaged", lacking(faults), RESTORE)] };

  const diagnoses: Diagnosis[] = [];
  for await (const diagnosis of diagnoseContents(inspection, faults, options)) diagnoses.push(diagnosis);
  const byStatus = await inspection.countByStatus(options.now);
  const { live = 0, pending = 0 } = byStatus;
  const total = Object.values(byStatus).reduce((sum, count) => sum + count, 0);
  const counts = { total, live, pending, dead: total - live - pending };
  const notes = await inspection.notes();
  return {
    diagnoses: [...diagnoses, ...diagnoseUpkeep(notes, counts, options.now)],
    contents: { counts, notes },
  };
}

export const NO_ACCESS = problem(
  "no-access",
  "You have no permission to read the store, or to create its log in its folder.",
  "Check the permissions of the file and of its folders, or run stilltrue as the owner.",
);

const BY_CODE: Record<string, Diagnosis> = {
  storage: problem("damaged", "The store is damaged, or its disk is failing.", RESTORE),
  "not-a-store": problem(
    "not-a-store",
    "This is a folder or another program's file, or a store whose start is overwritten.",
    'Name the store with --db. If this was it, run "stilltrue backup restore PATH".',
  ),
  "newer-store": problem(
    "newer-store",
    "A newer version of stilltrue wrote this store.",
    "Upgrade stilltrue.",
  ),
  locked: problem(
    "locked",
    "Another process has locked the store, even for reading.",
    "End that process, or try again.",
  ),
  "disk-full": problem("disk-full", "The disk or quota that holds the store is full.", "Free some space."),
  "read-only": NO_ACCESS,
};

/** What a failure to open or read the store says about it. A fault of our own is thrown on. */
export function diagnoseFailure(error: unknown): Diagnosis {
  const diagnosis = error instanceof StilltrueError && BY_CODE[error.code];
  if (!diagnosis) throw error;
  return diagnosis;
}

/** A new user has no store yet. Whoever names one expects it to be there. */
export function noStore(isNamed: boolean): Diagnosis {
  return (isNamed ? problem : advice)(
    "no-store",
    "There is no store in this place.",
    '"stilltrue remember" starts one. If you had one, check --db, or run "stilltrue backup restore PATH".',
  );
}
