import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, extname, join, parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import type { Erasure } from "../../model/bookkeeping.js";
import { StilltrueError } from "../../model/errors.js";
import { isDatabaseUrl, localFolderOf, shortNameOf } from "../../storage/location.js";
import { publish } from "../../storage/sqlite/backup.js";
import { explainFailure } from "../../storage/sqlite/failures.js";
import { claimScratchFolder, type ScratchFolder } from "../../storage/sqlite/scratch-folder.js";
import type { Reader } from "../../storage/storage.js";
import type { Work } from "../../storage/work.js";
import { attempt } from "../../util/errors.js";
import { PRIVATE, showPath } from "../../util/files.js";

/** A restore keeps the store that it replaces: as a checked copy (`replaced`), or else byte for byte (`damaged`). */
export type BackupKind = "backup" | "replaced" | "damaged";

/** What a name such as `memory-3f9a1c2e-20270105T031500Z-0042.db` says. */
interface BackupName {
  stem: string;
  storeId: string;
  at: number;
  /** Counts a store's copies in one folder. Unlike the clock, it never goes back. */
  serial: number;
  kind: BackupKind;
  ending: "db" | "dump";
}

export interface BackupFile extends BackupName {
  path: string;
}

const NAME =
  /^(.+)-([0-9a-f]{8})-(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)-(\d{4,9})(?:\.(replaced|damaged))?\.(db|dump)$/s;

/** Short enough to leave room for the rest within a file name's 255 bytes. */
export function backupStemOf(location: string): string {
  return isDatabaseUrl(location) ? shortNameOf(location) : [...parse(location).name].slice(0, 48).join("");
}

export const endingFor = (location: string): BackupName["ending"] =>
  isDatabaseUrl(location) ? "dump" : "db";

export function backupPathOf(
  folder: string,
  { stem, storeId, at, serial, kind, ending }: BackupName,
): string {
  const time = new Date(at).toISOString().replace(/[-:]|\.\d+/g, "");
  const last = kind === "backup" ? ending : `${kind}.${ending}`;
  return join(folder, `${stem}-${storeId}-${time}-${String(serial).padStart(4, "0")}.${last}`);
}

export function readBackupName(name: string): BackupName | undefined {
  const [, stem = "", storeId = "", year, month, hour, minute, second, serial, kind = "backup", ending] =
    NAME.exec(name) ?? [];
  const at = Date.parse(`${year}-${month}-${hour}:${minute}:${second}`);
  if (!stem || Number.isNaN(at)) return undefined;
  return { stem, storeId, at, serial: Number(serial), kind, ending } as BackupName;
}

/** Of any store, and for each the last made first. */
export function backupsIn(folder: string): BackupFile[] {
  return readdirSync(folder)
    .flatMap((entry) => {
      const name = readBackupName(entry);
      return name ? [{ ...name, path: join(folder, entry) }] : [];
    })
    .sort((a, b) => a.storeId.localeCompare(b.storeId) || b.serial - a.serial || b.at - a.at);
}

/** Gives what kept a step on this path from working, so that one bad file does not stop the work on the others. */
export async function attemptOn<Result>(
  path: string,
  step: () => Result | Promise<Result>,
): Promise<Result | StilltrueError> {
  try {
    return await step();
  } catch (error) {
    const failure = explainFailure(error, path);
    if (failure instanceof StilltrueError) return failure;
    // A failing disk or a lost mount has many codes.
    if (error instanceof Error && "code" in error) return new StilltrueError("storage", error.message);
    throw error;
  }
}

/** The same, but a tool that is missing or too old says nothing about one file, and so ends the work. */
export async function attemptToRead<Result>(
  path: string,
  step: () => Promise<Result>,
): Promise<Result | StilltrueError> {
  const outcome = await attemptOn(path, step);
  if (failed(outcome) && outcome.code === "missing-tool") throw outcome;
  return outcome;
}

export function failed(outcome: unknown): outcome is StilltrueError {
  return outcome instanceof StilltrueError;
}

