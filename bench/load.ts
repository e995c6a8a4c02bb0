import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { cpus, loadavg } from "node:os";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import type { WriteResult } from "../src/index.js";
import { Corpus } from "./speed/corpus.js";
import { readQuestions } from "./speed/questions.js";
import { pick, seededRandom } from "./speed/random.js";
import { Shelf } from "./speed/shelf.js";
import { asSystem, BUILD, openBuiltStore, storeFile } from "./speed/systems/stilltrue.js";
import { SCOPE } from "./speed/systems/system.js";
import { printTable } from "./speed/table.js";
import { percentile } from "./speed/timing.js";

const SHARE_OF_WRITES = 0.2;

const command = new Command("load")
  .argument("<locomo>", "a LoCoMo file")
  .option("--clients <number>", "each sends its next request when the last is answered", Number, 50)
  .option("--seconds <number>", "how long they go on", Number, 60)
  .option("--memories <number>", "how many the store starts with", Number, 100_000)
  .option("--keep <folder>", "keep the filled store in this folder, and reuse it")
  .parse();
const [locomo] = command.processedArgs as [string];
const { clients, seconds, memories, keep } = command.opts<{
  clients: number;
  seconds: number;
  memories: number;
  keep?: string;
}>();

const agent = new Agent({ keepAlive: true });

/** Not `fetch`, which would take a good part of the processor from the server. */
function post(url: string, token: string, input: object): Promise<{ status?: number; body: unknown }> {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", agent, headers: { authorization: `Bearer ${token}` } };
    request(url, options, (response) =>
      json(response).then((body) => resolve({ status: response.statusCode, body }), reject),
    )
      .on("error", reject)
      .end(JSON.stringify(input));
  });
}

async function startServer(folder: string) {
  const args = ["serve", "--db", storeFile(folder), "--port", "0", "--embedder", "off", "--json"];
  const server = spawn(process.execPath, [fileURLToPath(new URL("cli/main.js", BUILD)), ...args], {
    env: { HOME: folder },
    stdio: ["ignore", "pipe", "ignore"],
  });
  process.on("exit", () => server.kill());
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const { url } = JSON.parse(String(line));
  if (!url) throw new Error(`The server did not start: ${line}`);
  return { server, url: url as string };
}

/** The screen refuses a few sentences, which is no error of the server's. So only those that it admits are sent. */
async function sentencesToWrite(): Promise<string[]> {
  const store = await openBuiltStore(shelf.emptyFolder(), false);
  const system = await asSystem(store);
  await system.writeMany(new Corpus(locomo).take(2000));
  const admitted = await store.list({ limit: 2000 });
  await store.close();
  return admitted.memories.map(({ fact }) => fact);
}

async function applyLoad(url: string, tokens: string[], sentences: string[]) {
  const questions = readQuestions(locomo).measured;
  const times = { recall: [] as number[], remember: [] as number[] };
  const acknowledged: { id: string; fact: string }[] = [];
  const errors: string[] = [];
  const start = performance.now();

  async function runClient(token: string, client: number): Promise<void> {
    const random = seededRandom(client * 1_000_003);
    for (let turn = 0; performance.now() - start < seconds * 1000; turn++) {
      const verb = random() < SHARE_OF_WRITES ? "remember" : "recall";
      const fact = `In call c${client}t${turn} we heard: ${pick(sentences, random)}`;
      const input =
        verb === "remember"
          ? { fact, source: "load", trigger: "task-completion" }
          : { query: pick(questions, random), limit: 10 };
      const sent = performance.now();
      const { status, body } = await post(`${url}/v1/${verb}`, token, input).catch((error) => ({
        status: 0,
        body: String(error),
      }));
      times[verb].push(performance.now() - sent);
      if (status !== 200) errors.push(`${verb} ${status} ${JSON.stringify(body)}`);
      else if (verb === "remember") acknowledged.push({ id: (body as WriteResult).memory.id, fact });
    }
  }
  await Promise.all(tokens.map(runClient));
  return { times, acknowledged, errors, elapsed: (performance.now() - start) / 1000 };
}

async function measure(folder: string): Promise<void> {
  const before = await openBuiltStore(folder, false);
  const made = Array.from({ length: clients }, () =>
    before.createToken({ scope: { project: SCOPE }, actor: "agent" }),
  );
  const tokens = (await Promise.all(made)).map(({ token }) => token);
  await before.close();

  const sentences = await sentencesToWrite();
  const { server, url } = await startServer(folder);
  const { times, acknowledged, errors, elapsed } = await applyLoad(url, tokens, sentences);
  // With no chance to finish anything, so that only what was committed before its answer is found.
  server.kill("SIGKILL");
  await once(server, "exit");

  const after = await openBuiltStore(folder, false);
  let lost = 0;
  for (const { id, fact } of acknowledged) {
    const stored = await after.get(id).catch(() => undefined);
    if (stored?.fact !== fact) lost++;
  }
  await after.close();

  const rows = Object.entries({ ...times, both: [...times.recall, ...times.remember] });
  printTable(
    ["Requests", "Count", "A second", "p50 ms", "p99 ms", "Slowest ms"],
    rows.map(([verb, ms]) => [
      verb,
      ms.length,
      ms.length / elapsed,
      ...[0.5, 0.99, 1].map((p) => percentile(ms, p)),
    ]),
  );
  console.log(`${clients} clients, ${elapsed.toFixed(0)} s, ${memories} memories`);
  console.log(`Errors: ${errors.length}. Writes acknowledged: ${acknowledged.length}. Lost: ${lost}.`);
  for (const error of new Set(errors)) console.log(error);
  console.log(
    `${cpus().length} x ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`,
  );
  if (errors.length > 0 || lost > 0 || acknowledged.length === 0) process.exitCode = 1;
}

const shelf = new Shelf({ locomo, sizes: [memories], keywordsOnly: true, keep });
const filled = await shelf.filled(`load-${memories}`, async (folder) => {
  const system = await asSystem(await openBuiltStore(folder, false));
  await system.fill(new Corpus(locomo), memories);
  await system.close();
});
await shelf.withCopy(filled, measure);
