import type { MemoryCheck } from "../model/attached-checks.js";
import type { Memory } from "../model/memory.js";

/** Hosts refuse a long answer whole: Claude Code at 25,000 tokens. The memories in one share this many characters. */
const TEXT_BUDGET = 40_000;
const SHORTEST_CUT = 200;

function isMemory(value: unknown): value is Memory {
  return typeof value === "object" && value !== null && "fact" in value && "warnings" in value;
}

function memoriesIn(value: unknown): number {
  if (isMemory(value)) return 1;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce<number>((count, inner) => count + memoriesIn(inner), 0);
}

function saysNothing(value: unknown): boolean {
  return value === null || value === false || (typeof value === "object" && Object.keys(value).length === 0);
}

/** A check that holds needs no evidence, and a failure's is in the warning. */
function slimCheck({ derived, evidence, ...check }: MemoryCheck): object {
  return { ...check, ...(derived && { derived }), ...(check.result === "unknown" && { evidence }) };
}

/** Derived checks that hold only say again what the fact says, so they are counted. */
function slimChecks({ checks }: Memory, longest: number): object {
  const told = checks.filter(({ derived, result }) => !derived || result !== "holds").map(slimCheck);
  const derivedChecksHolding = checks.length - told.length || null;
  if (JSON.stringify(told).length <= longest) return { checks: told, derivedChecksHolding };
  return { checks: checks.map(({ type, result }) => ({ type, result })), truncated: true };
}

/** Empty fields cost the model tokens and tell it nothing. */
function slim(memory: Memory, longest: number): object {
  const cut = memory.fact.length > longest && {
    fact: memory.fact.slice(0, longest).toWellFormed(),
    truncated: true,
  };
  const metadata = JSON.stringify(memory.metadata).length > longest && { metadata: {}, truncated: true };
  const fields = Object.entries({ ...memory, ...cut, ...metadata, ...slimChecks(memory, longest) });
  return Object.fromEntries(fields.filter(([name, value]) => name === "warnings" || !saysNothing(value)));
}

/** An answer as a model reads it. */
export function slimAnswer(result: object): Record<string, unknown> {
  const longest = Math.max(SHORTEST_CUT, Math.floor(TEXT_BUDGET / memoriesIn(result)));
  // A memory's metadata may look like a memory, so what is slimmed is not walked again.
  const walk = (value: unknown): unknown => {
    if (isMemory(value)) return slim(value, longest);
    if (Array.isArray(value)) return value.map(walk);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, walk(inner)]));
  };
  return walk(result) as Record<string, unknown>;
}
