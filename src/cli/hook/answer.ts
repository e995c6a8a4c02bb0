import { isAbsolute } from "node:path";
import { noteHookRun } from "../../agents/hook-runs.js";
import { PromptLog } from "../../agents/prompt-log.js";
import { DIALECTS, type HookHost } from "../../agents/setup/dialects.js";
import { StilltrueError } from "../../model/errors.js";
import type { Notice } from "../../model/memory.js";
import { workspaceOf } from "../../operations/access/projects.js";
import { LONGEST_QUERY } from "../../operations/input/fields.js";
import { defaultStorePath } from "../../operations/locations.js";
import { isDatabaseUrl, locationOf } from "../../storage/location.js";
import { oneLine, shortened } from "../../text/display/values.js";
import { attempt } from "../../util/errors.js";
import { type Config, expandPath, readConfig, storePathOf } from "../config.js";
import { explain } from "../failure.js";
import type { GlobalOptions } from "../global-options.js";
import type { Deadlines, Delegate, Delivery } from "./delegate.js";
import { type HookEvent, isAttended, senderOf } from "./event.js";
import { type Reply, sendReply } from "./reply.js";
import {
  type AnswerPart,
  advance,
  type ConversationState,
  reportFile,
  StateFile,
  setbackFile,
  setbacksOf,
  sweepStates,
} from "./state.js";
import { isTwin } from "./twins.js";

const LONGEST_MESSAGE = 1000;

/** The host discards the answer of a hook that is late, and `setup` has it wait 10 seconds. */
const FOR_MEMORIES = 8000;
/** All else can come with the next prompt, or go on in the background. A host may give the end just 1.5 seconds. */
const FOR_THE_REST = 1000;
/** So that a lock is reported as what it is, and not as a late answer. */
const LAST_TRY = 2000;

/** How much of its time a first prompt may spend in waiting for the start. */
const SHARE_FOR_THE_START = 3 / 8;

function deadlinesFor({ name }: HookEvent, timeout: number | undefined): Deadlines {
  if (timeout !== undefined) return { deadline: timeout, grace: timeout };
  return { deadline: name === "SessionEnd" ? FOR_THE_REST : FOR_MEMORIES, grace: FOR_THE_REST };
}

export interface HookOptions extends GlobalOptions {
  host?: HookHost;
  learn?: boolean;
  capture?: boolean;
  /** In milliseconds from the start of the process. */
  timeout?: number;
}

/** What is asked stands before or after what was pasted. */
function queryOf(prompt: string): string {
  const half = LONGEST_QUERY / 2 - 1;
  const ends = prompt.length > LONGEST_QUERY ? `${prompt.slice(0, half)}\n${prompt.slice(-half)}` : prompt;
  return ends.replaceAll("\0", " ");
}

function unanswered(end: "late" | "crashed", timeout: number): Notice {
  const message =
    end === "late"
      ? `The store did not answer within ${timeout / 1000} s. If this goes on, run "stilltrue doctor".`
      : 'The process that reads the store crashed. Run "stilltrue doctor".';
  return { code: end, message };
}

/** Else the two would each show the same memories, and one would overwrite what the other has noted. */
async function outwaitStart(db: string, { conversation }: HookEvent, until: number): Promise<void> {
  const file = new StateFile<ConversationState>(db, "conversation", conversation);
  const isOver = (state = file.read()) => state !== undefined && !state.isStarting;
  while (!isOver() && performance.now() < until) await new Promise((resume) => setTimeout(resume, 10));
}

/** One event of one conversation. */
class Turn {
  readonly #at = Date.now();
  readonly #file: StateFile<ConversationState>;
  #conversation: ConversationState;
  readonly #context: string[] = [];
  readonly #problems: Notice[] = [];

  constructor(
    private readonly event: HookEvent,
    private readonly db: string,
  ) {
    this.#file = new StateFile(db, "conversation", event.conversation);
    this.#conversation = advance(this.#file.read(), event, this.#at);
  }

  /** Tells whether it worked. A failure is for the person to hear of, and stops nothing else. */
  async attempt(step: () => unknown): Promise<boolean> {
    try {
      await step();
      return true;
    } catch (error) {
      this.#problems.push(await explain(error));
      return false;
    }
  }

