import { realpathSync, statSync } from "node:fs";
import { readNote } from "../notes/read.js";
import { isSystemError } from "../util/errors.js";
import { isInside, kindOnDisk, relativeTo } from "../util/paths.js";
import { type Passage, passagesOf } from "./markdown/passages.js";
import type { Target } from "./targets.js";

/** One memory file. */
export interface Document {
  /** Relative to the root, with links followed. */
  file: string;
  path: string;
  /** The names that hosts load it by. */
  names: string[];
  text: string;
  lines: string[];
  passages: Passage[];
  modifiedAt: number;
}

function read(root: string, { path, chosen }: Target): Document | string {
  if (kindOnDisk(path) !== "file") return "it is a link that leads to no file";
  const real = realpathSync(path);
  if (!chosen && !isInside(root, real))
    return "it is a link that leads outside the project. Name it to audit it";
  const note = readNote(real);
  if ("problem" in note) return note.problem;
  const { text } = note;
  const { mtimeMs } = statSync(real);
  const lines = text.split("\n");
  const file = relativeTo(root, real);
  return { file, path: real, names: [], text, lines, passages: passagesOf(text), modifiedAt: mtimeMs };
}

/** Reads each file once, however many links lead to it, and says which could not be read. */
export function readDocuments(root: string, targets: readonly Target[], unchecked: string[]): Document[] {
  const documents = new Map<string, Document>();
  for (const target of targets) {
    const name = relativeTo(root, target.path);
    try {
      const document = read(root, target);
      if (typeof document === "string") unchecked.push(`${name} was not read: ${document}.`);
      else
        documents.set(document.path, {
          ...document,
          names: [...(documents.get(document.path)?.names ?? []), name],
        });
    } catch (error) {
      if (!isSystemError(error)) throw error;
      unchecked.push(`${name} was not read: ${error.message}.`);
    }
  }
  return [...documents.values()];
}
