import { canonicalName } from "../names.js";
import type { Dependency, Manifest } from "./index.js";

const indexes = new WeakMap<Manifest, Map<string, Dependency[]>>();

function indexOf(manifest: Manifest): Map<string, Dependency[]> {
  const known = indexes.get(manifest);
  if (known) return known;
  const index = new Map<string, Dependency[]>();
  for (const dependency of manifest.dependencies)
    for (const key of new Set([dependency.name, ...(dependency.aliases ?? [])].map(canonicalName)))
      if (index.has(key)) index.get(key)?.push(dependency);
      else index.set(key, [dependency]);
  indexes.set(manifest, index);
  return index;
}

/** What some manifests say of a thing, under any of its names. */
export function declarationsOf(name: string, manifests: Manifest[]): Dependency[] {
  const key = canonicalName(name);
  return manifests.flatMap((manifest) => indexOf(manifest).get(key) ?? []);
}
