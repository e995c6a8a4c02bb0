import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { cachedModelFolder } from "../embedding/model-files.js";
import { toIso } from "../model/presentation.js";
import { defaultBackupFolder, findBackups } from "../operations/backups/folders.js";
import { type Examination, examine } from "../operations/doctor/examine.js";
import { diagnoseAccess, diagnosePlace, diagnosePrivacy, obstacleTo } from "../operations/doctor/files.js";
import { type Diagnosis, type DoctorFinding, toFinding } from "../operations/doctor/finding.js";
import { fixedBetween, mendAll } from "../operations/doctor/mend.js";
import { diagnoseFailure, NO_ACCESS, noStore } from "../operations/doctor/unopened.js";
import type { Counts } from "../operations/doctor/upkeep.js";
import * as field from "../operations/input/fields.js";
import { parseInput } from "../operations/input/parse.js";
import { settingsInput } from "../operations/input/settings.js";
import { inspectSqlite } from "../storage/sqlite/inspection/inspect.js";
import type { Repairs } from "../storage/sqlite/inspection/inspection.js";
import { repairSqlite } from "../storage/sqlite/inspection/repairs.js";
import { openSqlite } from "../storage/sqlite/storage.js";
import type { Storage } from "../storage/storage.js";
import { allowanceKeyPath, configPath, defaultStorePath } from "./locations.js";

export type { DoctorFinding };

const doctorInput = settingsInput.pick({ allowContactDetails: true, lockTimeout: true }).extend({
  db: field
    .text(4096)
    .refine((db) => !/^(?::memory:$|[a-z][a-z0-9+]+:\/\/)/i.test(db), "must be the path of a store's file")
    .optional(),
  fix: z.boolean().default(false).describe("Mends what is safe to mend."),
  backupFolder: field.text(4096).optional().describe("Where backups go, if not beside the store."),
});

export type DoctorOptions = z.input<typeof doctorInput>;

export interface DoctorResult {
  /** No problem remains. There may be advice. */
  healthy: boolean;
  paths: { purpose: string; path: string; exists: boolean }[];
  /** What was fixed, then problems, then advice. */
  findings: DoctorFinding[];
  /** Of the store's file and its log. */
  bytes: number;
  /** Across all scopes. Null if the store cannot be read, as are the two below. */
  counts: Counts | null;
  lastBackup: { at: string; path: string } | null;
  lastUpkeep: { at: string; failed: string[] } | null;
}

type Visit = z.output<typeof doctorInput> & { db: string; now: number };

/** SQLite keeps them beside the file that a link leads to. */
function filesOf(db: string): [store: string, log: string, logIndex: string] {
  const real = existsSync(db) ? realpathSync(db) : db;
  return [real, `${real}-wal`, `${real}-shm`];
}

async function lookInside(visit: Visit): Promise<Examination> {
  const absent = { diagnoses: [noStore(visit.db !== defaultStorePath())] };
  const obstacle = obstacleTo(visit.db, "read");
  if (obstacle) return obstacle === "EACCES" ? { diagnoses: [NO_ACCESS] } : absent;
  try {
    const inspection = await inspectSqlite(visit.db, visit.lockTimeout);
    return inspection ? await examine(inspection, visit).finally(inspection.close) : absent;
  } catch (error) {
    return { diagnoses: [diagnoseFailure(error)] };
  }
}

/** The one that the next backup goes to comes first. */
function backupFoldersOf(
  { db, backupFolder }: Visit,
  contents: Examination["contents"],
): [string, ...string[]] {
  const next = resolve(backupFolder ?? defaultBackupFolder(db));
  return [next, ...(contents?.notes.backupFolders ?? []).filter((folder) => folder !== next)];
}

async function look(visit: Visit): Promise<Examination> {
  const { diagnoses, contents } = await lookInside(visit);
  // Any other folder is the user's own affair, and so is a file that may not be a store.
  const ours = [...(visit.db === defaultStorePath() ? [dirname(visit.db)] : []), allowanceKeyPath()];
  if (!contents) return { diagnoses: [...diagnosePrivacy(ours), ...diagnoses] };

  const files = filesOf(visit.db);
  const folders = backupFoldersOf(visit, contents);
  const backups = (await findBackups(folders)).files.filter(
    ({ storeId }) => storeId === contents.notes.storeId,
  );
  return {
    contents,
    diagnoses: [
      ...diagnosePrivacy([...ours, ...files, ...backups.map(({ path }) => path)]),
      ...diagnoseAccess([dirname(files[0]), ...files, folders[0]]),
      ...diagnoses,
      ...diagnosePlace(files[0]),
    ],
  };
}

async function mend(diagnoses: readonly Diagnosis[], visit: Visit): Promise<Diagnosis[]> {
  const { db, lockTimeout } = visit;
  let storage: Storage | undefined;
  let repairs: Repairs | undefined;
  try {
    return await mendAll(diagnoses, {
      ...visit,
      storage: async () => (storage ??= await openSqlite(db, lockTimeout)),
      repairs: async () => (repairs ??= await repairSqlite(db, lockTimeout)),
    });
  } finally {
    await repairs?.close();
    await storage?.close();
  }
}

function pathsOf(db: string, backupFolders: readonly string[]): DoctorResult["paths"] {
  const [, log, logIndex] = filesOf(db);
  return [
    { purpose: "store", path: db },
    { purpose: "log", path: log },
    { purpose: "log-index", path: logIndex },
    ...backupFolders.map((path) => ({ purpose: "backups", path })),
    { purpose: "model-cache", path: cachedModelFolder() },
    { purpose: "allow-key", path: allowanceKeyPath() },
    { purpose: "config", path: configPath() },
  ].map((entry) => ({ ...entry, exists: existsSync(entry.path) }));
}

/**
 * Examines a whole store, also one that cannot be opened. Without `fix` it changes nothing.
 *
 * @example
 * const { healthy, findings } = await doctor({ db: "memory.db", fix: true });
 */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const input = parseInput(doctorInput, options);
  const visit = { ...input, db: resolve(input.db ?? defaultStorePath()), now: Date.now() };
  const before = await look(visit);
  const mends = visit.fix && before.diagnoses.some((diagnosis) => diagnosis.mend);
  const failures = mends ? await mend(before.diagnoses, visit) : [];
  const { diagnoses, contents } = mends ? await look(visit) : before;
  const problems = [...diagnoses, ...failures].filter(({ level }) => level === "problem");
  const left = [...problems, ...diagnoses.filter(({ level }) => level === "advice")];
  const { lastBackup, lastUpkeep } = contents?.notes ?? {};
  const [file, log] = filesOf(visit.db);
  return {
    healthy: problems.length === 0,
    paths: pathsOf(visit.db, backupFoldersOf(visit, contents)),
    findings: [...fixedBetween(before.diagnoses, diagnoses), ...left.map((one) => toFinding(one))],
    bytes: [file, log].filter(existsSync).reduce((sum, path) => sum + statSync(path).size, 0),
    counts: contents?.counts ?? null,
    lastBackup: lastBackup ? { at: toIso(lastBackup.at), path: lastBackup.path } : null,
    lastUpkeep: lastUpkeep ? { at: toIso(lastUpkeep.at), failed: lastUpkeep.failed } : null,
  };
}
