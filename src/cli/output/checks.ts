import type { MemoryCheck } from "../../model/attached-checks.js";
import type { Memory } from "../../model/memory.js";
import { checkInWords } from "../../wording/checks.js";
import { oneLine, paint } from "./text.js";

const COLOURS = { holds: "green", fails: "red", unknown: "yellow" } as const;

export function describeCheck(check: MemoryCheck, withEvidence: boolean): string {
  const note = check.derived ? " (from its words)" : check.allowed ? " (allowed)" : "";
  return `${checkInWords(check)}${note}${withEvidence ? `: ${oneLine(check.evidence)}` : ""}`;
}

/** One line each. A failure's evidence is in the memory's warning already. */
export function showChecks({ checks }: Memory): string[] {
  return checks.map(
    (check) =>
      `  ${paint(COLOURS[check.result], check.result.padEnd(9))} ${describeCheck(check, check.result === "unknown")}`,
  );
}

export function allowHint({ id, status, checks }: Memory): string[] {
  if (status !== "live" || !checks.some(({ allowed }) => allowed === false)) return [];
  return [paint("dim", `To let verify run it: stilltrue allow ${oneLine(id)}`)];
}
