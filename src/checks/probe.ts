import type { CheckOf, FileCheck, Verdict } from "../model/check.js";
import { type Files, normalPath, safeExcerpt } from "./files.js";
import { probeConstant } from "./probes/constant.js";
import { probeCount } from "./probes/count.js";
import { probeDependency } from "./probes/dependency.js";
import { probeField, probeFlag, probeSymbol } from "./probes/names.js";
import { probePath } from "./probes/path.js";
import { probeScript } from "./probes/script.js";
import { probeText } from "./probes/text.js";
import { probeValue } from "./probes/value.js";
import { CHANGED, PLAIN, type Probing } from "./probes/verdicts.js";

type Probe<One extends FileCheck> = (check: One, probing: Probing) => Verdict;

const PROBES: { [Type in FileCheck["type"]]: Probe<CheckOf<Type>> } = {
  path: probePath,
  text: probeText,
  symbol: probeSymbol,
  field: probeField,
  flag: probeFlag,
  constant: probeConstant,
  count: probeCount,
  value: probeValue,
  script: probeScript,
  dependency: probeDependency,
};

/**
 * Whether a check holds of a project's files. It tests the value, and never that a file has changed.
 * `hint` is the `foundIn` of a verdict that held: that file is tried first, which spares a search, and a failure is then
 * worded as a change.
 * Only a check that a person has `vouched` for reads a private file, since each verdict tells something of its text.
 */
export function probe(check: FileCheck, files: Files, hint?: string, vouched = false): Verdict {
  const given = "path" in check ? check.path : undefined;
  const named = vouched && given !== undefined ? files.read(given) : "";
  const text = typeof named !== "string" && named.problem === "unreadable" ? named.privateText : undefined;
  if (text === undefined) return probeIn(files, check, hint);
  const path = normalPath(given);
  const read = (asked: string) => (normalPath(asked) === path ? text : files.read(asked));
  const { result } = probeIn({ ...files, read }, check, hint);
  const finding = {
    holds: "agrees with the check",
    fails: "does not agree with the check",
    unknown: "does not settle the check",
  };
  return {
    result,
    evidence: `${safeExcerpt(path)}, which is private and is not quoted, ${finding[result]}`,
    foundIn: path,
  };
}

function probeIn(files: Files, check: FileCheck, hint: string | undefined): Verdict {
  const probing: Probing =
    hint === undefined ? { files, wording: PLAIN } : { files, hint: normalPath(hint), wording: CHANGED };
  // A later release may have stored a type that has no probe here.
  return (PROBES[check.type] as Probe<FileCheck>)?.(check, probing);
}
