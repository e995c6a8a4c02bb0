import type { Files } from "./files.js";

/** Keeps a result about a whole tree for as long as none of its files has changed. */
export function perTree<T>(compute: (files: Files, paths: readonly string[]) => T): (files: Files) => T {
  const results = new WeakMap<readonly string[], T>();
  return (files) => {
    const paths = files.list();
    if (!results.has(paths)) results.set(paths, compute(files, paths));
    return results.get(paths) as T;
  };
}
