import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { workspaceOf } from "../../operations/access/projects.js";
import type { ImportProgress, ImportResult } from "../../operations/transfer/import-report.js";
import { type ImportOptions, Store } from "../../store.js";
import { attempt, isSystemError } from "../../util/errors.js";
import { openSource } from "./recognise.js";
import { invalid, type ReadOptions } from "./source.js";

export interface ImportFromOptions
  extends Omit<ImportOptions, "mirrors" | "workingCopy" | "complete" | "onProgress">,
    Partial<Omit<ReadOptions, "everyDeleted">> {
  /** Called after each batch. `total` is an estimate, which only CSV and SQLite tables give. */
  onProgress?(progress: ImportProgress & { total?: number | undefined }): void;
}

export interface ImportFromResult extends ImportResult {
  /** What the source turned out to be, such as `markdown`, `mem0` or `csv`. */
  format: string;
  /** The absolute paths of the files that were read. */
  files: string[];
}

const OWNERS_STAY =
  "An export is always imported into the scopes that it names, so its owners cannot be ignored. To move memories into another scope, export them as CSV.";

async function read(store: Store, path: string, options: ImportFromOptions): Promise<ImportFromResult> {
  const own = Store.partsOf(store).identity.root?.path;
  const { root = own ?? workspaceOf(".").root, dateOrder, history, onProgress, ...placing } = options;
  const source = await openSource(path, {
    root: attempt(() => realpathSync(root)) ?? resolve(root),
    dateOrder,
    history,
  });
  const { format, files, notices, exported } = source;
  if (exported) {
    const { dryRun, onError, ignoreOwners } = placing;
    if (ignoreOwners) throw invalid(OWNERS_STAY);
    const loaded = await store.load(exported.lines(), { name: exported.name, dryRun, onProgress, onError });
    return { format, files, ...loaded };
  }
  const result = await store.import(source.items(), {
    ...placing,
    mirrors: source.mirrors?.bind(source),
    workingCopy: source.workingCopy,
    complete: source.complete,
    onProgress: (progress) => onProgress?.({ ...progress, total: source.total }),
  });
  return { format, files, ...result, notices: [...notices, ...result.notices] };
}

/**
 * Imports a file or a folder, in whichever format it turns out to be. The source is only read.
 * A file may have 4 GB if it is JSON Lines, CSV or SQLite, 200 MB if it is one JSON document, and 4 MB if it is Markdown.
 *
 * @example
 * const { stored, errors } = await importFrom(store, "CLAUDE.md");
 */
export async function importFrom(
  store: Store,
  path: string,
  options: ImportFromOptions = {},
): Promise<ImportFromResult> {
  try {
    return await read(store, path, options);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw invalid(`${path} cannot be read: ${error.message}.`, error);
  }
}
