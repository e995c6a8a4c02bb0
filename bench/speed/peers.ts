import { Command } from "commander";
import type { Measurement, PeerFigures } from "./figures.js";
import { printPeerFigures } from "./peers-report.js";
import { inOwnProcess } from "./processes.js";
import { readQuestions } from "./questions.js";
import { readRun, saveFigures } from "./run.js";
import { Shelf } from "./shelf.js";
import { measureStart } from "./start.js";
import type { SystemName } from "./systems/system.js";

const command = new Command("peers.ts")
  .description("Measures stilltrue's speed beside mem0's and that of LangGraph's InMemoryStore.")
  .option("--alone", "leave the peers out");
const run = readRun(command, [1000, 10_000, 100_000]);
const { alone } = command.opts<{ alone?: true }>();
const { locomo, keywordsOnly } = run;
const shelf = new Shelf(run);

async function filledFolder(system: SystemName, size: number): Promise<string> {
  if (system === "langgraph") return shelf.emptyFolder();
  return shelf.filled(`${system}-${size}`, (folder) =>
    inOwnProcess("fillForComparison", { locomo, keywordsOnly, folder, system, size }),
  );
}

async function measure(system: SystemName, size: number): Promise<Measurement> {
  const filled = await filledFolder(system, size);
  console.error(`Measuring ${system}-${size}`);
  const job = { locomo, keywordsOnly, system, size };
  const figures = await shelf.withCopy(filled, (folder) => inOwnProcess("measureSystem", { ...job, folder }));
  if (system !== "stilltrue" || keywordsOnly) return { system, size, ...figures };
  const agreement = await shelf.withCopy(filled, (folder) =>
    inOwnProcess("measureAgreement", { ...job, folder }),
  );
  return { system, size, ...figures, agreement };
}

const systems: SystemName[] = alone ? ["stilltrue"] : ["stilltrue", "langgraph", "mem0"];
const measurements: Measurement[] = [];
for (const size of run.sizes) {
  for (const system of systems) measurements.push(await measure(system, size));
}

const largest = Math.max(...run.sizes);
const questions = readQuestions(locomo).measured;
const start = await shelf.withCopy(await filledFolder("stilltrue", largest), async (ours) => {
  if (alone) return measureStart(questions, ours);
  return shelf.withCopy(await filledFolder("mem0", largest), async (theirs) =>
    measureStart(questions, ours, theirs),
  );
});

const figures: PeerFigures = { measurements, start };
printPeerFigures(figures);
saveFigures(run, figures);
