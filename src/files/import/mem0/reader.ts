import { dirname } from "node:path";
import type { Notice } from "../../../model/memory.js";
import { UNKNOWN_OWNER } from "../../../model/scope.js";
import { filled } from "../../../operations/transfer/import-items.js";
import type { ImportItem, ImportRecord } from "../../../operations/transfer/import-records.js";
import { lookAt, withSqliteCopy } from "../first-look.js";
import { type FirstLook, type ImportSource, invalid, placeOf, type ReadOptions } from "../source.js";
import { ChangeLog, libraryOfLog, logAt, namedLog, nearbyLog, type Version } from "./log.js";
import { fromMem0Memory } from "./memory.js";
import { libraryOfStore, logsIn, memoriesIn, type StoreFile, storesIn } from "./stores.js";

type Memory = Pick<ImportRecord, "from" | "owner"> & { id: string; log: string };

function retiredVersions({ id, log, ...memory }: Memory, versions: Version[], last?: string): ImportRecord[] {
  return versions.map(({ text, row, since, until }, at) => {
    const replacedBy = at + 1 < versions.length ? `${id}#${at + 2}` : last;
    return {
      ...memory,
      place: `${log}, row ${row}`,
      ref: `${id}#${at + 1}`,
      fact: text,
      ...filled({ createdAt: since }),
      retired: filled({ at: until, replacedBy, reason: `${replacedBy ? "updated" : "deleted"} in mem0` }),
    };
  });
}

/** A stored memory, after its earlier wordings. It then dates from its last rewording, or both would hold at once. */
function withHistory(record: ImportRecord, id: string, versions: Version[], log: string): ImportRecord[] {
  const current = versions.at(-1)?.text === record.fact ? versions.at(-1) : undefined;
  const earlier = current ? versions.slice(0, -1) : versions;
  if (earlier.length === 0) return [record];
  const { from, owner } = record;
  return [
    ...retiredVersions({ id, log, from, ...filled({ owner }) }, earlier, id),
    { ...record, ...filled({ createdAt: current?.since }) },
  ];
}

interface History {
  log: ChangeLog;
  /** Its name in places. */
  name: string;
}

function* storedItems(stores: StoreFile[], history?: History): Generator<ImportItem> {
  for (const store of stores) {
    for (const stored of memoriesIn(store)) {
      history?.log.markStored(stored.ref);
      if (!("memory" in stored)) {
        yield stored;
        continue;
      }
      const { place, memory } = stored;
      const item = fromMem0Memory(memory, { from: store.from, place });
      if (history && "fact" in item)
        yield* withHistory(item, memory.id, history.log.versionsOf(memory.id), history.name);
      else yield item;
    }
  }
}

const ONLY_IN_LOG = "It is only in the change log, so it belongs to another store, or its store was lost.";

/** What the log holds beyond the stored memories. Python's stores all write to one log, unless told otherwise. */
function* itemsOnlyInLog(
  { log, name }: History,
  { from, everyDeleted, notices }: { from: string; everyDeleted: boolean; notices: Notice[] },
): Generator<ImportItem> {
  const placeOfId = (id: string) => `${name}, id ${id}`;
  let isShared = false;
  for (const id of log.notStored({ deleted: false })) {
    isShared = true;
    // With its ref, an earlier import of it is not taken for deleted.
    yield { place: placeOfId(id), from, ref: id, skipped: ONLY_IN_LOG };
  }
  let hasDeleted = false;
  for (const id of log.notStored({ deleted: true })) {
    if (isShared && !everyDeleted) {
      yield { place: placeOfId(id), skipped: "It was deleted, and the log does not say from which store." };
      continue;
    }
    hasDeleted = true;
    // The log names no owner. Without one, a user's deleted words would be shown to everyone in the project.
    yield* retiredVersions({ id, log: name, from, owner: UNKNOWN_OWNER }, log.versionsOf(id));
  }
  if (hasDeleted && !everyDeleted) {
    const message = `The change log does not say who owned a deleted memory, so deleted memories belong to the user "${UNKNOWN_OWNER.user}".`;
    notices.push({ code: "owner-unknown", message });
  }
}

const USUAL_PLACE = {
  typescript: "~/.mem0/vector_store.db",
  python: "the Qdrant folder /tmp/qdrant",
};

function storesAt(look: FirstLook, root: string): StoreFile[] {
  return (look.kind === "folder" ? storesIn(look.path).map(lookAt) : [look]).flatMap(({ path, tables }) => {
    const library = libraryOfStore(tables);
    return library ? [{ path, library, from: placeOf(path, root) }] : [];
  });
}

/** mem0's stores on disk, with their change log as history. */
export function readMem0Store(
  look: FirstLook,
  { root, history, everyDeleted = false }: ReadOptions,
): ImportSource | undefined {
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
export function refuseMem0Log({ path, kind, tables }: FirstLook): undefined {
  const log =
    kind === "folder" ? logsIn(path).map(logAt).find(Boolean) : { path, library: libraryOfLog(tables) };
  if (!log?.library) return undefined;
  const [beside] = storesIn(dirname(log.path));
  const place = beside ?? `${USUAL_PLACE[log.library]}, unless mem0 was given another vector store`;
  throw invalid(
    `${log.path} is only mem0's change log. The memories themselves are in ${place}. Give that path, with --history ${log.path}. For a store on a server, save get_all as JSON and give that.`,
  );
}
