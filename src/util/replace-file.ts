import { chmodSync, chownSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export const PRIVATE = 0o600;

interface Options {
  /** For a new file. A private one gets private folders. */
  mode?: number;
  /** Whether to wait for the disk. */
  flush?: boolean;
}

/** All or nothing, and with the mode and owner that the file had. */
export function replaceFile(
  path: string,
  content: string | Buffer,
  { mode = 0o666, flush = true }: Options = {},
): void {
  mkdirSync(dirname(path), { recursive: true, mode: mode === PRIVATE ? 0o700 : 0o777 });
  const earlier = statSync(path, { throwIfNoEntry: false });
  const draft = `${path}.${process.pid}.stilltrue`;
  try {
    writeFileSync(draft, content, { mode: earlier ? PRIVATE : mode, flag: "wx", flush });
    if (earlier) {
      chownSync(draft, earlier.uid, earlier.gid);
      chmodSync(draft, earlier.mode);
    }
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
