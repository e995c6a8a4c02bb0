import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import type { Job, Part } from "./job.js";

const WORKER = fileURLToPath(new URL("worker.js", import.meta.url));

export interface Outcome {
  parts: Part[];
  end: "done" | "late" | "crashed";
}

/** Gives the parts of the answer that have come by the deadline, which is on the clock of `performance.now()`. */
export type Delegate = (job: Job, deadline: number) => Promise<Outcome>;

/**
 * Starts a process for one job. SQLite and git block their thread, so only another process can be left behind
 * when the time is up.
 */
export function startWorker(): Delegate {
  const worker = spawn(process.execPath, [WORKER], { stdio: ["pipe", "pipe", "ignore"], detached: true });
  let written = "";
  worker.stdout.setEncoding("utf8").on("data", (text) => {
    written += text;
  });
  // The exit status tells of a worker that ended without reading.
  worker.stdin.on("error", () => {});
  const ended = new Promise<Outcome["end"]>((resolve) => {
    worker.on("close", (status) => resolve(status === 0 ? "done" : "crashed"));
    worker.on("error", () => resolve("crashed"));
  });
  // Only the wait for an answer keeps this process alive.
  for (const handle of [worker, worker.stdin as Socket, worker.stdout as Socket]) handle.unref();

  return async (job, deadline) => {
    worker.stdin.end(JSON.stringify(job));
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<"late">((resolve) => {
      timer = setTimeout(resolve, Math.max(0, deadline - performance.now()), "late");
    });
    const end = await Promise.race([ended, late]);
    clearTimeout(timer);
    // A late audit or capture is still of use. A late answer to a prompt is not.
    if (end === "late" && job.event.name === "UserPromptSubmit") worker.kill("SIGKILL");
    const wholeLines = written.split("\n").slice(0, -1);
    return { parts: wholeLines.map((line) => JSON.parse(line)), end };
  };
}
