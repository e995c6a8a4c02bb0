// Whether a user's recall is as full and as quick among 2,000 users as among 200.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { copyStore, type Store } from "../src/index.js";
import { hasStore } from "../src/storage/open.js";
import { fill, MOST_USERS, open, scopeOf } from "./postgres/fill.js";
import { inSchema } from "./postgres/url.js";
import { stilltrueEmbedder } from "./speed/embedder.js";
import { readQuestions } from "./speed/questions.js";
import { percentile, timed } from "./speed/timing.js";

const TOP = 10;
const FEWEST_USERS = MOST_USERS / 10;
/** A prime, so that the questions go to users from all over a store. */
const STRIDE = 7919;

/** With no floor on relevance, any result that is missing was lost by the search. */
const ADMITS_ALL = { ...stilltrueEmbedder, minSimilarity: -1 };

const [locomo, url] = process.argv.slice(2);
if (locomo === undefined || url === undefined) {
  console.error("Name LoCoMo's JSON file and a database: npx tsx bench/postgres.ts PATH URL");
  process.exit(2);
}

/** Writing is quicker in SQLite. The schema is kept, and a later run uses it again. */
async function prepare(locomo: string, url: string, users: number) {
  const db = inSchema(url, `bench_${users}_users`);
  if (!(await hasStore(db))) {
    const folder = mkdtempSync(join(tmpdir(), "stilltrue-bench-"));
    try {
      await fill(join(folder, "memory.db"), locomo, users);
      await copyStore(join(folder, "memory.db"), db);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  return { users, store: await open(db, ADMITS_ALL), answers: [] as { ms: number; result: string[] }[] };
}

async function recall(store: Store, user: number, question: string): Promise<string[]> {
  const { memories } = await store.with({ scope: scopeOf(user) }).recall(question, { limit: TOP });
  return memories.map(({ fact }) => fact);
}

const small = await prepare(locomo, url, FEWEST_USERS);
const large = await prepare(locomo, url, MOST_USERS);
const { warmUp, measured } = readQuestions(locomo);

// The stores take turns, and turns at going first, so that the machine's load falls on both alike.
for (const [at, question] of [...warmUp, ...measured].entries()) {
  for (const { store, users, answers } of at % 2 === 0 ? [small, large] : [large, small]) {
    const answer = await timed(() => recall(store, (at * STRIDE) % users, question));
    if (at >= warmUp.length) answers.push(answer);
  }
}

let same = 0;
for (const [at, question] of measured.entries()) {
  const user = at % FEWEST_USERS;
  if (isDeepStrictEqual(await recall(small.store, user, question), await recall(large.store, user, question)))
    same++;
}

const timeOf = ({ answers }: typeof small, share: number) =>
  percentile(
    answers.map(({ ms }) => ms),
    share,
  );
const fullOf = ({ answers }: typeof small) => answers.filter(({ result }) => result.length >= TOP).length;
const rows = [];
for (const side of [small, large]) {
  rows.push({
    users: side.users,
    memories: (await side.store.stats()).total,
    "p50 ms": Number(timeOf(side, 0.5).toFixed(1)),
    "p95 ms": Number(timeOf(side, 0.95).toFixed(1)),
    [`with ${TOP} results`]: fullOf(side),
  });
  await side.store.close();
}
console.table(rows);
const ratio = timeOf(large, 0.5) / timeOf(small, 0.5);
console.log(`The median is ${ratio.toFixed(2)} times the small store's.`);
console.log(`${same} of ${measured.length} questions got the same results, in the same order, from both.`);
if (ratio > 2 || Math.min(same, fullOf(large)) < measured.length) process.exitCode = 1;
