import { isDeepStrictEqual } from "node:util";
import { publish, removeCopy } from "../../storage/sqlite/backup/copy.js";
import { hasCode } from "../../storage/sqlite/backup/look.js";
import { replaceInPlace } from "../../storage/sqlite/backup/replace.js";
import type { Workbench } from "../../storage/sqlite/backup/workbench.js";
import { canBeOpened, copyWreck, replaceWreck } from "../../storage/sqlite/backup/wreck.js";
import { makeCopy } from "./copies.js";
import type { BackupKind } from "./names.js";
import { type Present, readPresent } from "./staging.js";

interface Replacing {
  staged: string;
  location: string;
  /** As it was when the copy was staged. */
  present: Present | undefined;
  bench: Workbench;
  keptPath(kind: BackupKind): string;
  lockTimeout: number;
}

export interface Replaced {
  kept: { path: string; kind: BackupKind } | undefined;
  /** If not, a process that has the old file open goes on using it. */
  isInPlace: boolean;
}

async function keepPresent({ location, bench, keptPath }: Replacing): Promise<Replaced["kept"]> {
  try {
    await makeCopy(location, bench.file("kept.db"), []);
    publish(bench.file("kept.db"), keptPath("replaced"));
    return { path: keptPath("replaced"), kind: "replaced" };
  } catch (error) {
    if (!hasCode(error, /^damaged$/)) throw error;
    copyWreck(location, bench.file("wreck.db"), keptPath("damaged"));
    return { path: keptPath("damaged"), kind: "damaged" };
  }
}

const essence = (present: Present | undefined) => [
  present?.erasures.map(({ id }) => id),
  present?.folders,
  present?.tokens,
];

/** Puts the staged copy in the store's place and keeps the store. Gives nothing if the copy must be staged again. */
export async function replaceStore(replacing: Replacing): Promise<Replaced | undefined> {
  const { staged, location, present, keptPath, lockTimeout } = replacing;
  if (!canBeOpened(location)) {
    const path = keptPath("damaged");
    return {
      kept: replaceWreck(staged, location, path) ? { path, kind: "damaged" } : undefined,
      isInPlace: false,
    };
  }
  let kept: Replaced["kept"];
  const isReplaced = await replaceInPlace(staged, location, lockTimeout, {
    // Under the write lock, so that every write is either in the kept store or made on the restored one.
    async prepare() {
      if (!isDeepStrictEqual(essence(await readPresent(location)), essence(present))) return false;
      kept = await keepPresent(replacing);
      return true;
    },
    undo: () => kept && removeCopy(kept.path),
  });
  return isReplaced ? { kept, isInPlace: true } : undefined;
}
