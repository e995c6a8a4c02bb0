import { embeddingMs } from "./embedder.js";
import type { Questions } from "./questions.js";

/** A system that needs seconds for each question is asked fewer of them. */
const WARM_UP = { fewest: 2, budgetMs: 5000 };
const MEASURING = { fewest: 20, budgetMs: 30_000 };

export type Recall = (question: string) => Promise<string[]>;

export interface Latency {
  p50Ms: number;
  p95Ms: number;
  questions: number;
  /** Shows a system that is fast because it finds nothing. */
  meanResults: number;
}

/** By nearest rank. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

/** The time that some work takes, without the embedder's. */
export async function timed<Result>(work: () => Promise<Result>): Promise<{ ms: number; result: Result }> {
  const embeddedBefore = embeddingMs();
  const start = performance.now();
  const result = await work();
  return { ms: performance.now() - start - (embeddingMs() - embeddedBefore), result };
}

async function ask(recall: Recall, questions: string[], { fewest, budgetMs }: typeof MEASURING) {
  const deadline = performance.now() + budgetMs;
  const answers: { ms: number; result: string[] }[] = [];
  for (const question of questions) {
    if (answers.length >= fewest && performance.now() > deadline) break;
    answers.push(await timed(() => recall(question)));
  }
  return answers;
}

export async function measureRecall(recall: Recall, questions: Questions) {
  await ask(recall, questions.warmUp, WARM_UP);
  const answers = await ask(recall, questions.measured, MEASURING);
  const times = answers.map(({ ms }) => ms);
  const results = answers.map(({ result }) => result);
  const latency: Latency = {
    p50Ms: percentile(times, 0.5),
    p95Ms: percentile(times, 0.95),
    questions: answers.length,
    meanResults: results.flat().length / answers.length,
  };
  return { latency, results };
}

/** `write` tells how many memories it stored. A refusal or a duplicate costs time and earns nothing. */
export async function writesPerSecond(write: () => Promise<number>): Promise<number> {
  const { ms, result: stored } = await timed(write);
  return stored / (ms / 1000);
}
