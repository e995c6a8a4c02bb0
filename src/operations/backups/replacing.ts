import { isDeepStrictEqual } from "node:util";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { publish, removeCopy, snapshot } from "../../storage/sqlite/backup/copy.js";
import { replaceInPlace } from "../../storage/sqlite/backup/replace.js";
import type { Workbench } from "../../storage/sqlite/backup/workbench.js";
import { canBeOpened, copyWreck, replaceWreck } from "../../storage/sqlite/backup/wreck.js";
import { hasCode } from "../../util/errors.js";
import { makeCopy } from "./copies.js";
import type { BackupKind } from "./names.js";
import { type Present, readPresent, type Staging, stage } from "./staging.js";

const ATTEMPTS = 5;

export interface Replacing {
  /** The backup's path. */
  backup: string;
  /** The store's URL, or its file with links resolved. */
  db: string;
  bench: Workbench;
  keptPath(kind: BackupKind): string;
  lockTimeout: number;
  /** What the copy needs, given the store as it is now. */
  plan(present: Present | undefined): Staging;
}

export interface Replaced {
  memories: number;
  erased: number;
  redacted: number;
  kept: { path: string; kind: BackupKind } | undefined;
  /** The one that the store now has. */
  staging: Staging;
  notices: Notice[];
}

const RESTART = {
  code: "restart",
  message: "The store is a new file. Restart any server that had the old one open.",
};

async function keepPresent({ db, bench, keptPath }: Replacing): Promise<Replaced["kept"]> {
  try {
    await makeCopy(db, bench.file("kept.db"), []);
    publish(bench.file("kept.db"), keptPath("replaced"));
    return { path: keptPath("replaced"), kind: "replaced" };
  } catch (error) {
    if (!hasCode(error, /^damaged$/)) throw error;
    copyWreck(db, bench.file("wreck.db"), keptPath("damaged"));
    return { path: keptPath("damaged"), kind: "damaged" };
  }
}

const essence = (present: Present | undefined) => [
  present?.erasures.map(({ id }) => id),
  present?.folders,
  present?.tokens,
];

/** Gives nothing if the copy must be staged again, since the store is no longer as in `present`. */
async function replaceStore(
  staged: string,
  present: Present | undefined,
  replacing: Replacing,
): Promise<Pick<Replaced, "kept" | "notices"> | undefined> {
  const { db, keptPath, lockTimeout } = replacing;
  if (!canBeOpened(db)) {
    const path = keptPath("damaged");
    return replaceWreck(staged, db, path)
      ? { kept: { path, kind: "damaged" }, notices: [RESTART] }
      : { kept: undefined, notices: [] };
  }
  let kept: Replaced["kept"];
  const isReplaced = await replaceInPlace(staged, db, lockTimeout, {
    // Under the write lock, so that every write is either in the kept store or made on the restored one.
    async prepare() {
      if (!isDeepStrictEqual(essence(await readPresent(db, lockTimeout)), essence(present))) return false;
      kept = await keepPresent(replacing);
      return true;
    },
    undo: () => kept && removeCopy(kept.path),
  });
  return isReplaced ? { kept, notices: [] } : undefined;
}

/** Puts a SQLite backup in the store's place and keeps the store. */
export async function restoreFile(replacing: Replacing): Promise<Replaced> {
  const { backup, db, bench, lockTimeout, plan } = replacing;
  const staged = bench.file("staged.db");
  const counts = { erased: 0, redacted: 0 };
  snapshot(backup, staged);
  for (let round = 0; round < ATTEMPTS; round++) {
    const staging = plan(await readPresent(db, lockTimeout));
    const { memories, deletes, rewrites } = await stage(staged, staging);
    counts.erased += deletes.length;
    counts.redacted += rewrites.length;
    const replaced = await replaceStore(staged, staging.present, replacing);
    if (replaced) return { memories, ...counts, staging, ...replaced };
  }
  throw new StilltrueError("locked", "Another process keeps erasing, so nothing was restored. Try again.");
}