/** Where a store's backups go unless a folder is named: `backups`, in its folder on this machine. */
export function defaultBackupFolder(location: string): string {
  return join(localFolderOf(location), "backups");
}

/** What a store knows that bears on its backups. */
export interface StoreKnowledge {
  storeId: string;
  /** False until its first backup. */
  hasId: boolean;
  folders: string[];
  erasures: Erasure[];
}

/** Not random: a store that cannot be written to gets the same id each time, and one made anew continues the old backups. */
export function firstStoreId(location: string): string {
  return hash("sha256", `${hostname()}\n${location}`).slice(0, 8);
}

export function* knownTo(db: Reader, location: string): Work<StoreKnowledge> {
  const noted = yield* db.note("storeId");
  return {
    storeId: noted ?? firstStoreId(location),
    hasId: noted !== undefined,
    folders: (yield* db.note("backupFolders")) ?? [],
    erasures: yield* db.erasures(),
  };
}

/** These, and the usual places, which are worth a look even if the store has forgotten them. */
export function foldersToSearch(location: string, folders: readonly string[], ...likely: string[]): string[] {
  const usual = [...likely, defaultBackupFolder(location), localFolderOf(location)].filter(existsSync);
  return [...new Set([...folders, ...usual])];
}

export interface FoundBackups {
  files: BackupFile[];
  unreadable: { path: string; problem: string }[];
}

export async function findBackups(folders: readonly string[]): Promise<FoundBackups> {
  const found: FoundBackups = { files: [], unreadable: [] };
  for (const path of folders) {
    const files = await attemptOn(path, () => backupsIn(path));
    if (failed(files)) {
      const fault = existsSync(path) ? "cannot be read" : "is missing";
      found.unreadable.push({ path, problem: `The folder ${showPath(path)} ${fault}.` });
    } else found.files.push(...files);
  }
  return found;
}

const PARTIAL_ENDING = ".stilltrue-partial";
const POLL = 20;

function claim(path: string): ScratchFolder | undefined {
  return claimScratchFolder(join(dirname(path), `.${basename(path)}${PARTIAL_ENDING}`));
}

async function inFolder<Result>(folder: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    const failure = explainFailure(error, folder);
    if (failure === error || !failed(failure) || failure.code !== "not-a-store") throw failure;
    throw new StilltrueError("invalid", `${showPath(folder)} cannot be used as a folder. Name another.`);
  }
}

/** Lets one process at a time make a new version of a file, which takes its place once `make` has finished it. */
export function rewriteFile(
  path: string,
  lockTimeout: number,
  make: (file: string) => unknown,
): Promise<void> {
  async function makeIn(scratch: ScratchFolder): Promise<void> {
    const file = scratch.file(`copy${extname(path)}`);
    await make(file);
    publish(file, path);
  }
  return inFolder(dirname(path), async () => {
    const deadline = performance.now() + lockTimeout;
    for (;;) {
      const scratch = claim(path);
      if (scratch) return makeIn(scratch).finally(scratch.release);
      if (performance.now() >= deadline)
        throw new StilltrueError("locked", `Another process is writing ${showPath(path)}. Try again.`);
      await sleep(POLL);
    }
  });
}

/** Reserves the next name for a copy of the store at `location` in a folder, which is made if need be. */
export function withNewName<Result>(
  folder: string,
  location: string,
  wanted: Pick<BackupName, "storeId" | "at" | "kind">,
  work: (scratch: ScratchFolder, name: BackupName) => Promise<Result>,
): Promise<Result> {
  return inFolder(folder, async () => {
    const last = existsSync(folder) && backupsIn(folder).find(({ storeId }) => storeId === wanted.storeId);
    for (let serial = last ? last.serial + 1 : 1; ; serial++) {
      const name = { ...wanted, stem: backupStemOf(location), ending: endingFor(location), serial };
      const scratch = claim(backupPathOf(folder, name));
      if (scratch && !existsSync(backupPathOf(folder, name)))
        return work(scratch, name).finally(scratch.release);
      scratch?.release();
    }
  });
}

