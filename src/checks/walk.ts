import { readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../util/errors.js";

const GENERATED = new Set(
  `node_modules bower_components venv site-packages __pycache__ dist build out target coverage Pods .git .hg .svn
  .venv .tox .nox .mypy_cache .pytest_cache .ruff_cache .next .nuxt .output .svelte-kit .turbo .cache .yarn
  .pnpm-store .gradle .terraform`.split(/\s+/),
);

/** For want of git's word on what is ignored. A virtualenv may have any name. */
export function looksGenerated(path: string, entries: () => string[]): boolean {
  return GENERATED.has(path.slice(path.lastIndexOf("/") + 1)) || entries().includes("pyvenv.cfg");
}

interface Walk {
  maxEntries: number;
  skips(folder: string, entries: () => string[]): boolean;
  /** Called before a folder is read. */
  entering(fullPath: string): void;
}

/** Breadth first, so that a walk cut short has seen the top of the project. It follows no links. */
export function walk(root: string, { maxEntries, skips, entering }: Walk) {
  const files: string[] = [];
  const folders = [""];
  let complete = true;
  for (const folder of folders) {
    entering(join(root, folder));
    const entries = attempt(() => readdirSync(join(root, folder), { withFileTypes: true }));
    complete &&= entries !== undefined;
    for (const entry of entries ?? []) {
      if (files.length + folders.length > maxEntries) return { files, complete: false };
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.name === ".git") continue;
      if (!entry.isDirectory()) files.push(path);
      else if (!skips(path, () => attempt(() => readdirSync(join(root, path))) ?? [])) folders.push(path);
    }
  }
  return { files, complete };
}
