import { PathIndex } from "./locate.js";
import { declaredIn } from "./manifests/index.js";
import { canonicalName } from "./names.js";
import { perTree } from "./per-tree.js";

/** A project's paths, and the canonical names of its dependencies. */
export const surveyOf = perTree((files, paths) => ({
  paths: new PathIndex(paths),
  declared: new Set(declaredIn(files).dependencies.map(({ name }) => canonicalName(name))),
}));
