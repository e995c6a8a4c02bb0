import { chmodSync, chownSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** All or nothing, and with the mode and owner that the file had. `isPrivate` is for a new file and its folders. */
export function replaceFile(path: string, content: string, isPrivate: boolean): void {
  const earlier = statSync(path, { throwIfNoEntry: false });
  mkdirSync(dirname(path), { recursive: true, mode: isPrivate ? 0o700 : 0o777 });
  const draft = `${path}.${process.pid}.stilltrue`;
  try {
    writeFileSync(draft, content, { mode: isPrivate || earlier ? 0o600 : 0o666, flag: "wx", flush: true });
    if (earlier) {
      chownSync(draft, earlier.uid, earlier.gid);
      chmodSync(draft, earlier.mode);
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
