import { existsSync } from "node:fs";
import type { Store } from "../../store/store.js";
import type { Conversation } from "./conversation.js";
import type { Channel, Job } from "./job.js";
import { readStates } from "./state-file.js";
import { mayHaveStore, openAsAgent, scopeNameOf } from "./store.js";

/** A note does not say which conversation wrote it, but none wrote any before it began. */
function endNotes(store: Store, { db, at }: Job) {
  const starts = readStates<Conversation>(db, "conversation")
    .filter(({ scope }) => scope === null || scope === scopeNameOf(store))
    .flatMap(({ openedAt }) => openedAt ?? []);
  return store.endSession({ before: new Date(Math.min(at, ...starts)) });
}

async function capture(store: Store, transcript: string): Promise<void> {
  const { readTranscript } = await import("../../capture/transcript.js");
  await store.capture(await readTranscript(transcript), { source: transcript });
}

export async function respond(job: Job, { attempt }: Channel): Promise<void> {
  // A conversation in which nothing was said has no transcript.
  const captures = job.capture && existsSync(job.event.transcript);
  if (!captures && !mayHaveStore(job)) return;
  const store = await openAsAgent(job);
  await attempt(() => endNotes(store, job));
  if (captures) await attempt(() => capture(store, job.event.transcript));
  await store.close();
}
