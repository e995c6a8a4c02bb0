import { Corpus } from "../corpus.js";
import { readQuestions } from "../questions.js";
import { openLangGraph } from "../systems/langgraph.js";
import { openMem0 } from "../systems/mem0.js";
import { asSystem } from "../systems/stilltrue.js";
import type { System, SystemName } from "../systems/system.js";
import { type Latency, measureRecall, writesPerSecond } from "../timing.js";
import { openStoreOf, type StoreJob } from "./job.js";

interface ComparisonJob extends StoreJob {
  system: SystemName;
  size: number;
}

export interface SystemFigures {
  recall: Latency;
  writesPerSecond?: number;
  batchWritesPerSecond?: number;
}

async function open(job: ComparisonJob): Promise<System> {
  if (job.system === "langgraph") return openLangGraph();
  return job.system === "mem0" ? openMem0(job.folder) : asSystem(await openStoreOf(job));
}

/** The first sentences are kept for the timed writes, which are thus new to a store of any size. */
function splitCorpus(locomo: string) {
  const corpus = new Corpus(locomo);
  return { warmUp: corpus.take(50), singles: corpus.take(500), batch: corpus.take(2000), rest: corpus };
}

async function writeEach(write: Required<System>["write"], texts: string[]): Promise<number> {
  let stored = 0;
  for (const text of texts) if (await write(text)) stored++;
  return stored;
}

export async function fillForComparison(job: ComparisonJob): Promise<void> {
  const system = await open(job);
  await system.fill(splitCorpus(job.locomo).rest, job.size);
  await system.close?.();
}

export async function measureSystem(job: ComparisonJob): Promise<SystemFigures> {
  const { warmUp, singles, batch, rest } = splitCorpus(job.locomo);
  const { fill, recall, write, writeMany, close } = await open(job);
  // It lives only as long as its process.
  if (job.system === "langgraph") await fill(rest, job.size);
  const figures: SystemFigures = { recall: (await measureRecall(recall, readQuestions(job.locomo))).latency };
  if (write) {
    await writeEach(write, warmUp);
    figures.writesPerSecond = await writesPerSecond(() => writeEach(write, singles));
  }
  if (writeMany) figures.batchWritesPerSecond = await writesPerSecond(() => writeMany(batch));
  await close?.();
  return figures;
}
