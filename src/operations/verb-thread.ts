import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { StilltrueError } from "../model/errors.js";
import type { PostgresAddress } from "../storage/location.js";
import { codeOf } from "../util/errors.js";
import type { Call } from "./operation.js";
import type { Verb } from "./registry.js";

type Shared =
  | "storage"
  | "usage"
  | "journal"
  | "embeddings"
  | "judge"
  | "localJudge"
  | "llm"
  | "attest"
  | "allowanceKeyPath"
  | "isAlone";

/** What a verb's thread is started with. It opens the store for itself, and has no model. */
export interface VerbJob {
  verb: Verb;
  input: Record<string, unknown>;
  db: string | PostgresAddress;
  call: Omit<Call, Shared>;
}

export type VerbMessage<Result> = { progress: unknown } | { result: Result };

/** Runs a verb as another process would, so that this thread goes on serving its other callers. */
export async function runInThread<Result>(
  verb: Verb,
  { onProgress, ...input }: Record<string, unknown>,
  given: Call,
): Promise<Result> {
  const {
    storage,
    usage,
    journal,
    embeddings,
    judge,
    localJudge,
    llm,
    attest,
    allowanceKeyPath,
    isAlone,
    ...call
  } = given;
  await usage.flush();
  const workerData: VerbJob = { verb, input, db: storage.address ?? storage.location, call };
  const worker = new Worker(createRequire(import.meta.url).resolve("#verb-worker"), {
    workerData,
    execArgv: [],
  });
  return new Promise((resolve, reject) => {
    worker.on("message", (message: VerbMessage<Result>) => {
      try {
        if ("result" in message) resolve(message.result);
        else if (typeof onProgress === "function") onProgress(message.progress);
      } catch (error) {
        void worker.terminate().then(() => reject(error));
      }
    });
    // This follows every result and error too, and then changes nothing.
    worker.on("exit", () =>
      reject(new StilltrueError("failed", `The thread that ran ${verb} stopped early.`)),
    );
    // An error keeps its fields on the way, but not its class.
    worker.on("error", (error: Error) =>
      reject(
        error.name === "StilltrueError"
          ? new StilltrueError(codeOf(error) ?? "failed", error.message, { cause: error.cause })
          : error,
      ),
    );
  });
}