/** Deletes what killed processes left, which may hold erased text. Gives what it could not delete. */
export async function sweepPartials(folder: string): Promise<{ path: string; problem: string }[]> {
  const entries = await attemptOn(folder, () => readdirSync(folder, { withFileTypes: true }));
  const stuck = [];
  for (const entry of failed(entries) ? [] : entries) {
    if (!entry.isDirectory() || !entry.name.endsWith(PARTIAL_ENDING)) continue;
    const path = join(folder, entry.name);
    const outcome = await attemptOn(path, () => claimScratchFolder(path)?.release());
    if (failed(outcome)) stuck.push({ path, problem: outcome.message });
  }
  return stuck;
}

function readJsonFile<Shape>(path: string, shape: z.ZodType<Shape>): Shape | undefined {
  return attempt(() => shape.parse(JSON.parse(readFileSync(path, "utf8"))));
}

/** `contents` is asked once no other process can write the file. */
function writeJsonFile(path: string, lockTimeout: number, contents: () => object): Promise<void> {
  return rewriteFile(path, lockTimeout, (file) =>
    writeFileSync(file, JSON.stringify(contents()), { mode: PRIVATE }),
  );
}

// These notes lie in the folder, since they must outlast the store and any restore of it.

const notesShape = z.object({
  /** The last `keep` that was given for this folder. Null if the default has always been used. */
  keep: z.int().min(1).nullable().optional(),
  /** The names of copies that could not be scrubbed when something was erased. */
  unscrubbable: z.array(z.string()).optional(),
});

type FolderNotes = z.output<typeof notesShape>;

const notesPath = (folder: string, storeId: string) => join(folder, `.upkeep-${storeId}.json`);

export function readFolderNotes(folder: string, storeId: string): FolderNotes {
  return readJsonFile(notesPath(folder, storeId), notesShape) ?? {};
}

export async function changeFolderNotes(
  folder: string,
  storeId: string,
  lockTimeout: number,
  change: (notes: FolderNotes) => FolderNotes,
): Promise<void> {
  const before = readFolderNotes(folder, storeId);
  if (isDeepStrictEqual(change(before), before)) return;
  await writeJsonFile(notesPath(folder, storeId), lockTimeout, () =>
    change(readFolderNotes(folder, storeId)),
  );
}

// A store's erasures are also kept beside its backups, so that they outlive the store. They hold no text.

const erasureListShape = z.object({
  erasures: z.array(
    z.object({
      id: z.string(),
      at: z.number(),
      kind: z.enum(["memory", "scope", "text"]),
      key: z.string(),
      span: z.object({ length: z.int(), hint: z.number() }).nullable(),
      fingerprints: z.array(z.string()),
    }),
  ),
});

export function erasureListPath(folder: string, storeId: string): string {
  return join(folder, `.erasures-${storeId}.json`);
}

/** Each once, oldest first. */
export function unionOf(...lists: (readonly Erasure[])[]): Erasure[] {
  const byId = new Map(lists.flat().map((erasure) => [erasure.id, erasure]));
  return [...byId.values()].sort((a, b) => a.at - b.at);
}

/** Gives nothing if it is missing or cannot be read. */
export function readErasureList(path: string): Erasure[] | undefined {
  return readJsonFile(path, erasureListShape)?.erasures;
}

/**
 * Only ever adds to a list, since the store may be an older one that was put back by hand.
 * An empty one is written too, so that a restore can tell "nothing was erased" from "the list is lost".
 */
export async function saveErasureList(
  folder: string,
  storeId: string,
  erasures: readonly Erasure[],
  lockTimeout: number,
): Promise<void> {
  const path = erasureListPath(folder, storeId);
  const before = readErasureList(path);
  if (before && unionOf(before, erasures).length === before.length) return;
  await writeJsonFile(path, lockTimeout, () => ({
    erasures: unionOf(readErasureList(path) ?? [], erasures),
  }));
}
