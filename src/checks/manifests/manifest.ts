import type { Runner } from "../../model/check.js";
import { documentsIn, type Format } from "../documents.js";
import type { Files } from "../files.js";
import type { Ecosystem } from "../names.js";
import { foldersAbove } from "../paths.js";

/**
 * - `package`: a library or tool that is installed
 * - `floor`: the versions of a runtime that the project accepts
 * - `pin`: the version that it runs, by a version file or an image
 * - `implied`: in use, with nothing said of its version, as a lock file tells of its package manager
 */
export type Role = "package" | "floor" | "pin" | "implied";

export interface Declaration {
  name: string;
  role: Role;
  /** As the manifest has it: `^19.0.0`, `17-alpine`. */
  version?: string;
  /** The same as a semver range, if it names a version. */
  range?: string;
  /** Other names that it answers to. */
  aliases?: string[];
  /** How to quote it, if not as its name and version. */
  written?: string;
}

export interface Contents {
  dependencies?: Declaration[];
  scripts?: string[];
  /** Why it may declare more than was found. */
  gap?: string;
}

export interface Source {
  file: string;
  text: string;
  /** The other files. What is read with their help is not remembered by its text. */
  neighbours(): Files;
}

export interface Reader {
  /** Tested against the last folder and the name of a file. */
  matches: RegExp;
  /** What it lists in full, so that a name's absence means something. `other` is an ecosystem that is not read. */
  lists?: Ecosystem | "services" | "other";
  runner?: Runner;
  /** Contents that follow from the name alone, or how to read them. Undefined stands for a file that cannot be parsed. */
  read: Contents | ((source: Source) => Contents | undefined);
}

export function implied(name: string): Declaration {
  return { name, role: "implied" };
}

export function structured(format: Format, read: (document: unknown, source: Source) => Contents) {
  return (source: Source): Contents | undefined => {
    const documents = documentsIn(source.text, format);
    return documents && read(documents[0], source);
  };
}

/** The files of a name in a manifest's folder and above it, parsed, nearest first. */
export function documentsAbove({ file, neighbours }: Source, name: string, format: Format): unknown[] {
  return foldersAbove(file).flatMap((folder) => {
    const text = neighbours().read(folder + name);
    return typeof text === "string" ? (documentsIn(text, format) ?? []) : [];
  });
}
