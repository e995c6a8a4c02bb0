import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import type { ImportItem, ImportRecord } from "../../../operations/input/import.js";
import type { Fields } from "../../../util/json.js";
import type { ReadOptions } from "../../source.js";

export type Whence = Pick<ImportRecord, "from" | "place">;

/** May throw a `StilltrueError`, which becomes the error of that one record. */
export type ReadRecord = (fields: Fields, at: Whence) => ImportItem | ImportItem[];

export interface Listing extends ReadOptions {
  /** The tool's own records, from the start, for a tool that must compare them first. */
  records(): AsyncIterable<Fields>;
  /** A notice is given once, however often it is told. */
  tell(notice: Notice): void;
}

/** One program's records, whatever the JSON around them. */
export interface Tool {
  format: string;
  knows(fields: Fields): boolean;
  start(listing: Listing): ReadRecord | Promise<ReadRecord>;
  /** Its file is all that the program holds. Following removals takes memory, so it is done up to this many MB. */
  mirrorsUpTo?: number;
  /** How many records its listing gives unless asked for more, and how to ask. */
  defaultLimit?: { count: number; advice: string };
}

function unlessGarbled(item: ImportItem): ImportItem {
  if (!("fact" in item) || item.verbatim || !item.fact.includes("\uFFFD")) return item;
  return { place: item.place, error: "It is not text in UTF-8. Save the file as that." };
}

export function itemsOrError(place: string, read: () => ImportItem | ImportItem[]): ImportItem[] {
  try {
    return [read()].flat().map(unlessGarbled);
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    return [{ place, error: error.message }];
  }
}
