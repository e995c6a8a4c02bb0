import type { FileCheck, Verdict } from "../model/check.js";
import { safeExcerpt } from "./evidence.js";
import type { Files } from "./files.js";
import { normalPath } from "./paths.js";
import { probeDependency } from "./probes/dependency.js";
import { probeScript } from "./probes/script.js";
import { probeSymbol } from "./probes/symbol.js";
import { probeText } from "./probes/text.js";
import { probeValue } from "./probes/value.js";
import { CHANGED, holds, PLAIN, type Probing, unlessPresent } from "./probes/verdicts.js";

/**
 * Whether a check holds of a project's files. `hint` is the `foundIn` of a verdict that held: that file is
 * tried first, which spares a search, and a failure is then worded as a change.
 */
export function probe(check: FileCheck, files: Files, hint?: string): Verdict {
  const probing: Probing =
    hint === undefined ? { files, wording: PLAIN } : { files, hint: normalPath(hint), wording: CHANGED };
  switch (check.type) {
    case "path":
      return unlessPresent(check.path, probing) ?? holds(`${safeExcerpt(check.path)} exists`, check.path);
    case "text":
      return probeText(check, probing);
    case "value":
      return probeValue(check, probing);
    case "symbol":
      return probeSymbol(check, probing);
    case "script":
      return probeScript(check, probing);
    case "dependency":
      return probeDependency(check, probing);
  }
}
