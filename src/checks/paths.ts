import { posix } from "node:path";
import type { Files } from "./files.js";

/** As `Files.list` spells it. The root is the empty string. */
export function normalPath(path = ""): string {
  return posix.normalize(path).replace(/^\.\/?$|(?<=.)\/$/, "");
}

export function isWithin(place: string, path: string): boolean {
  return place === "" || path === place || path.startsWith(`${place}/`);
}

/** The folders above a file, nearest first, each ready to have a name appended. */
export function foldersAbove(file: string): string[] {
  const parts = file.split("/").slice(0, -1);
  return [...parts.map((_, index) => `${parts.slice(0, index + 1).join("/")}/`).reverse(), ""];
}

/** The submodules that are not checked out, of whose files nothing can be told. */
export function absentSubmodules(files: Files): string[] {
  const text = files.read(".gitmodules");
  if (typeof text !== "string") return [];
  return [...text.matchAll(/^[ \t]*path[ \t]*=(.+)$/gm)]
    .map(([, path = ""]) => normalPath(path.trim().replaceAll('"', "")))
    .filter((path) => files.exists(`${path}/.git`) !== true);
}
