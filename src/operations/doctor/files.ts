import { accessSync, chmodSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { sep } from "node:path";
import { unfitFileSystemOf } from "../../storage/file-system.js";
import { codeOf } from "../../util/errors.js";
import { advice, type Diagnosis, fixable, problem } from "./finding.js";

const MOVE =
  'Run "stilltrue backup create FOLDER", and restore that with --db naming a lasting place on a local disk.';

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
