import { posix } from "node:path";
import type { FileCheck, Verdict } from "../model/check.js";
import type { Claim } from "./claims/claim.js";
import { hasExtension } from "./claims/paths.js";
import { claimsInProse } from "./claims/prose.js";
import type { Files } from "./files.js";
import { within } from "./locate.js";
import { canonicalName, rivalsOf } from "./names.js";
import { probe } from "./probe.js";
import { surveyOf } from "./survey.js";

/** Bounds the work of a write. A text that claims more is a document, which `audit` is for. */
const MOST_CLAIMS = 10;
const MOST_READ = 4000;

export interface Derived {
  holding: { check: FileCheck; verdict: Verdict }[];
  falseAlready: { token: string; verdict: Verdict }[];
}

/** A path that fits several files names none of them surely, and one that is ignored comes and goes with builds. */
function checkOf({ check, folder = "." }: Claim, files: Files): FileCheck | undefined {
  if (check.type !== "path") return check;
  const { paths } = surveyOf(files);
  const exact = within(folder, check.path);
  if (exact === undefined) return undefined;
  const found = paths.has(exact) ? [exact] : paths.endingIn(check.path);
  if (found.length > 1 || (found.length === 0 && files.exists(exact))) return undefined;
  return { type: "path", path: found[0] ?? exact };
}

/** Absence proves little: a name may be a library's, or a file's in another repository. */
function isWorthTelling({ check, form, mood }: Claim, files: Files): boolean {
  if (mood !== "asserted") return false;
  const { paths, declared } = surveyOf(files);
  switch (check.type) {
    case "path":
      return hasExtension(check.path) && paths.folders.has(posix.normalize(check.path).split("/")[0] ?? "");
    case "dependency":
      return (
        declared.has(canonicalName(check.name)) ||
        rivalsOf(check.name).some((rival) => declared.has(canonicalName(rival)))
      );
    case "symbol":
      return form === "span";
    default:
      return true;
  }
}

/** The checks that a fact's own words call for: those that hold now, and the claims that are false already. */
export function deriveChecks(fact: string, files: Files): Derived {
  const { declared } = surveyOf(files);
  const isKnown = (name: string) => declared.has(canonicalName(name)) || rivalsOf(name).length > 0;
  const claims = claimsInProse(fact.slice(0, MOST_READ), isKnown);
  const distinct = new Map(claims.map((claim) => [JSON.stringify(claim.check), claim]));
  const derived: Derived = { holding: [], falseAlready: [] };
  for (const claim of [...distinct.values()].slice(0, MOST_CLAIMS)) {
    const check = checkOf(claim, files);
    const verdict = check && probe(check, files);
    if (check && verdict?.result === "holds") derived.holding.push({ check, verdict });
    if (verdict?.result === "fails" && isWorthTelling(claim, files))
      derived.falseAlready.push({ token: claim.token, verdict });
  }
  return derived;
}
