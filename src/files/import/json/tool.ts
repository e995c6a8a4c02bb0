import * as z from "zod";
import { StilltrueError } from "../../../model/errors.js";
import type { Notice } from "../../../model/memory.js";
import { filled, LONGEST_SUBJECT, unlessGarbled } from "../../../operations/transfer/import-items.js";
import type { ImportItem, ImportRecord } from "../../../operations/transfer/import-records.js";
import { itemsOfNote } from "../../../operations/transfer/markdown/note.js";
import { CellFault } from "../../../text/cells.js";
import { timeOfCell } from "../../../text/dates/written.js";
import type { Fields } from "../../../util/json.js";
import type { ReadOptions } from "../source.js";

/** The JavaScript clients of these tools spell in camel case what their servers spell in snake case. */
export function inSnakeCase(fields: Fields): Fields {
  const respell = (name: string) => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [respell(name), value]));
}

export const optionalText = z
  .string()
  .nullish()
  .transform((value) => value ?? undefined);

export const optionalFields = z.record(z.string(), z.unknown()).optional();

/** All of these tools keep their times in UTC, also where they write no offset. */
export const optionalTime = z
  .union([z.string(), z.number()], "must be a time")
  .transform((value, context) => {
    try {
      return value === "" ? undefined : timeOfCell(value, undefined);
    } catch (error) {
      if (!(error instanceof CellFault)) throw error;
      context.addIssue({ code: "custom", message: "must be a time such as 2026-05-08T09:30:00Z" });
      return z.NEVER;
    }
  })
  .optional();

export type Time = z.output<typeof optionalTime>;

/** A time that cannot be read is before and after nothing. */
export const instantOf = (when: Time): number => new Date(when ?? Number.NaN).getTime();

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
export interface JsonTool {
  format: string;
  knows(fields: Fields): boolean;
  start(listing: Listing): ReadRecord | Promise<ReadRecord>;
  /**
   * Its file is all that the program holds. Following removals takes memory, so it is done up to this many MB.
   * Without this the file is a listing, which may be partial, so what has left it is not forgotten.
   */
  mirrorsUpTo?: number;
  /** How many records its listing gives unless asked for more, and how to ask. */
  defaultLimit?: { count: number; advice: string };
}

export function itemsOrError(place: string, read: () => ImportItem | ImportItem[]): ImportItem[] {
  try {
    return [read()].flat().map(unlessGarbled);
  } catch (error) {
    if (!(error instanceof StilltrueError)) throw error;
    return [{ place, error: error.message }];
  }
}

interface Validity {
  /** When it stopped, or will stop, being true. */
  invalidAt: Time;
  /** When its store last spoke of that. */
  knownAt: Time;
  replacedBy: string | undefined;
}

/** An end that had come when its store spoke of it retires a fact. Any other is an expiry, which may have passed since. */
export function endingOf(validity: Validity): Pick<ImportRecord, "expires" | "retired"> {
  const { invalidAt, knownAt, replacedBy } = validity;
  if (invalidAt === undefined) return replacedBy ? { retired: { replacedBy } } : {};
  if (!(instantOf(invalidAt) <= instantOf(knownAt))) return { expires: invalidAt };
  return {
    retired: filled({ at: invalidAt, replacedBy, reason: "It had stopped being true in its source." }),
  };
}

/** It is repeated in each of its facts, so its length is bounded. */
export const entityName = z.string().trim().min(1).max(1000);

const SPACED_LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]`;
const WORD_EDGE = new RegExp(`(${SPACED_LETTER}+)`, "u");

/** With a space around each word, so that "Al" is not found in "also", while a name is found in unspaced script. */
const spaced = (text: string) =>
  ` ${text.toLowerCase().replaceAll("_", " ").split(WORD_EDGE).join(" ")} `.replace(/\s+/g, " ");

/** A graph says "Lives in Lagos" beside its entity, but a fact is served alone. */
export function statementAbout(name: string, statement: string): string {
  const wanted = WORD_EDGE.test(name) ? spaced(name) : name;
  return spaced(statement).includes(wanted) ? statement : `${name}: ${statement.trim()}`;
}

/** `works_at`, `WORKS_AT` and `worksAt` all give "works at". */
export function sentenceOf(subject: string, relation: string, object: string): string {
  const words = /\s/.test(relation)
    ? relation
    : relation
        .replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, " ")
        .trim()
        .toLowerCase();
  return `${subject} ${words} ${object}`;
}

/** A name that is too long for a subject must not cost the fact. */
export function subjectOf(name: string | undefined): string | undefined {
  return name?.slice(0, LONGEST_SUBJECT).trim();
}

export type Shared = Pick<ImportRecord, "from" | "place" | "owner" | "expires" | "retired">;

/** The entries of Markdown that a record holds. The label tells it from the file's other texts. */
export function itemsOfText(
  label: string,
  text: string,
  shared: Shared,
  dateOrder: ReadOptions["dateOrder"],
): ImportItem[] {
  const note = { from: "", text, isInVault: false, lineTimes: new Map(), dateOrder };
  return Array.from(itemsOfNote(note), (item) => {
    const place = shared.place + item.place.replace(":", ", line ");
    if (!("fact" in item)) return { ...item, place };
    const subject = subjectOf([subjectOf(label), item.subject].filter(Boolean).join(": "));
    const group = item.group && `${subjectOf(label)} ${item.group}`;
    return { ...item, ...shared, place, ...filled({ subject, group }) };
  });
}
