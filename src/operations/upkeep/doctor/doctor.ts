import { existsSync, readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { StilltrueError } from "../../../model/errors.js";
import { toIso } from "../../../model/presentation.js";
import { cachedModelFolder, MULTILINGUAL_MODEL } from "../../../search/embedders/model-files.js";
import type { Repairs } from "../../../storage/inspection.js";
import {
  conversationFolder,
  isDatabaseUrl,
  localFolderOf,
  locationOf,
  readDatabaseUrl,
} from "../../../storage/location.js";
import { openStorage } from "../../../storage/open.js";
import { requireBinding } from "../../../storage/sqlite/connect.js";
import { inspectSqlite, repairSqlite } from "../../../storage/sqlite/inspection.js";
import type { Storage } from "../../../storage/storage.js";
import { decodeText } from "../../../util/encoding.js";
import { sizeOf } from "../../../util/files.js";
import { ownProjectsFolder } from "../../access/projects.js";
import { defaultBackupFolder, findBackups } from "../../backup/folders.js";
import * as field from "../../input/fields.js";
import { parseInput, settingsInput } from "../../input/parse.js";
import {
  allowanceKeyPath,
  configPath,
  defaultStorePath,
  setupReceiptsPath,
  storeInput,
} from "../../locations.js";
import {
  diagnoseAccess,
  diagnoseFailure,
  diagnosePlace,
  diagnosePrivacy,
  type Examination,
  examine,
  type MemoryCounts,
  NO_ACCESS,
  noStore,
  obstacleTo,
} from "./examine.js";
import { type Diagnosis, type DoctorFinding, fixedBetween, problem, toFinding } from "./finding.js";

const doctorInput = storeInput.extend({
  allowContactDetails: settingsInput.shape.allowContactDetails,
  fix: z
    .boolean()
    .default(false)
    .describe(
      "Fixes what is safe to fix. It deletes no memory and makes none live again, and other processes can go on writing.",
    ),
  embedder: z
    .enum(["local", "multilingual", "other"])
    .default("local")
    .describe(
      "Which embedder the store is used with. Only the default one gets advice about other languages.",
    ),
  backupFolder: field.text(4096).optional().describe("Where backups go, if not beside the store."),
});

export type DoctorOptions = z.input<typeof doctorInput>;

export interface DoctorResult {
  /** True if no problem remains. There may still be advice. */
  healthy: boolean;
  /** The files and folders that stilltrue writes to, each with its purpose, such as `store`, `backups` or `config`. */
  paths: { purpose: string; path: string; exists: boolean }[];
  /** What was fixed, then problems, then advice. */
  findings: DoctorFinding[];
  /** The size of the store's file and its log, or on PostgreSQL of its tables and indexes. */
  bytes: number;
  /** The memories of all scopes. Null if the store cannot be read. */
  counts: MemoryCounts | null;
  /** Null if there has been none, or the store cannot be read. */
  lastBackup: { at: string; path: string } | null;
  /** `failed` names the steps that failed. Null if there has been none, or the store cannot be read. */
  lastUpkeep: { at: string; failed: string[] } | null;
}

/** `db` opens the store, and `location` is fit to show. */
type Visit = z.output<typeof doctorInput> & { location: string; now: number };

/** SQLite keeps them beside the file that a link leads to. */
function filesOf(db: string): [store: string, log: string, logIndex: string] | [] {
  if (isDatabaseUrl(db)) return [];
  const real = existsSync(db) ? realpathSync(db) : db;
  return [real, `${real}-wal`, `${real}-shm`];
}

async function lookInside(visit: Visit): Promise<Examination> {
  if (isDatabaseUrl(visit.db))
    return (await import("./postgres.js")).examinePostgres(readDatabaseUrl(visit.db), visit);
  requireBinding();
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

function holdsPassword(config: string): boolean {
  const text = obstacleTo(config, "read") ? "" : decodeText(readFileSync(config));
  return /:\/\/[^/:"]*:[^/"]+@|[?&]password=/.test(text);
}

async function look(visit: Visit): Promise<Examination> {
  const { diagnoses, contents, bytes } = await lookInside(visit);
  // Any other folder is the user's own affair, and so is a file that may not be a store.
  const ours = [
    ...(visit.db === defaultStorePath() || isDatabaseUrl(visit.db) ? [localFolderOf(visit.db)] : []),
    allowanceKeyPath(),
    ...[configPath()].filter(holdsPassword),
  ];
  if (!contents) return { diagnoses: [...diagnosePrivacy(ours), ...diagnoses] };

  const files = filesOf(visit.db);
  const folders = backupFoldersOf(visit, contents);
  const backups = (await findBackups(folders)).files.filter(
    ({ storeId }) => storeId === contents.notes.storeId,
  );
  return {
    contents,
    bytes,
    diagnoses: [
      ...diagnosePrivacy([...ours, ...files, ...backups.map(({ path }) => path)]),
      ...diagnoseAccess([localFolderOf(files[0] ?? visit.db), ...files, folders[0]]),
      ...diagnoses,
      ...(files[0] ? diagnosePlace(files[0]) : []),
    ],
  };
}

async function repairsFor(db: string, lockTimeout: number): Promise<Repairs> {
  if (!isDatabaseUrl(db)) return repairSqlite(db, lockTimeout);
  const { repairPostgres } = await import("../../../storage/postgres/inspection.js");
  return repairPostgres(readDatabaseUrl(db), lockTimeout);
}

/** Stops at the first that the store refuses, since later repairs build on earlier ones. Gives that failure. */
async function mend(diagnoses: readonly Diagnosis[], visit: Visit): Promise<Diagnosis[]> {
  const { db, lockTimeout } = visit;
  let storage: Storage | undefined;
  let repairs: Repairs | undefined;
  const workshop = {
    ...visit,
    storage: async () => (storage ??= await openStorage(db, lockTimeout)),
    repairs: async () => (repairs ??= await repairsFor(db, lockTimeout)),
  };
  let current: Diagnosis | undefined;
  try {
    for (current of diagnoses) await current.mend?.(workshop);
    return [];
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    const remedy = 'Remove the cause, and run "stilltrue doctor --fix" again.';
    return [problem("fix-failed", `The repairs stopped at ${current?.code}. ${error.message}`, remedy)];
  } finally {
    await repairs?.close();
    await storage?.close();
  }
}

function pathsOf(
  { location, embedder }: Visit,
  isOnServer: boolean,
  backupFolders: string[],
): DoctorResult["paths"] {
  const [, log, logIndex] = filesOf(location);
  const conversations = conversationFolder(location);
  // A hook that cannot tell which store is meant keeps its notes with the default one.
  const strayConversations = [conversationFolder(defaultStorePath())].filter(existsSync);
  const byPurpose = {
    ...(log && logIndex
      ? { log: [log], "log-index": [logIndex] }
      : { "local-folder": [localFolderOf(location)], projects: [ownProjectsFolder(location)] }),
    backups: backupFolders,
    conversations: [...new Set([conversations, ...strayConversations])],
    "model-cache": [
      cachedModelFolder(),
      ...[cachedModelFolder(MULTILINGUAL_MODEL)].filter(
        (folder) => embedder === "multilingual" || existsSync(folder),
      ),
    ],
    "allow-key": [allowanceKeyPath()],
    "setup-record": [setupReceiptsPath()],
    config: [configPath()],
  };
  return [
    { purpose: "store", path: location, exists: isOnServer || existsSync(location) },
    ...Object.entries(byPurpose).flatMap(([purpose, paths]) =>
      paths.map((path) => ({ purpose, path, exists: existsSync(path) })),
    ),
  ];
}

/**
 * Examines a whole store, also one that cannot be opened. Without `fix` it changes nothing.
 *
 * @example
 * const { healthy, findings } = await doctor({ db: "memory.db", fix: true });
 */
export async function doctor(options: DoctorOptions = {}): Promise<DoctorResult> {
  const input = parseInput(doctorInput, options);
  const { db } = input;
  const visit = { ...input, location: locationOf(db), now: Date.now() };
  const before = await look(visit);
  const mends = visit.fix && before.diagnoses.some((diagnosis) => diagnosis.mend);
  const failures = mends ? await mend(before.diagnoses, visit) : [];
  const { diagnoses, contents, bytes } = mends ? await look(visit) : before;
  const problems = [...diagnoses, ...failures].filter(({ level }) => level === "problem");
  const left = [...problems, ...diagnoses.filter(({ level }) => level === "advice")];
  const { lastBackup, lastUpkeep } = contents?.notes ?? {};
  const files = filesOf(db).slice(0, 2).filter(existsSync);
  return {
    healthy: problems.length === 0,
    paths: pathsOf(visit, bytes !== undefined, backupFoldersOf(visit, contents)),
    findings: [...fixedBetween(before.diagnoses, diagnoses), ...left.map((one) => toFinding(one))],
    bytes: bytes ?? files.reduce((sum, path) => sum + sizeOf(path), 0),
    counts: contents?.counts ?? null,
    lastBackup: lastBackup ? { at: toIso(lastBackup.at), path: lastBackup.path } : null,
    lastUpkeep: lastUpkeep ? { at: toIso(lastUpkeep.at), failed: lastUpkeep.failed } : null,
  };
}
