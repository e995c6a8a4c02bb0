import type { LanguageModel } from "../llm/language-model.js";
import type { Judge } from "../model/judge.js";
import type { Actor } from "../model/memory.js";
import type { HandleScope } from "../model/scope.js";
import type { Embedder } from "../search/embedders/embedder.js";
import type { Attestor } from "../text/speech/quotes.js";

/** Which store to open, and how. The library reads no config file. */
export interface StoreOptions {
  /**
   * The store's file, a `postgres://` URL or `":memory:"`.
   *
   * @default `memory.db` in the user's data folder
   */
  db?: string;
  /** What the handle sees, and where it writes. */
  scope: HandleScope;
  /**
   * Whose rights the handle has. Use `"agent"` wherever a model decides the calls.
   *
   * @default "person"
   */
  actor?: Actor;
  /** The folder that the memories of this scope's project describe. Checks read only inside it. */
  root?: string;
  /** Says whether the user really typed a `quote` that an agent gives. See `attestFrom`. */
  attest?: Attestor;
  /**
   * The IANA time zone in which dates are read and days end, such as `Europe/Berlin`.
   *
   * @default the system's
   */
  timeZone?: string;
  /**
   * The clock, for tests.
   *
   * @default the system's
   */
  now?: () => Date;
  /**
   * The embedding model. With `false`, searches use keywords only.
   *
   * @default the local model, unless `STILLTRUE_EMBEDDER` is `off`
   */
  embedder?: Embedder | false;
  /** Your own function, which has the last word on whether a new fact contradicts a similar one. */
  judge?: Judge;
  /**
   * Whether the judge, a small trained classifier, looks for conflicts. It needs the default embedding model.
   *
   * @default on with the default embedding model, and otherwise off
   */
  localJudge?: boolean;
  /** An optional language model. See `openAiModel` and `commandModel`. */
  llm?: LanguageModel;
  /**
   * With `"hold"`, all that agents write or retire is pending until a person approves it.
   *
   * @default "allow"
   */
  agentWrites?: "allow" | "hold";
  /**
   * Lets memories contain personal e-mail addresses and phone numbers.
   *
   * @default false
   */
  allowContactDetails?: boolean;
  /**
   * How many days a memory stays in review as unused before `prune` archives it.
   *
   * @default 30
   */
  archiveAfterDays?: number;
  /**
   * How many days a purge keeps an expired memory.
   *
   * @default 0
   */
  purgeExpiredAfterDays?: number;
  /**
   * How many days a purge keeps a retired memory.
   *
   * @default 180
   */
  purgeRetiredAfterDays?: number;
  /**
   * How many milliseconds a write waits for another process's lock.
   *
   * @default 5000
   */
  lockTimeout?: number;
  /**
   * How many milliseconds a call waits for the embedding model before it goes on with keywords only.
   *
   * @default 30000
   */
  embedTimeout?: number;
  /**
   * How many milliseconds a write waits for the judge, or for `judge` or `attest`, before it goes on without.
   *
   * @default 10000
   */
  judgeTimeout?: number;
  /**
   * How many milliseconds a call waits for the language model before it goes on without.
   *
   * @default 60000
   */
  llmTimeout?: number;
}
