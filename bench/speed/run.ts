import { writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";

export interface Run {
  locomo: string;
  /** Smallest first. */
  sizes: number[];
  keywordsOnly: boolean;
  keep?: string;
  json?: string;
}

function addSize(text: string, sizes: number[] = []): number[] {
  const size = Number(text.replace(/[,_]/g, ""));
  if (!Number.isInteger(size) || size < 1)
    throw new InvalidArgumentError("A size is a whole number above 0.");
  return [...sizes, size];
}

/** Adds what both benchmarks accept to a command, and reads the command line. */
export function readRun(command: Command, defaultSizes: number[]): Run {
  command
    .argument("<locomo>", "a LoCoMo file")
    .argument("[sizes...]", `numbers of memories (default: ${defaultSizes.join(" ")})`, addSize)
    .option("--keep <folder>", "keep filled stores in this folder, and reuse those that are there")
    .option("--json <file>", "write the figures to this file")
    .option("--keywords-only", "open stilltrue with no embedder", false)
    .parse();
  const [locomo, sizes] = command.processedArgs as [string, number[]];
  const { keep, json, keywordsOnly } = command.opts<Pick<Run, "keep" | "json" | "keywordsOnly">>();
  return {
    locomo,
    sizes: (sizes.length > 0 ? sizes : defaultSizes).toSorted((a, b) => a - b),
    keywordsOnly,
    keep: keep && resolve(keep),
    json,
  };
}

export function saveFigures({ json, keywordsOnly }: Run, figures: object): void {
  if (json === undefined) return;
  const machine = { processor: cpus()[0]?.model, cores: availableParallelism(), node: process.version };
  writeFileSync(json, `${JSON.stringify({ machine, keywordsOnly, ...figures }, null, 2)}\n`);
}
