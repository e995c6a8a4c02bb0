import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { mem0Environment, mem0Storage } from "./systems/mem0.js";
import { BUILD, storeFile } from "./systems/stilltrue.js";
import { SCOPE } from "./systems/system.js";
import { percentile } from "./timing.js";

const RUNS = 15;
const CLI = fileURLToPath(new URL("cli/main.js", BUILD));
const MEM0_START = fileURLToPath(new URL("systems/mem0-start.mjs", import.meta.url));

export interface StartFigures {
  stilltrueMs: number;
  mem0Ms?: number;
}

function processMs(args: string[], cwd: string, variables: Record<string, string>): number {
  const start = performance.now();
  execFileSync(process.execPath, args, { cwd, env: { ...process.env, ...variables }, stdio: "pipe" });
  return performance.now() - start;
}

/** Whole processes, in turns, so that a busy moment falls on both. The first turn only warms the file cache. */
export function measureStart(questions: string[], stilltrue: string, mem0?: string): StartFigures {
  const ours: number[] = [];
  const theirs: number[] = [];
  for (const question of questions.slice(0, RUNS + 1)) {
    const recall = [CLI, "recall", question, "--db", storeFile(stilltrue), "--project", SCOPE];
    ours.push(processMs(recall, stilltrue, { STILLTRUE_EMBEDDER: "off" }));
    if (mem0)
      theirs.push(processMs([MEM0_START, JSON.stringify(mem0Storage(mem0))], mem0, mem0Environment(mem0)));
  }
  const median = (times: number[]) => percentile(times.slice(1), 0.5);
  return { stilltrueMs: median(ours), mem0Ms: mem0 ? median(theirs) : undefined };
}
