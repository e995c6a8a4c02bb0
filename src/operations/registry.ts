import type * as z from "zod";
import type { Operation } from "./operation.js";

/** Loaded on first use, so that a command which only reads never loads the screen or the calendar. */
const MODULES = {
  remember: () => import("./remember.js"),
  rememberMany: () => import("./remember-many.js"),
  capture: () => import("./capture.js"),
  importItems: () => import("./import.js"),
  export: () => import("./export.js"),
  load: () => import("./load.js"),
  correct: () => import("./correct.js"),
  confirm: () => import("./confirm.js"),
  forget: () => import("./forget.js"),
  restore: () => import("./restore.js"),
  approve: () => import("./approve.js"),
  reject: () => import("./reject.js"),
  dismiss: () => import("./dismiss.js"),
  undo: () => import("./undo.js"),
  pin: () => import("./pin.js"),
  unpin: () => import("./pin.js"),
  promote: () => import("./promote.js"),
  endSession: () => import("./end-session.js"),
  signal: () => import("./signal.js"),
  verify: () => import("./verify.js"),
  allow: () => import("./allow.js"),
  get: () => import("./get.js"),
  resolveId: () => import("./resolve-id.js"),
  list: () => import("./list.js"),
  history: () => import("./history.js"),
  curve: () => import("./curve.js"),
  recall: () => import("./recall.js"),
  context: () => import("./context.js"),
  answer: () => import("./answer.js"),
  review: () => import("./review.js"),
  stats: () => import("./stats.js"),
  health: () => import("./health.js"),
  scopes: () => import("./scopes.js"),
  embed: () => import("./embed.js"),
  consolidate: () => import("./consolidate.js"),
  prune: () => import("./prune.js"),
  erase: () => import("./erase.js"),
  eraseScope: () => import("./erase-scope.js"),
  redact: () => import("./redact.js"),
  backup: () => import("./backup.js"),
  listBackups: () => import("./list-backups.js"),
  scrubBackups: () => import("./scrub-backups.js"),
  digest: () => import("./digest.js"),
  identity: () => import("./identity.js"),
  createToken: () => import("./create-token.js"),
  listTokens: () => import("./tokens.js"),
  findToken: () => import("./tokens.js"),
  revokeToken: () => import("./tokens.js"),
  maintain: () => import("./maintain.js"),
};

export type Verb = keyof typeof MODULES;

export const VERBS = Object.keys(MODULES) as Verb[];

type ModuleOf<Name extends Verb> = Awaited<ReturnType<(typeof MODULES)[Name]>>;
type OperationOf<Name extends Verb> = ModuleOf<Name>[Name & keyof ModuleOf<Name>];

export type InputOf<Name extends Verb> =
  OperationOf<Name> extends { input: infer Input } ? z.input<Input> : never;
export type ResultOf<Name extends Verb> =
  OperationOf<Name> extends { run(...args: never[]): Promise<infer Result> } ? Result : never;

const loaded = new Map<Verb, Promise<unknown>>();

export async function loadOperation<Name extends Verb>(
  verb: Name,
): Promise<Operation<z.ZodObject, ResultOf<Name>>> {
  if (!loaded.has(verb)) loaded.set(verb, MODULES[verb]());
  const module = (await loaded.get(verb)) as Record<Name, Operation<z.ZodObject, ResultOf<Name>>>;
  return module[verb];
}
