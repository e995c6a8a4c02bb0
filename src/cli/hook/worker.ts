import { text } from "node:stream/consumers";
import type { Channel, Job, Part } from "./job.js";

/** Nobody may be waiting for this process, so it must not wait for ever itself. */
const LONGEST_LIFE = 120_000;

setTimeout(() => process.exit(), LONGEST_LIFE).unref();
// Once the hook has answered nobody reads, and the work goes on.
process.stdout.on("error", () => {});

const send = (part: Part) => void process.stdout.write(`${JSON.stringify(part)}\n`);
const channel: Channel = {
  send,
  attempt: (step) =>
    step().catch(
      async (error) => void send({ problem: await (await import("../failure.js")).explain(error) }),
    ),
};

await channel.attempt(async () => {
  // The store's code loads while the hook prepares the job.
  const [given] = await Promise.all([text(process.stdin), import("./store.js")]);
  if (given === "") return;
  const job: Job = JSON.parse(given);
  const { respond } = await (job.event.name === "SessionEnd"
    ? import("./ending.js")
    : import("./briefing.js"));
  await respond(job, channel);
});
