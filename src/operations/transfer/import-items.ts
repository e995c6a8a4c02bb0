import { UNREAD_CHARACTER } from "../../util/encoding.js";
import type { ImportItem } from "./import-records.js";

export function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null || value === "") return true;
  return typeof value === "object" && !(value instanceof Date) && Object.keys(value).length === 0;
}

/** The fields that hold something. Other tools write a missing value as null, "", [] or {}. */
export function filled<Shape extends object>(fields: Shape): Partial<Shape> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value))) as Partial<Shape>;
}

/** A fact that is kept word for word may hold the mark of an unread character on purpose. */
export function unlessGarbled(item: ImportItem): ImportItem {
  if (!("fact" in item) || item.verbatim || !item.fact.includes(UNREAD_CHARACTER)) return item;
  return { place: item.place, error: "It has characters that could not be read. Save the file as UTF-8." };
}

export const LONGEST_SUBJECT = 200;
