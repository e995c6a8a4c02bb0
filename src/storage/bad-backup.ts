import { StilltrueError } from "../model/errors.js";
import { hasCode } from "../util/errors.js";
import { showPath } from "../util/paths.js";
import { explainFailure } from "./sqlite/failures.js";

export function badBackup(path: string, fault: string): StilltrueError {
  return new StilltrueError("bad-backup", `${showPath(path)} ${fault}. Use another backup.`);
}

export function noSuchBackup(path: string): StilltrueError {
  return new StilltrueError("not-found", `There is no ${showPath(path)}. See "stilltrue backup list".`);
}

/** For what kept a backup of either kind from being read at all. */
export function explainUnread(error: unknown, path: string): unknown {
  if (hasCode(error, /^(ENOENT|ENOTDIR)/)) return noSuchBackup(path);
  if (hasCode(error, /^EACCES/))
    return new StilltrueError("unreadable", `${showPath(path)} cannot be read. Check its permissions.`);
  return explainFailure(error, path);
}
