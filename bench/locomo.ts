import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Client } from "pg";
import { localModel, openStore, type Store } from "../src/index.js";
import { type Conversation, type Passage, type Question, readLocomo } from "./locomo/data.js";
import { inSchema } from "./postgres/url.js";
import { mean, shareFound, sum } from "./scoring.js";

const TOP = 10;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { keywords: { type: "boolean" }, db: { type: "string" } },
});

/** The clock stands still, so that no figure depends on the day of the run. */
const NOW = new Date("2026-01-07T12:00:00Z");

async function measure(store: Store, passages: Passage[], questions: Question[]) {
  const { results } = await store.rememberMany(
    passages.map(({ text, turnIds }) => ({
      fact: text,
      source: turnIds.join(" "),
      origin: "user",
      trigger: "conversation-close",
    })),
  );
  const shares: number[] = [];
  for (const { text, evidence } of questions) {
    const { memories } = await store.recall(text, { limit: TOP });
    const found = memories.flatMap(({ source }) => source.split(" "));
    shares.push(shareFound(evidence, found));
  }
  const written = results.flatMap((result) => ("error" in result ? [] : [result]));
  const stored = written.filter(({ outcome }) => outcome !== "duplicate");
  const memories = await Promise.all(stored.map(({ memory }) => store.get(memory.id)));
  const withStatus = (wanted: string) => memories.filter(({ status }) => status === wanted).length;
  const counts = {
    writes: results.length,
    refused: results.length - written.length,
    repeats: written.length - stored.length,
    held: withStatus("pending"),
    retired: withStatus("superseded"),
    expired: withStatus("expired"),
    "will expire": memories.filter(({ status, expiresAt }) => status === "live" && expiresAt !== null).length,
  };
  return { shares, counts };
}

const schemas: string[] = [];

function newPlace(folder: string, name: string): string {
  if (values.db === undefined) return join(folder, `${name}.db`);
  const schema = `bench_${Date.now()}_${name}`;
  schemas.push(schema);
  return inSchema(values.db, schema);
}

async function dropSchemas(): Promise<void> {
  const client = new Client(values.db);
  await client.connect();
  await client.query(`DROP SCHEMA IF EXISTS ${schemas} CASCADE`).finally(() => client.end());
}

async function score(conversations: Conversation[], unit: "observations" | "turns", folder: string) {
  const runs: Awaited<ReturnType<typeof measure>>[] = [];
  for (const [at, conversation] of conversations.entries()) {
    const store = await openStore({
      db: newPlace(folder, `${unit}_${at}`),
      scope: { project: conversation.id },
      embedder: values.keywords ? false : localModel(),
      timeZone: "UTC",
      now: () => NOW,
    });
    runs.push(await measure(store, conversation[unit], conversation.questions).finally(() => store.close()));
  }
  const shares = runs.flatMap((run) => run.shares);
  const counts = runs.flatMap((run) => Object.entries(run.counts));
  const total = (name: string) => sum(counts.filter(([other]) => other === name).map(([, count]) => count));
  return {
    [`recall@${TOP}`]: Number(mean(shares).toFixed(3)),
    questions: shares.length,
    ...Object.fromEntries(counts.map(([name]) => [name, total(name)])),
  };
}

const [path] = positionals;
if (path === undefined) {
  console.error("Name LoCoMo's JSON file: npx tsx bench/locomo.ts PATH [--keywords] [--db URL]");
  process.exit(2);
}
const conversations = readLocomo(path);
const folder = mkdtempSync(join(tmpdir(), "stilltrue-bench-"));
try {
  console.table({
    observations: await score(conversations, "observations", folder),
    turns: await score(conversations, "turns", folder),
  });
} finally {
  rmSync(folder, { recursive: true });
  if (schemas.length > 0) await dropSchemas();
}
