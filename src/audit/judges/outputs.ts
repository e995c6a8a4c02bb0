import { posix } from "node:path";
import type { Remark } from "../finding.js";
import type { Statement } from "../markdown/claims.js";
import { isNamedInCode, type Project, remarkOn } from "./case.js";
import { findFormerNames } from "./past-symbols.js";

const MOST_OUTPUTS = 100;

/**
 * An ignored file is absent until something makes it, so its absence proves nothing.
 * It is stale if the build named it when the line was written, and nothing names it now.
 */
export async function judgeOutputs(
  ignored: readonly Statement<"path">[],
  project: Project,
): Promise<Remark[]> {
  const nameOf = ({ check }: Statement<"path">) => posix.normalize(check.path);
  const specific = ignored.filter(
    (statement) => statement.mood === "asserted" && /^\w.*\/.*\w$/.test(nameOf(statement)),
  );
  const names = [...new Set(specific.map(nameOf))].slice(0, MOST_OUTPUTS);
  const unnamed = new Set(names.filter((name) => !isNamedInCode(project, posix.basename(name))));
  const cases = specific.filter((statement) => unnamed.has(nameOf(statement)));
  const former = await findFormerNames(cases, nameOf, project);
  return cases.flatMap((statement, at) => {
    const evidence = former[at]?.evidence;
    return remarkOn(
      statement,
      "path",
      evidence ? { level: "stale", evidence: `nothing makes it now: ${evidence}` } : undefined,
    );
  });
}
