import type { MemoryCheck } from "../../model/attached-checks.js";
import type { Check, Expectation } from "../../model/check.js";
import type { Memory } from "../../model/memory.js";
import { inert, oneLine, paint } from "./text.js";

const COLOURS = { holds: "green", fails: "red", unknown: "yellow" } as const;

/** Quoted unless plain, so that a person sees where each argument ends. */
function word(text: string | undefined): string | undefined {
  return text === undefined || /^[\w@%+=:,./^~<>*?&#-]+$/.test(text) ? text : JSON.stringify(text);
}

function expected(expect: Expectation | undefined): string | undefined {
  return expect === undefined ? undefined : `=> ${JSON.stringify(expect)}`;
}

function partsOf(check: Check): (string | undefined)[] {
  switch (check.type) {
    case "path":
      return [word(check.path)];
    case "text":
      return [word(check.path), word(check.contains)];
    case "symbol":
    case "script":
      return [word(check.name), word(check.path)];
    case "value":
      return [word(check.path), word(check.pointer), JSON.stringify(check.equals)];
    case "dependency":
      return [word(check.name), word(check.version), word(check.path)];
    case "command":
      return [...[check.argv].flat().map(word), expected(check.expect)];
    case "http":
      return [word(check.url), expected(check.expect)];
    default:
      return [];
  }
}

/** Much as `--check` takes it, and never shortened. */
export function checkInWords(check: Check): string {
  return inert([check.type, ...partsOf(check)].filter((part) => part !== undefined).join(" "));
}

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
