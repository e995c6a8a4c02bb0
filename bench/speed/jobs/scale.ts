import { Corpus } from "../corpus.js";
import { readQuestions } from "../questions.js";
import { asSystem, rememberAll } from "../systems/stilltrue.js";
import { measureRecall, timed } from "../timing.js";
import { openStoreOf, type StoreJob } from "./job.js";

export const SMALL_SCOPE = "small";
export const SMALL_SIZE = 100;

/** The small scope is spread through the large one, as one user's memories lie among everyone's. */
export async function fillForScale(job: StoreJob & { size: number }): Promise<void> {
  const corpus = new Corpus(job.locomo);
  const large = await openStoreOf(job);
  const small = large.with({ scope: { project: SMALL_SCOPE } });
  for (const text of corpus.take(SMALL_SIZE)) {
    await rememberAll(small, [text]);
    for (const batch of corpus.batches(Math.floor(job.size / SMALL_SIZE))) await rememberAll(large, batch);
  }
  await (await asSystem(large)).fill(corpus, job.size);
  await large.close();
}

export async function fillSmallStore(job: StoreJob): Promise<void> {
  const store = await openStoreOf(job, SMALL_SCOPE);
  for (const text of new Corpus(job.locomo).take(SMALL_SIZE)) await rememberAll(store, [text]);
  await store.close();
}

export async function measureScope(job: StoreJob & { project: string }) {
  const { warmUp, measured } = readQuestions(job.locomo);
  const [firstQuestion = "", ...otherWarmUp] = warmUp;
  const harnessMegabytes = process.memoryUsage.rss() / 1e6;
  const { recall, close } = await asSystem(await openStoreOf(job, job.project));
  const first = await timed(() => recall(firstQuestion));
  const { latency, results } = await measureRecall(recall, { warmUp: otherWarmUp, measured });
  await close();
  const peakMegabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
  return { figures: { firstMs: first.ms, ...latency, peakMegabytes, harnessMegabytes }, results };
}
