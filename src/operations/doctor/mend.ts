import { StilltrueError } from "../../model/errors.js";
import { type Diagnosis, type DoctorFinding, problem, toFinding, type Workshop } from "./finding.js";

/** Stops at the first that the store refuses, since later repairs build on earlier ones. Gives that failure. */
export async function mendAll(diagnoses: readonly Diagnosis[], workshop: Workshop): Promise<Diagnosis[]> {
  for (const { code, mend } of diagnoses) {
    try {
      await mend?.(workshop);
    } catch (error) {
      if (!(error instanceof StilltrueError)) throw error;
      const remedy = 'Clear that, and run "stilltrue doctor --fix" again.';
      return [problem("fix-failed", `The repairs stopped at ${code}. ${error.message}`, remedy)];
    }
  }
  return [];
}

/** Only what a second look no longer finds counts as fixed. */
export function fixedBetween(before: readonly Diagnosis[], after: readonly Diagnosis[]): DoctorFinding[] {
  return before
    .filter(({ code, mend }) => mend && !after.some((left) => left.code === code && left.mend))
    .map((diagnosis) => toFinding(diagnosis, true));
}
