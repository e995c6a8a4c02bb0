import { indexBy } from "../../util/maps.js";
import { canonicalName } from "../names.js";
import type { Dependency, Manifest } from "./index.js";

const indexes = new WeakMap<Manifest, Map<string, Dependency[]>>();

function indexOf(manifest: Manifest): Map<string, Dependency[]> {
  const known = indexes.get(manifest);
  if (known) return known;
  const index = indexBy(
    manifest.dependencies,
    ({ name, aliases = [] }) => new Set([name, ...aliases].map(canonicalName)),
  );
  indexes.set(manifest, index);
  return index;
}

/** What some manifests say of a thing, under any of its names. */
export function declarationsOf(name: string, manifests: Manifest[]): Dependency[] {
  const key = canonicalName(name);
  return manifests.flatMap((manifest) => indexOf(manifest).get(key) ?? []);
}
