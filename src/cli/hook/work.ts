import { existsSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { DIALECTS } from "../../agents/setup/dialects.js";
import type { Notice } from "../../model/memory.js";
import { isDatabaseUrl } from "../../storage/location.js";
import type { Store } from "../../store.js";
import { SYSTEM_ZONE } from "../../text/dates/calendar.js";
import { attempt, codeOf } from "../../util/errors.js";
import { shellWord } from "../../util/escaping.js";
import { type Opened, openFromFlags } from "../open.js";
import type { Channel } from "./channel.js";
import { foldersOf } from "./folders.js";
import {
  type AnswerPart,
  type ConversationState,
  type HookJob,
  LONGEST_LIFE,
  readStates,
  reportFile,
  setbackFile,
  withShown,
} from "./state.js";

/** Short, since opening and closing also make writes that can be done without. A read is tried again. */
const LOCK_TIMEOUT = 200;
/** A token is at most 3.5 characters, so with the two other frames an answer stays under the host's 10,000. */
const AT_THE_START = { maxTokens: 1500 };
const FOR_A_PROMPT = { maxTokens: 1000, limit: 5, strict: true };

/** The handle that `stilltrue mcp` has in this project, but by keywords only: a prompt cannot wait for a model to load. */
function openAsAgent({ flags, root }: HookJob, lockTimeout?: number): Promise<Opened> {
  return openFromFlags({ ...flags, root, actor: "agent", embedder: "off" }, lockTimeout);
}

/** Only to read is no reason to make a file. Whether a URL has a store would take a connection of its own to learn. */
const mayHaveStore = ({ db }: HookJob) => isDatabaseUrl(db) || existsSync(db);

const scopeNameOf = ({ scope }: Store) => JSON.stringify(scope);

async function memoriesFor(
  store: Store,
  { event, conversation, mayAsk, root }: HookJob,
): Promise<AnswerPart & { hasMemories: boolean }> {
  const isStart = event.name === "SessionStart";
  const { shown, hasAsked } = conversation;
  const { text, memories, question } = await store.context(isStart ? undefined : event.prompt, {
    ...(isStart ? AT_THE_START : FOR_A_PROMPT),
    exclude: shown.map(({ id }) => id),
    ask: mayAsk,
    folders: foldersOf(event, root),
  });
  return {
    hasMemories: memories.length > 0,
    context: isStart || memories.length > 0 ? text : undefined,
    learnt: {
      scope: scopeNameOf(store),
      // One that was shown as no longer live has no change left to report.
      shown: withShown(
        shown,
        memories.filter(({ status }) => status === "live"),
      ),
      hasAsked: hasAsked || question !== undefined,
    },
  };
}

/** Checks may have to search all of the code, so the memories are first sent without them. */
async function checkedMemories(
  { store, rootless }: Opened,
  job: HookJob,
  send: Channel["send"],
): Promise<AnswerPart> {
  const draft = await outwaitingLocks(job, () => memoriesFor(rootless, job));
  if (!draft.hasMemories) return draft;
  const context = `${draft.context}\nThere was no time to check these memories against the project's files.`;
  send({ ...draft, context, stage: "draft" });
  return { ...(await outwaitingLocks(job, () => memoriesFor(store, job))), stage: "checked" };
}

async function outwaitingLocks<Result>(
  { retryUntil }: HookJob,
  read: () => Promise<Result>,
): Promise<Result> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      if (codeOf(error) !== "locked" || Date.now() > retryUntil) throw error;
      await setTimeout(LOCK_TIMEOUT / 4);
    }
  }
}

