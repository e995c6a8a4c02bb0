import { fork } from "node:child_process";
import type { jobs } from "./jobs/registry.js";

type Jobs = typeof jobs;
export type JobName = keyof Jobs;

/** Runs a job in a fresh process, so that no measure inherits another's heap, caches or compiled code. */
export function inOwnProcess<Name extends JobName>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
): Promise<Awaited<ReturnType<Jobs[Name]>>> {
  return new Promise((resolve, reject) => {
    const child = fork(new URL("./jobs/main.ts", import.meta.url), [name, JSON.stringify(input)]);
    let answer: { result: Awaited<ReturnType<Jobs[Name]>> } | undefined;
    child.on("message", (message) => {
      answer = message as typeof answer;
    });
    child.on("error", reject);
    child.on("close", (code, signal) => {
      if (code === 0 && answer) resolve(answer.result);
      else reject(new Error(`The job ${name} ended with ${signal ?? `code ${code}`}.`));
    });
  });
}
