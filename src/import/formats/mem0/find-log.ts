import { statSync } from "node:fs";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import { withSqliteCopy } from "../../files.js";
import { lookAt } from "../../look.js";
import { logsBeside, logsIn } from "./locate.js";
import { ChangeLog, libraryOfLog } from "./log.js";
import { type Library, memoriesIn, type StoreFile } from "./stores.js";

export interface LogFile {
  path: string;
  library: Library;
}

const USUAL_PLACE = {
  typescript: "memory.db in the folder that your program ran in",
  python: "history.db in ~/.mem0, or in MEM0_DIR",
};

export function logAt(given: string): LogFile | undefined {
  const { path, tables } = lookAt(given);
  const library = libraryOfLog(tables);
  return library && { path, library };
}

/** Only a memory that both know proves that a log is a store's own. */
function kinshipOf({ path, library }: LogFile, stores: StoreFile[]): "own" | "other" | "unknown" {
  const [kinship = "unknown"] = withSqliteCopy(path, (db) => {
    const log = new ChangeLog(db, library);
    let isEmpty = true;
    for (const store of stores) {
      for (const stored of memoriesIn(store)) {
        if (!("memory" in stored)) continue;
        if (log.versionsOf(stored.memory.id).length > 0) return ["own" as const];
        isEmpty = false;
      }
    }
    return isEmpty ? [] : ["other" as const];
  });
  return kinship;
}

export function namedLog(given: string, stores: StoreFile[]): LogFile {
  const isFolder = statSync(given, { throwIfNoEntry: false })?.isDirectory();
  const logs = (isFolder ? logsIn(given) : [given]).flatMap((path) => logAt(path) ?? []);
  const log = logs.find((log) => kinshipOf(log, stores) !== "other");
  if (log) return log;
  const fault =
    logs.length > 0
      ? "is the change log of another store: it knows none of these memories"
      : "is no change log of mem0";
  throw new StilltrueError("invalid", `${given} ${fault}. ${whereLogLies(stores)}`);
}

function whereLogLies([store]: StoreFile[]): string {
  return `This store's log is usually ${USUAL_PLACE[store?.library ?? "python"]}.`;
}

/** The stores' own log, from beside them or from the folder that was given. It says what it passes over. */
export function nearbyLog(stores: StoreFile[], folder: string, notices: Notice[]): LogFile | undefined {
  const tell = (message: string) => notices.push({ code: "history-not-read", message });
  for (const path of new Set([...logsIn(folder), ...stores.flatMap((store) => logsBeside(store.path))])) {
    try {
      const log = logAt(path);
      if (log && kinshipOf(log, stores) === "own") return log;
      if (log)
        tell(`${path} was not read: it knows none of these memories, so it may be another store's log.`);
    } catch (error) {
      // The memories matter more than their history.
      if (!(error instanceof StilltrueError)) throw error;
      tell(error.message);
    }
  }
  tell(
    `No change log was read, so no earlier or deleted text was. ${whereLogLies(stores)} Name it with --history.`,
  );
  return undefined;
}
