import { readdirSync, readFileSync } from "node:fs";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

/** Each export path of the package, with its declarations, its built code and its source. */
export const ENTRIES = Object.entries<{ types?: string; default: string }>(exports).flatMap(
  ([path, files]) => {
    if (!files.types) return [];
    const source = files.default.replace(/^\.\/dist(.*)js$/, "src$1ts");
    return [{ path: `stilltrue${path.slice(1)}`, types: files.types, code: files.default, source }];
  },
);

/** The text of all files in a folder whose paths match. */
export function allIn(folder: string, paths: RegExp): string {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => paths.test(file))
    .map((file) => readFileSync(`${folder}/${file}`, "utf8"))
    .join("\n");
}

/** What the first group of a pattern catches in a text, sorted and each once. */
export function foundIn(text: string, pattern: RegExp): string[] {
  return [...new Set([...text.matchAll(pattern)].map(([, found = ""]) => found))].sort();
}
