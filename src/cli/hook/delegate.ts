import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { fileURLToPath } from "node:url";
import { setDeadline } from "../../util/deadline.js";
import { tryJson } from "../../util/json.js";
import type { AnswerPart, HookJob } from "./state.js";

const WORKER = fileURLToPath(new URL("worker.js", import.meta.url));

export interface Delivery {
  parts: AnswerPart[];
  end: "done" | "late" | "crashed";
}

/** In milliseconds. */
export interface Deadlines {
  /** On the clock of `performance.now()`. */
  deadline: number;
  /** How long the rest is waited for, once the memories have come. */
  grace: number;
}

/** Does a job, and gives the parts of the answer that came in time. If it is blocked at the deadline, it calls `leave` instead. */
export type Delegate = (
  job: HookJob,
  deadlines: Deadlines,
  leave: (delivery: Delivery) => never,
) => Promise<Delivery>;

/** For a prompt, which waits for the hook, and to which a late answer is of no use. */
export const inThisProcess: Delegate = async (job, { deadline, grace }, leave) => {
  const parts: AnswerPart[] = [];
  const leaveLate = () => leave({ parts, end: "late" });
  let lift = setDeadline(deadline, leaveLate);
  const send = (part: AnswerPart) => {
    parts.push(part);
    if (!part.isAnswered) return;
    lift();
    lift = setDeadline(Math.min(deadline, performance.now() + grace), leaveLate);
  };
  try {
    const [{ brief }, { channelFor }] = await Promise.all([import("./work.js"), import("./channel.js")]);
    await brief(job, channelFor(job, send));
    return { parts, end: "done" };
  } finally {
    lift();
  }
};

/** Starts a process for a conversation's start or end, whose audit or capture goes on after the hook has answered. */
export function startWorker(): Delegate {
  const worker = spawn(process.execPath, [WORKER], {
    stdio: ["pipe", "pipe", "ignore"],
    detached: true,
    windowsHide: true,
  });
  // The exit status tells of a worker that ended without reading.
  worker.stdin.on("error", () => {});
  const ended = new Promise<Delivery["end"]>((resolve) => {
    worker.on("close", (status) => resolve(status === 0 ? "done" : "crashed"));
    worker.on("error", () => resolve("crashed"));
  });
  // Only the wait for an answer keeps this process alive.
  for (const handle of [worker, worker.stdin as Socket, worker.stdout as Socket]) handle.unref();

  return async (job, { deadline, grace }) => {
    worker.stdin.end(JSON.stringify(job));
    const parts: AnswerPart[] = [];
    const timers: NodeJS.Timeout[] = [];
    const late = new Promise<"late">((resolve) => {
      // On a busy machine a timer can fire while an answer waits in the pipe, which is then read first.
      const leaveIn = (ms: number) =>
        timers.push(setTimeout(() => setImmediate(resolve, "late"), Math.max(0, ms)));
      leaveIn(deadline - performance.now());
      let open = "";
      worker.stdout.setEncoding("utf8").on("data", (text) => {
        const lines = (open + text).split("\n");
        open = lines.pop() ?? "";
        for (const line of lines) {
          const part = tryJson(line) as AnswerPart | undefined;
          if (part) parts.push(part);
          if (part?.isAnswered) leaveIn(grace);
        }
      });
    });
    const end = await Promise.race([ended, late]);
    worker.stdout.removeAllListeners("data");
    for (const timer of timers) clearTimeout(timer);
    return { parts, end };
  };
}
