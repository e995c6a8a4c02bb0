// What the local model costs. Run it with `npm run build && npx tsx bench/model.ts [MODEL_FOLDER]`.
import { execFileSync } from "node:child_process";
import { localModel } from "../src/index.js";

const options = { folder: process.argv[2] };
const BUILT = new URL("../dist/index.js", import.meta.url).href;
const SENTENCES = Array.from(
  { length: 64 },
  (_, number) => `The orders service moved to cluster ${number} in Frankfurt and now runs on PostgreSQL.`,
);

async function report(name: string, rounds: number, work: (round: number) => unknown): Promise<void> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await work(round);
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[rounds >> 1] ?? 0;
  console.log(`${name.padEnd(44)}${median.toFixed(0).padStart(6)} ms`);
}

function runProcess(statements: string): void {
  const source = `import { localModel, preferQuickModelStart } from ${JSON.stringify(BUILT)}; ${statements}`;
  execFileSync(process.execPath, ["--input-type=module", "--eval", source]);
}

const model = localModel(options);
// Downloads the model if need be, and lets V8 optimise it.
await model.embed(SENTENCES);

const embedOnce = `await localModel(${JSON.stringify(options)}).embed([${JSON.stringify(SENTENCES[0])}]);`;
console.log(`Medians on Node ${process.version}`);
await report("process that only imports", 5, () => runProcess(""));
await report("process that embeds a sentence", 5, () => runProcess(embedOnce));
await report("the same with preferQuickModelStart", 5, () =>
  runProcess(`preferQuickModelStart(); ${embedOnce}`),
);
await report("one sentence, warm", SENTENCES.length, (round) =>
  model.embed(SENTENCES.slice(round, round + 1)),
);
await report(`batch of ${SENTENCES.length}`, 3, () => model.embed(SENTENCES));
await report("text of 2 KB", 3, () => model.embed([SENTENCES.join(" ").slice(0, 2000)]));
await report("text of 100 KB", 3, () => model.embed([SENTENCES.join(" ").repeat(20)]));
