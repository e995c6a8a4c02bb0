import { posix } from "node:path";
import { literal } from "../text/patterns.js";
import { canonicalName } from "../text/tool-names.js";
import { pushTo } from "../util/collections.js";
import { type Files, perTree } from "./files.js";
import { declaredIn, type Manifest } from "./manifests/index.js";
import { hasWord } from "./symbols.js";

/** An import names a module without its extension, or with the one that it is compiled to. */
const MODULE_EXTENSION = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|vue|svelte|md)$/;

/** Each one more multiplies the work of matching. */
export const MOST_WILDCARDS = 3;

const WILDCARD = /(\*\*\/|\*+)/;

export const hasTooManyWildcards = (glob: string) => glob.split(WILDCARD).length > 2 * MOST_WILDCARDS + 1;

/** The folder before a pattern's first wildcard, with its last slash. Empty for the root. */
export const fixedFolderOf = (glob: string) => glob.slice(0, glob.lastIndexOf("/", glob.indexOf("*")) + 1);

/** A path in its plain form, or undefined if it leaves the root. */
export function inRoot(...parts: string[]): string | undefined {
  const path = posix.join(...parts).replace(/\/$/, "");
  return path === ".." || path.startsWith("../") || path.startsWith("/") ? undefined : path;
}

/** Files and their folders, found by the end of their path, since notes seldom start at the root. */
export class PathIndex {
  readonly #all = new Set<string>();
  readonly #byName = new Map<string, string[]>();
  readonly folders = new Set<string>();

  constructor(files: Iterable<string>) {
    for (const file of files) {
      this.#add(file);
      for (
        let folder = posix.dirname(file);
        folder !== "." && !this.folders.has(folder);
        folder = posix.dirname(folder)
      ) {
        this.folders.add(folder);
        this.#add(folder);
      }
    }
  }

  #add(path: string): void {
    this.#all.add(path);
    pushTo(this.#byName, posix.basename(path).replace(MODULE_EXTENSION, ""), path);
  }

  has(path: string): boolean {
    return this.#all.has(path);
  }

  /** Whether a module or a folder is called this. */
  hasName(name: string): boolean {
    return this.#byName.has(name);
  }

  /** All that a pattern with `*` and `**` fits, from any folder down. With a last slash it finds folders only. */
  matching(glob: string): string[] {
    if (hasTooManyWildcards(glob)) return [];
    const pieces = glob.replace(/^\.\/|\/$/g, "").split(WILDCARD);
    const steps = pieces.map((piece, at) =>
      at % 2 === 0 ? literal(piece) : piece === "*" ? "[^/]*" : piece === "**/" ? "(?:.*/)?" : ".*",
    );
    const fits = new RegExp(`(?:^|/)${steps.join("")}$`);
    return [...(glob.endsWith("/") ? this.folders : this.#all)].filter((path) => fits.test(path));
  }

  /** All that end in these steps. A path with a last slash finds folders only. */
  endingIn(written: string): string[] {
    const path = written.replace(/^(?:\.\.?\/)+|\/$/g, "");
    const asModule = path.includes("/") && !written.endsWith("/");
    const spellings = (known: string) => (asModule ? [known, known.replace(MODULE_EXTENSION, "")] : [known]);
    return (this.#byName.get(posix.basename(path).replace(MODULE_EXTENSION, "")) ?? []).filter(
      (known) =>
        (!written.endsWith("/") || this.folders.has(known)) &&
        spellings(known).some((spelling) => spelling === path || spelling.endsWith(`/${path}`)),
    );
  }
}

/** A project's paths, and the canonical names of its dependencies. */
export const surveyOf = perTree((files, paths) => ({
  paths: new PathIndex(paths),
  declared: new Set(declaredIn(files).dependencies.map(({ name }) => canonicalName(name))),
}));

/** Whether a name is that of a dependency, and not of one of the project's own packages. */
export function isLibraryOf(files: Files, name: string): boolean {
  const key = canonicalName(name);
  const isOwn = ({ own }: Manifest) => canonicalName(own?.name ?? "") === key;
  return surveyOf(files).declared.has(key) && !declaredIn(files).manifests.some(isOwn);
}

/** The longest end of a path that a text has. */
export function endWritten(text: string, path: string): string | undefined {
  const steps = path.split("/");
  return steps.map((_, at) => steps.slice(at).join("/")).find((end) => hasWord(text, end));
}
