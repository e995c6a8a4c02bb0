import type { Files } from "./files.js";

/** Keeps the results for the keys that were used last. */
export function memoised<T>(size: number, compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, T>();
  return (key) => {
    const result = results.has(key) ? (results.get(key) as T) : compute(key);
    results.delete(key);
    results.set(key, result);
    if (results.size > size) results.delete(results.keys().next().value as string);
    return result;
  };
}

/** Keeps a result about a whole tree for as long as none of its files has changed. */
export function perTree<T>(compute: (files: Files, paths: readonly string[]) => T): (files: Files) => T {
  const results = new WeakMap<readonly string[], T>();
  return (files) => {
    const paths = files.list();
    if (!results.has(paths)) results.set(paths, compute(files, paths));
    return results.get(paths) as T;
  };
}