  #keepBooks(root: string): void {
    const { event, db } = this;
    const log = new PromptLog(db);
    const { conversation, prompt, transcript } = event;
    const author = senderOf(event);
    if (author === "person") log.record({ conversation, root, prompt });
    else if (author === "unknown" && isAbsolute(transcript))
      log.record({ conversation, root, prompt, transcript });
    if (event.name === "UserPromptSubmit") return;
    if (event.name === "SessionEnd") log.forget(event.conversation);
    log.sweep();
    sweepStates(db);
    reportFile({ db, event }).delete();
    // From now on, the worker of any conversation that ends can see whether this one is open.
    this.#file.write({ ...this.#conversation, isStarting: event.name === "SessionStart" });
  }

  async consult(
    { learn = false, capture = false, timeout, host: _named, ...flags }: HookOptions,
    delegate: Delegate,
  ): Promise<void> {
    const { event, db } = this;
    const { projectVariable } = DIALECTS[event.host];
    const folder = flags.root ?? ((projectVariable && process.env[projectVariable]) || event.folder || ".");
    const { root } = workspaceOf(expandPath(folder, "."));
    await this.attempt(() => this.#keepBooks(root));
    const deadlines = deadlinesFor(event, timeout);
    // A lock that outlasted one wait must not hold up every prompt.
    const lockWait = this.#conversation.told.includes("locked")
      ? 0
      : Math.min(deadlines.deadline, FOR_MEMORIES);
    const job = {
      event: { ...event, prompt: queryOf(event.prompt) },
      flags,
      db,
      root,
      conversation: this.#conversation,
      mayAsk: isAttended(event) && !this.#conversation.hasAsked,
      learn,
      capture,
      at: this.#at,
      retryUntil: performance.timeOrigin + lockWait - LAST_TRY,
    };
    const take = (delivery: Delivery) => this.#takeAll(delivery, deadlines);
    take(
      await delegate(job, deadlines, (delivery) => {
        take(delivery);
        sendReply(event, this.finish());
        return process.exit(0);
      }),
    );
  }

  #takeAll({ parts, end }: Delivery, { deadline }: Deadlines): void {
    const isChecked = parts.some(({ stage }) => stage === "checked");
    for (const part of parts) if (part.stage !== "draft" || !isChecked) this.#take(part);
    const isMissed = end === "late" && parts.length === 0 && this.event.name !== "SessionEnd";
    if (isMissed || end === "crashed") this.#problems.push(unanswered(end, deadline));
  }

  #take({ context, problem, learnt }: AnswerPart): void {
    if (context) this.#context.push(context);
    if (problem) this.#problems.push(problem);
    this.#conversation = { ...this.#conversation, ...learnt };
  }

  #save(conversation: ConversationState): boolean {
    try {
      this.#file.write(conversation);
      return true;
    } catch (error) {
      // The system's message names only the file.
      this.#problems.push({ code: "failed", message: (error as Error).message });
      return false;
    }
  }

  finish(): Reply {
    const { name, host } = this.event;
    const { told } = this.#conversation;
    // A setback waits for an answer that the person will see. No host shows what the end answers.
    const isShown = name !== "SessionEnd" && DIALECTS[host].warning !== "stderr";
    const earlier = isShown ? (attempt(() => setbacksOf(this.db)) ?? []) : [];
    const untold = () =>
      [...this.#problems, ...earlier.map(({ notice }) => notice)].find(({ code }) => !told.includes(code));
    const news = untold();
    for (const { owner, notice } of earlier)
      if (notice === news || told.includes(notice.code)) attempt(() => setbackFile(this.db, owner).delete());
    const isSaved = this.#save({
      ...this.#conversation,
      isStarting: false,
      told: news ? [...told, news.code] : told,
    });
    // With nowhere to note that it was told, only the start can tell it just once.
    const problem = isSaved || name === "SessionStart" ? untold() : undefined;
    return {
      context: this.#context.join("\n\n"),
      warning: problem && `stilltrue: ${shortened(oneLine(problem.message), LONGEST_MESSAGE)}`,
    };
  }
}

/** Answers only that the hook cannot work, and that once in a conversation. */
export async function refuseEvent(event: HookEvent, error: unknown): Promise<Reply> {
  // Which store was meant is not known.
  const db = defaultStorePath();
  const turn = new Turn(event, db);
  await turn.attempt(() => Promise.reject(error));
  await turn.attempt(() => sweepStates(db));
  return turn.finish();
}

export async function answerEvent(
  event: HookEvent,
  options: HookOptions,
  delegate: Delegate,
): Promise<Reply> {
  let config: Config;
  let db: string;
  try {
    config = readConfig();
    db = locationOf(storePathOf(options, config));
  } catch (error) {
    return refuseEvent(event, error);
  }
  if (!isAbsolute(db) && !isDatabaseUrl(db)) {
    return refuseEvent(
      event,
      new StilltrueError(
        "invalid",
        "The hook cannot use a store in memory. Give --db a file's path or a URL.",
      ),
    );
  }
  const learn = Boolean(options.learn || config.learnOnEnd);
  const capture = Boolean(options.capture || config.captureOnEnd);
  const work = [
    options.project,
    options.user,
    options.agent,
    event.name === "SessionEnd" && [learn, capture],
  ];
  // If nothing can be written beside the store, the turn says so.
  if (attempt(() => isTwin(db, event, work))) return {};
  attempt(() => noteHookRun(db, event.host, Date.now()));
  if (event.name === "UserPromptSubmit" && DIALECTS[event.host].overlaps)
    await outwaitStart(db, event, (options.timeout ?? FOR_MEMORIES) * SHARE_FOR_THE_START);
  const turn = new Turn(event, db);
  await turn.attempt(() => turn.consult({ ...options, learn, capture }, delegate));
  return turn.finish();
}
