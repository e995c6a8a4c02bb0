import type { Notice } from "../../model/memory.js";
import type { GlobalOptions } from "../global-options.js";
import type { Conversation } from "./conversation.js";
import type { HookEvent } from "./event.js";

/** All that the worker needs to answer one event. */
export interface Job {
  event: HookEvent;
  flags: GlobalOptions;
  /** Names the store, but without a password. `flags` and the config open it. */
  db: string;
  /** The top of the working tree. */
  root: string;
  conversation: Conversation;
  mayAsk: boolean;
  capture: boolean;
  /** When the event came. */
  at: number;
}

/** One piece of an answer. Each stands alone, so that an answer may end after any of them. */
export interface Part {
  /** For the model. */
  context?: string;
  /** For the person. */
  problem?: Notice;
  /** What is true of the conversation once this part has been delivered. */
  learnt?: Partial<Conversation>;
}

/** The worker's way back to the hook. */
export interface Channel {
  send(part: Part): void;
  /** Undefined if the step failed, which the person is then told. */
  attempt<Result>(step: () => Promise<Result>): Promise<Result | undefined>;
}
