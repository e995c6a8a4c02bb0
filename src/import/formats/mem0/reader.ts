import { dirname } from "node:path";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import { placeOf, withSqliteCopy } from "../../files.js";
import { lookAt } from "../../look.js";
import type { Look, ReadOptions, Source } from "../../source.js";
import { logAt, namedLog, nearbyLog } from "./find-log.js";
import { itemsOnlyInLog, storedItems } from "./items.js";
import { logsIn, storesIn } from "./locate.js";
import { ChangeLog, libraryOfLog } from "./log.js";
import { libraryOfStore, type StoreFile } from "./stores.js";

const USUAL_PLACE = {
  typescript: "~/.mem0/vector_store.db",
  python: "the Qdrant folder /tmp/qdrant",
};

function storesAt(look: Look, root: string): StoreFile[] {
  return (look.kind === "folder" ? storesIn(look.path).map(lookAt) : [look]).flatMap(({ path, tables }) => {
    const library = libraryOfStore(tables);
    return library ? [{ path, library, from: placeOf(path, root) }] : [];
  });
}

/** mem0's stores on disk, with their change log as history. */
export function readMem0Store(
  look: Look,
  { root, history, everyDeleted = false }: ReadOptions,
): Source | undefined {
  const stores = storesAt(look, root);
  const [first] = stores;
  if (!first) return look.kind === "folder" ? undefined : refuseMem0Log(look);
  const notices: Notice[] = [];
  const folder = look.kind === "folder" ? look.path : dirname(look.path);
  const log = history === undefined ? nearbyLog(stores, folder, notices) : namedLog(history, stores);
  return {
    format: "mem0",
    files: [...new Set([...stores, ...(log ? [log] : [])].map(({ path }) => path))],
    complete: stores.map(({ from }) => from),
    notices,
    items() {
      if (!log) return storedItems(stores);
      return withSqliteCopy(log.path, function* (db) {
        const changes = { log: new ChangeLog(db, log.library), name: placeOf(log.path, root) };
        yield* storedItems(stores, changes);
        yield* itemsOnlyInLog(changes, { from: first.from, everyDeleted, notices });
      });
    },
  };
}

/** People take the log for the store, since it is the file that they see. */
export function refuseMem0Log({ path, kind, tables }: Look): undefined {
  const log =
    kind === "folder" ? logsIn(path).map(logAt).find(Boolean) : { path, library: libraryOfLog(tables) };
  if (!log?.library) return undefined;
  const [beside] = storesIn(dirname(log.path));
  const place = beside ?? `${USUAL_PLACE[log.library]}, unless mem0 was given another vector store`;
  throw new StilltrueError(
    "invalid",
    `${log.path} is only mem0's change log. The memories live elsewhere: in ${place}. Give that path, with --history ${log.path}. For a store on a server, save get_all as JSON and give that.`,
  );
}
