import { expect } from "vitest";
import {
  type CorrectInput,
  type ListOptions,
  type Memory,
  type RecallOptions,
  type RememberInput,
  StilltrueError,
  type Store,
} from "../../src/index.js";
import { START } from "./harness.js";

export type Details = Partial<RememberInput>;

export function said(fact: string, details?: Details): RememberInput {
  return { fact, source: "chat", origin: "user", trigger: "user-affirmed", ...details };
}

/** A person passes on the user's words, and an agent writes its own. */
const originOf = (store: Store) => (store.actor === "person" ? "user" : "agent");

export const write = (store: Store, fact: string, details?: Details) =>
  store.remember(said(fact, { origin: originOf(store), ...details }));

export const add = async (store: Store, fact: string, details?: Details) =>
  (await write(store, fact, details)).memory.id;

export const correct = (store: Store, id: string, fact: string, details?: Partial<CorrectInput>) =>
  store.correct(id, { fact, source: "chat", origin: originOf(store), ...details });

export const factsOf = (memories: readonly Memory[]) => memories.map(({ fact }) => fact);
export const idsOf = (memories: readonly Memory[]) => memories.map(({ id }) => id);
export const warningsOf = ({ warnings }: Memory) => warnings.map(({ code }) => code);

/** Oldest first. */
export const served = async (store: Store, options?: ListOptions) =>
  factsOf((await store.list(options)).memories).reverse();

export const recalled = async (store: Store, query: string, options?: RecallOptions) =>
  factsOf((await store.recall(query, options)).memories);

export const statusOf = async (store: Store, id: string) => (await store.get(id)).status;

export const queue = async (store: Store) =>
  (await store.review()).items.map(({ memory, reasons }) => [memory.fact, ...reasons]);

export const after = (milliseconds: number) => new Date(START + milliseconds).toISOString();

/** Expects a one-line error with this code, and gives its message. */
export async function refused(call: Promise<unknown>, code: string): Promise<string> {
  const error = await call.catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(StilltrueError);
  expect(error).toMatchObject({ code, message: expect.stringMatching(/^.{10,400}$/) });
  return (error as StilltrueError).message;
}
