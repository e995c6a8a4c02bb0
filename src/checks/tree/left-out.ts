import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { findRepository } from "../../git/repository.js";
import { git } from "../../git/run.js";
import { attempt } from "../../util/errors.js";

const SUBMODULE_MODE = "160000";

function indexEntries(root: string, option: string, path: string): string {
  return git(root, "--literal-pathspecs", "ls-files", option, "--", relative(root, path) || ".") ?? "";
}

/** Whether a sparse checkout keeps tracked files at or under a path off the disk. */
export function isSparseAt(root: string, path: string): boolean {
  const repository = attempt(() => findRepository(realpathSync(root)));
  if (!repository || !existsSync(join(repository.commonFolder, "info/sparse-checkout"))) return false;
  return /^S /m.test(indexEntries(root, "-t", resolve(root, path)));
}

/** Whether a path that is not on the disk may be part of the project all the same. */
export function isLeftOut(root: string, path: string): boolean {
  let nearest = resolve(root, path);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  // A submodule that is not checked out is an empty folder.
  const isEmpty = attempt(() => readdirSync(nearest))?.length === 0;
  return (
    (isEmpty && indexEntries(root, "--stage", nearest).startsWith(SUBMODULE_MODE)) || isSparseAt(root, path)
  );
}
