import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { localModel } from "../../src/index.js";
import { holdsAnswer, readFactSets } from "../contradictions/fact-sets.js";
import { readLocomo } from "../locomo/data.js";
import { mean, shareFound } from "../scoring.js";
import { openMem0 } from "./systems/mem0.js";
import { printTable } from "./table.js";

const [locomo = "", factConsolidation = ""] = new Command("mem0-accuracy.ts")
  .description("Scores mem0 as locomo.ts and fact-consolidation.ts score stilltrue, with the same model.")
  .argument("<locomo>")
  .argument("<fact-consolidation>")
  .parse().args;

const top = mkdtempSync(join(tmpdir(), "stilltrue-bench-"));
process.on("exit", () => rmSync(top, { recursive: true }));

const model = localModel();
const embedDocuments = async (texts: string[]) => (await model.embed(texts)).map((vector) => [...vector]);
const embedQuery = async (text: string) => (await embedDocuments([text])).flat();

async function mem0With(texts: readonly string[]) {
  const mem0 = await openMem0(mkdtempSync(join(top, "store-")), { embedDocuments, embedQuery });
  for (const text of texts) await mem0.write?.(text);
  return mem0;
}

const rows: string[][] = [];
for (const unit of ["observations", "turns"] as const) {
  const shares: number[] = [];
  for (const { [unit]: passages, questions } of readLocomo(locomo)) {
    const mem0 = await mem0With(passages.map(({ text }) => text));
    for (const { text, evidence } of questions) {
      const found = await mem0.recall(text);
      const turnIds = passages.flatMap((passage) => (found.includes(passage.text) ? passage.turnIds : []));
      shares.push(shareFound(evidence, turnIds));
    }
  }
  rows.push([`LoCoMo ${unit}, recall@10`, mean(shares).toFixed(3)]);
}
for (const { facts, questions } of readFactSets(factConsolidation)) {
  const mem0 = await mem0With(facts);
  const hits: number[] = [];
  for (const { question, answers } of questions)
    hits.push(Number(holdsAnswer((await mem0.recall(question))[0] ?? "", answers)));
  rows.push([`${facts.length} facts, the first result is current`, mean(hits).toFixed(2)]);
}
printTable(["Measure", "mem0"], rows);
