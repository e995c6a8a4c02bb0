import type * as z from "zod";
import type { Operation } from "./operation.js";

/** Loaded on first use, so that a command which only reads never loads the screen or the calendar. */
const MODULES = {
  remember: () => import("./write/remember.js"),
  rememberMany: () => import("./write/remember.js"),
  capture: () => import("./write/capture.js"),
  learn: () => import("./learn/learn.js"),
  importItems: () => import("./transfer/import.js"),
  export: () => import("./transfer/export.js"),
  load: () => import("./transfer/load.js"),
  correct: () => import("./write/correct.js"),
  confirm: () => import("./write/confirm.js"),
  forget: () => import("./write/forget.js"),
  restore: () => import("./review/decide.js"),
  approve: () => import("./review/decide.js"),
  reject: () => import("./review/decide.js"),
  dismiss: () => import("./review/decide.js"),
  undo: () => import("./review/undo.js"),
  pin: () => import("./review/decide.js"),
  unpin: () => import("./review/decide.js"),
  promote: () => import("./write/notes.js"),
  endSession: () => import("./write/notes.js"),
  signal: () => import("./review/review.js"),
  verify: () => import("./verify/verify.js"),
  repair: () => import("./repair/repair.js"),
  allow: () => import("./verify/verify.js"),
  get: () => import("./read/browse.js"),
  resolveId: () => import("./read/browse.js"),
  list: () => import("./read/browse.js"),
  history: () => import("./read/browse.js"),
  curve: () => import("./read/browse.js"),
  profile: () => import("./read/profile.js"),
  recall: () => import("./read/recall.js"),
  context: () => import("./read/context.js"),
  answer: () => import("./review/answer.js"),
  review: () => import("./review/review.js"),
  stats: () => import("./review/reports.js"),
  health: () => import("./review/reports.js"),
  scopes: () => import("./review/reports.js"),
  embed: () => import("./read/vectors.js"),
  consolidate: () => import("./review/consolidate.js"),
  prune: () => import("./upkeep/prune.js"),
  erase: () => import("./erase/erase.js"),
  eraseScope: () => import("./erase/erase.js"),
  redact: () => import("./erase/erase.js"),
  backup: () => import("./backup/create.js"),
  listBackups: () => import("./backup/listing.js"),
  scrubBackups: () => import("./backup/scrub.js"),
  digest: () => import("./review/digest.js"),
  identity: () => import("./access/tokens.js"),
  createToken: () => import("./access/tokens.js"),
  listTokens: () => import("./access/tokens.js"),
  findToken: () => import("./access/tokens.js"),
  revokeToken: () => import("./access/tokens.js"),
  maintain: () => import("./upkeep/maintain.js"),
};

export type Verb = keyof typeof MODULES;

export const VERBS = Object.keys(MODULES) as Verb[];

type ModuleOf<Name extends Verb> = Awaited<ReturnType<(typeof MODULES)[Name]>>;
type OperationOf<Name extends Verb> = ModuleOf<Name>[Name & keyof ModuleOf<Name>];

export type InputOf<Name extends Verb> =
  OperationOf<Name> extends { input: infer Input } ? z.input<Input> : never;
export type ResultOf<Name extends Verb> =
  OperationOf<Name> extends { run(...args: never[]): Promise<infer Result> } ? Result : never;

/** The build writes these as the schemas of the OpenAPI document. */
export type Results = { [Name in Verb]: ResultOf<Name> };

const loaded = new Map<Verb, Promise<unknown>>();

export async function loadOperation<Name extends Verb>(
  verb: Name,
): Promise<Operation<z.ZodObject, ResultOf<Name>>> {
  if (!loaded.has(verb)) loaded.set(verb, MODULES[verb]());
  const module = (await loaded.get(verb)) as Record<Name, Operation<z.ZodObject, ResultOf<Name>>>;
  return module[verb];
}
