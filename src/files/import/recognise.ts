import { readCogx } from "./cogx.js";
import { readExport } from "./export.js";
import { lookAt } from "./first-look.js";
import { readJsonFile } from "./json/reader.js";
import { readMarkdown } from "./markdown/reader.js";
import { readMem0Store, refuseMem0Log } from "./mem0/reader.js";
import { type FirstLook, type FormatReader, type ImportSource, invalid, type ReadOptions } from "./source.js";
import { readCsv } from "./table/csv.js";
import { readSqliteTable } from "./table/sqlite.js";

/** The first that knows a path takes it, so the particular come before the general. */
const READERS: FormatReader[] = [
  readExport,
  readMem0Store,
  readSqliteTable,
  readCogx,
  readJsonFile,
  readMarkdown,
  readCsv,
];

function whyUnknown({ kind, head, tables }: FirstLook): string {
  if (kind === "folder")
    return "has no memory files or store that stilltrue knows. To import a JSON, CSV or SQLite file, name the file itself";
  if (kind === "sqlite")
    return `is SQLite with no table that stilltrue knows (it has: ${Object.keys(tables).slice(0, 10).join(", ") || "none"})`;
  if (kind === "gzip") return "is compressed. Unpack it first";
  if (head.includes("\0")) return "is not text in UTF-8. Save it as UTF-8";
  return head.trim() ? "is in no format that stilltrue knows" : "is empty";
}

async function sourceAt(
  look: FirstLook,
  options: ReadOptions,
  readers: FormatReader[],
): Promise<ImportSource | undefined> {
  for (const read of readers) {
    const source = await read(look, options);
    if (!source) continue;
    if (look.isLegacy) {
      const message = `${look.path} is not in UTF-8, so its encoding was guessed. If letters look wrong, save it as UTF-8 and import it again.`;
      source.notices.push({ code: "guessed-encoding", message });
    }
    if (options.history !== undefined && read !== readMem0Store) {
      const message = `${options.history} was not read: a change log is read only with a mem0 store on disk.`;
      source.notices.push({ code: "history-not-read", message });
    }
    return source;
  }
  // Only now, since the TypeScript library leaves its log in a project's folder, among the notes.
  return refuseMem0Log(look);
}

function unknown(path: string, look: FirstLook): never {
  throw invalid(`${path} ${whyUnknown(look)}. "stilltrue import --help" lists the formats.`);
}

export async function openSource(path: string, options: ReadOptions): Promise<ImportSource> {
  const look = lookAt(path);
  return (await sourceAt(look, options, READERS)) ?? unknown(path, look);
}

/** Another tool's store. It gives nothing for other text or another folder, which may hold notes. */
export async function findStore(path: string, options: ReadOptions): Promise<ImportSource | undefined> {
  const look = lookAt(path);
  const readers = READERS.filter((read) => read !== readMarkdown);
  const source = await sourceAt(look, options, readers);
  return source || look.kind === "text" || look.kind === "folder" ? source : unknown(path, look);
}
