import type { FileCheck, Verdict } from "../../model/check.js";
import { safeExcerpt } from "../evidence.js";
import type { Dependency, Manifest } from "../manifests/index.js";
import { declarationsOf } from "../manifests/lookup.js";
import { canonicalName, isPackageManager, isRuntime, isService } from "../names.js";
import { isFloor, meetsFloor, overlaps, rangeOf } from "../versions.js";
import { askManifests, unknownFrom } from "./in-manifests.js";
import { judgeUndeclared } from "./undeclared.js";
import { fails, holds, type Probing, unknown } from "./verdicts.js";

type DependencyCheck = Extract<FileCheck, { type: "dependency" }>;

function statement({ file, name, version, written, role }: Dependency, says = "says"): string {
  if (role === "implied" && !written) return `${safeExcerpt(file)} shows that ${safeExcerpt(name)} is in use`;
  return `${safeExcerpt(file)} ${says} ${safeExcerpt(written ?? `${name} ${version ?? ""}`)}`;
}

function hasFloorsAndPins(name: string): boolean {
  return isRuntime(name) || isPackageManager(name);
}

/** "Node 18+" is about what is required, and "Node 20" about what is run. */
function preferredRole(claimed: string) {
  return isFloor(claimed) ? "floor" : "pin";
}

function deciding(name: string, claimed: string, declarations: Dependency[]): Dependency[] {
  const versioned = declarations.filter(({ role }) => role !== "implied");
  // People name a Go project's version by its go directive, whichever image builds it.
  if (!hasFloorsAndPins(name) || (canonicalName(name) === "go" && !isFloor(claimed))) return versioned;
  const preferred = versioned.filter(({ role }) => role === preferredRole(claimed));
  if (preferred.length > 0) return preferred;
  // A package that merely has a runtime's name says nothing of the runtime.
  return isRuntime(name) ? versioned.filter(({ role }) => role !== "package") : versioned;
}

function agrees(claimed: string, { range, role }: Dependency): boolean {
  if (range === undefined) return false;
  return role === "floor" && isFloor(claimed) ? meetsFloor(claimed, range) : overlaps(claimed, range);
}

function judgeVersion(name: string, claimed: string, manifests: Manifest[], probing: Probing): Verdict {
  const candidates = deciding(name, claimed, declarationsOf(name, manifests));
  const agreeing = candidates.find((declaration) => agrees(claimed, declaration));
  if (agreeing) return holds(statement(agreeing), agreeing.file);
  const refuting = isService(name) ? candidates.filter(({ role }) => role === "pin") : candidates;
  const vague = refuting.find(({ range }) => range === undefined);
  if (vague) return unknown(`${statement(vague)}, which names no version`);
  const nearest = refuting.find(({ file }) => file === probing.hint) ?? refuting[0];
  if (!nearest) return unknown(`no file states the version of ${safeExcerpt(name)}`);
  const broken = manifests.find(({ gap }) => gap?.startsWith("cannot"));
  return broken ? unknownFrom(broken) : fails(statement(nearest, probing.wording.says), nearest.file);
}

export function probeDependency({ name, version, path }: DependencyCheck, probing: Probing): Verdict {
  const claimed = version === undefined ? undefined : rangeOf(version);

  function judge(manifests: Manifest[]): Verdict {
    const declarations = declarationsOf(name, manifests);
    const first = declarations.find(({ role }) => role !== "implied") ?? declarations[0];
    if (!first) return judgeUndeclared(name, manifests, probing);
    if (version === undefined) return holds(statement(first), first.file);
    if (claimed === undefined)
      return unknown(`"${safeExcerpt(version)}" is not a version that can be compared`);
    return judgeVersion(name, claimed, manifests, probing);
  }

  function isSettledBy(manifest: Manifest): boolean {
    if (claimed === undefined || !hasFloorsAndPins(name)) return true;
    return declarationsOf(name, [manifest]).some(({ role }) => role === preferredRole(claimed));
  }

  if (canonicalName(name) === "") return unknown("the check names no dependency");
  return askManifests({ judge, isSettledBy }, path, probing);
}
