import { setTimeout as sleep } from "node:timers/promises";
import { explainFailure, isBusy } from "./failures.js";

/** SQLite's own wait blocks the event loop, so it is short, and the long wait happens here. */
export const BUSY_TIMEOUT = 20;

/** `deadline` is on the clock of `performance.now()`. */
export async function retryWhileBusy<Result>(
  path: string,
  deadline: number,
  attempt: () => Result,
): Promise<Result> {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() >= deadline) throw explainFailure(error, path);
    }
    // At random, so that waiting processes do not keep step.
    await sleep(Math.random() * BUSY_TIMEOUT);
  }
}
