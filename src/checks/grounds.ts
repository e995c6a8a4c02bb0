import type { Grounds } from "../model/attached-checks.js";
import type { FileCheck, Verdict } from "../model/check.js";
import { deriveChecks } from "./derive.js";
import { findCitations } from "./evidence/find.js";
import type { Files } from "./files.js";

interface Grounding extends Grounds {
  /** What the fact claims and the files deny. */
  falseAlready: { token: string; check: FileCheck; verdict: Verdict }[];
}

/** The checks and the citations that a fact's own words call for. `home` is the folder that it speaks for. */
export function groundsOf(fact: string, files: Files, home?: string): Grounding {
  const { holding, falseAlready, search } = deriveChecks(fact, files, home);
  return {
    checks: holding.map(({ check, verdict }) => ({
      check,
      derived: true,
      vouched: false,
      foundIn: verdict.foundIn,
    })),
    citations: findCitations(search, holding),
    falseAlready,
  };
}