/** For the start of a conversation and for a prompt. What matters most, and takes least time, goes first. */
export async function brief(job: HookJob, { send, attempt, inBackground }: Channel): Promise<void> {
  const { event, conversation, root } = job;
  let { shown } = conversation;
  const tell = (part: AnswerPart) => {
    shown = part.learnt?.shown ?? shown;
    send(part);
  };

  const opened = mayHaveStore(job)
    ? await attempt(() => outwaitingLocks(job, () => openAsAgent(job, LOCK_TIMEOUT)))
    : undefined;
  // Opening the store sets the process's time zone to its own.
  const timeZone = SYSTEM_ZONE;
  const store =
    opened &&
    (await attempt(async () => {
      const isBlank = event.name === "UserPromptSubmit" && event.prompt.trim() === "";
      tell(isBlank ? {} : await checkedMemories(opened, job, send));
      if (conversation.shown.length > 0) {
        const { changesTo } = await import("./news.js");
        tell(await changesTo(opened.store, conversation.shown, shown, timeZone));
      }
      return opened.store;
    }));
  send({ isAnswered: true });

  if (conversation.awaitsReport) {
    await inBackground(async () => {
      const file = reportFile(job);
      if (event.name === "SessionStart")
        file.write(await (await import("./memory-files.js")).scanFiles(job, store && opened?.rootless));
      const report = file.read();
      if (!report) return;
      const { showReport } = await import("./news.js");
      tell(await showReport(report, { root, store, timeZone }, shown));
      if (report.fault) send({ problem: { code: "not-audited", message: report.fault } });
    });
  }
  await opened?.store.close();
}

/** A working note does not name its conversation. So those written since another open conversation began are spared. */
function endNotes(store: Store, { db, at }: HookJob) {
  const starts = readStates<ConversationState>(db, "conversation")
    .filter(({ scope }) => scope === null || scope === scopeNameOf(store))
    .flatMap(({ openedAt }) => openedAt ?? []);
  return store.endSession({ before: new Date(Math.min(at, ...starts)) });
}

async function withStore(job: HookJob, use: (store: Store) => Promise<unknown>): Promise<void> {
  const { store } = await openAsAgent(job);
  await use(store).finally(() => store.close());
}

/** Nobody sees a notice that earlier remarks were left out, so the limit is the highest that there is. */
const MOST_PROPOSED = 200;

/** What can be done with a transcript, by the name of the command that does the same. */
const READINGS = {
  learn: {
    done: "learned from",
    // The command's own default, so that to repeat the work brings back no turn that was erased.
    read: (store, turns, path) => store.learn(turns, { source: basename(path) }),
  },
  capture: {
    done: "captured",
    read: (store, turns, path) => store.capture(turns, { source: path, limit: MOST_PROPOSED }),
  },
} satisfies Record<
  string,
  { done: string; read(store: Store, turns: unknown[], path: string): Promise<unknown> }
>;

/** Notes at once that the work is open, and gives the function that does it. */
function begin(command: keyof typeof READINGS, job: HookJob, { inBackground }: Channel): () => Promise<void> {
  const { db, event, root } = job;
  const { transcript } = event;
  const { done, read } = READINGS[command];
  const told = ({ message }: Pick<Notice, "message">): Notice => ({
    code: `not-${done} ${event.conversation}`,
    message: `A conversation that ended was not ${done}. ${message} To try again, run in ${root}: stilltrue ${command} ${shellWord(transcript)}`,
  });
  // Noted first, since a process that is killed can say nothing.
  const owner = `unfinished ${command} ${event.conversation}`;
  const unfinished = setbackFile(db, owner);
  const notice = told({ message: "The work was interrupted." });
  attempt(() => unfinished.write({ owner, notice, due: Date.now() + LONGEST_LIFE }));
  return async () => {
    await inBackground(async () => {
      const turns = await (await import("../../agents/transcripts.js")).readTranscript(transcript);
      // Where a program's turn looks like a typed one, a person must see what is learned first.
      const flags = DIALECTS[event.host].marksTyped
        ? job.flags
        : { ...job.flags, agentWrites: "hold" as const };
      if (turns.length > 0) await withStore({ ...job, flags }, (store) => read(store, turns, transcript));
    }, told);
    attempt(() => unfinished.delete());
  };
}

export async function windUp(job: HookJob, channel: Channel): Promise<void> {
  if (mayHaveStore(job)) await channel.inBackground(() => withStore(job, (store) => endNotes(store, job)));
  // A conversation in which nothing was said has no transcript.
  if (!existsSync(job.event.transcript)) return;
  // Learning goes first, so that capture does not make pending what would be live.
  const wanted = (["learn", "capture"] as const).filter((command) => job[command]);
  for (const finish of wanted.map((command) => begin(command, job, channel))) await finish();
}
