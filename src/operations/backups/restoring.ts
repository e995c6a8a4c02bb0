import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { snapshot } from "../../storage/sqlite/backup/copy.js";
import { readClosed } from "../../storage/sqlite/backup/look.js";
import { showPath } from "../../storage/sqlite/failures.js";
import { openSqlite } from "../../storage/sqlite/storage.js";
import { finishErasing } from "../erasing/finish.js";
import { missingFrom, removalFor } from "../erasing/removal.js";
import { attempt } from "./attempt.js";
import { type Chosen, chooseBackup } from "./choosing.js";
import { erasureListPath, saveErasureList } from "./erasure-list.js";
import { firstStoreId } from "./folders.js";
import { pathOf, readName, stemOf } from "./names.js";
import { sweepPartials, withNewName } from "./partials.js";
import { type Replaced, replaceStore } from "./replacing.js";
import { aboutTokens, laterErasures, type Present, readPresent, stage } from "./staging.js";

const ATTEMPTS = 5;

export interface RestoreBackupResult {
  /** The backup. */
  path: string;
  db: string;
  /** In the restored store, in any status. */
  memories: number;
  /** How many of the backup's memories later erasures left out, and how many they took a text from. */
  erased: number;
  redacted: number;
  /** Where the store that was replaced is kept. Null if there was none. */
  kept: string | null;
  notices: Notice[];
  dryRun: boolean;
}

export interface Restoring {
  path: string;
  db: string;
  now: number;
  lockTimeout: number;
  dryRun: boolean;
}

type Outcome = Omit<RestoreBackupResult, "path" | "db" | "dryRun">;

/** A link to the store stays a link, even if what it points to is gone. */
function fileBehind(path: string): string {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return existsSync(path) ? realpathSync(path) : resolve(realpathSync(dirname(path)), readlinkSync(path));
}

function aboutReplaced({ kept, isInPlace }: Replaced): Notice[] {
  const messages = {
    "kept-damaged":
      kept?.kind === "damaged" &&
      "The store was damaged, so it is kept byte for byte. Erasing cannot reach into it: delete it once you need it no more.",
    restart: !isInPlace && kept && "The store is a new file. Restart any server that had the old one open.",
  };
  return Object.entries(messages).flatMap(([code, message]) => (message ? [{ code, message }] : []));
}

function preview(location: string, backup: Chosen, present: Present | undefined): Outcome {
  const { erasures, notices } = laterErasures(location, backup, present);
  const { deletes, rewrites } = readClosed(backup.path, function* (db) {
    return yield* removalFor(db, yield* missingFrom(db, erasures));
  });
  const memories = backup.memories - deletes.length;
  return { memories, erased: deletes.length, redacted: rewrites.length, kept: null, notices };
}

/** An erasure that a reader had kept from finishing has left bytes in the log, which a restore does not replace. */
async function finishErasures(location: string, lockTimeout: number): Promise<Notice[]> {
  const storage = await openSqlite(location, lockTimeout);
  if (!(await finishErasing(storage).finally(() => storage.close()))) return [];
  const message =
    "The bytes of an earlier erasure are still in the store's log. The next upkeep finishes it.";
  return [{ code: "unfinished", message }];
}

function carryOut({ db, now, lockTimeout }: Restoring, backup: Chosen, storeId: string): Promise<Outcome> {
  const location = fileBehind(db);
  const folder = dirname(location);
  const isOwn = backup.storeId === storeId;
  const home = isOwn && readName(basename(backup.path)) ? [dirname(backup.path)] : [];
  // Of a folder that is gone, the store alone can say that it still matters.
  const inherited = [...(isOwn ? backup.folders.filter(existsSync) : []), ...home];
  const wanted = { stem: stemOf(db), storeId, at: now, kind: "replaced" } as const;

  return withNewName(folder, wanted, async (bench, name) => {
    await sweepPartials(folder);
    const staged = bench.file("staged.db");
    const keptPath = (kind: typeof name.kind) => pathOf(folder, { ...name, kind });
    const counts = { erased: 0, redacted: 0 };
    snapshot(backup.path, staged);
    for (let round = 0; round < ATTEMPTS; round++) {
      const present = await readPresent(location);
      const { erasures, notices } = laterErasures(db, backup, present);
      const folders = [...(present?.folders ?? []), ...inherited, folder];
      const { memories, deletes, rewrites } = await stage(staged, { storeId, folders, erasures, present });
      counts.erased += deletes.length;
      counts.redacted += rewrites.length;
      const replaced = await replaceStore({ staged, location, present, bench, keptPath, lockTimeout });
      if (!replaced) continue;
      // The store has them now, and the next erasure tries again.
      await attempt(folder, () => saveErasureList(erasureListPath(folder, storeId), erasures, lockTimeout));
      notices.push(...aboutReplaced(replaced));
      if (present?.unscrubbed.length) notices.push(...(await finishErasures(location, lockTimeout)));
      return { memories, ...counts, kept: replaced.kept?.path ?? null, notices };
    }
    throw new StilltrueError("locked", "Another process keeps erasing, so nothing was restored. Try again.");
  });
}

export async function restoreFrom(restoring: Restoring): Promise<RestoreBackupResult> {
  const { db, dryRun } = restoring;
  const present = await readPresent(fileBehind(db));
  const backup = await chooseBackup(restoring.path, db, present?.storeId ?? firstStoreId(db));
  if (existsSync(db) && realpathSync(db) === realpathSync(backup.path))
    throw new StilltrueError("invalid", `${showPath(db)} is the store itself. Name a backup of it.`);

  // A store that was never backed up takes on the backup's identity, and with it that store's other backups.
  const storeId = present?.hasId ? present.storeId : (backup.storeId ?? firstStoreId(db));
  const isForeign = present && backup.storeId !== undefined && backup.storeId !== present.storeId;
  const foreign = { code: "other-store", message: "This is a backup of another store." };
  const outcome = dryRun ? preview(db, backup, present) : await carryOut(restoring, backup, storeId);
  const notices = [
    ...backup.notices,
    ...(isForeign ? [foreign] : []),
    ...outcome.notices,
    ...aboutTokens(backup, present),
  ];
  return { path: backup.path, db, ...outcome, notices, dryRun };
}
