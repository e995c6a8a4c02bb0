import { createHmac } from "node:crypto";
import { wordingOf } from "../compare/wording.js";
import type { NewRecord } from "../model/record.js";
import type { ScopeKey } from "../model/scope.js";

// Part of format 1: a change here would let in again all that stores have erased.

export function fingerprint(key: string, ...parts: string[]): string {
  return createHmac("sha256", key).update(JSON.stringify(parts)).digest("base64url").slice(0, 22);
}

export function ofWords(key: string, { scope, fact }: Pick<NewRecord, "scope" | "fact">): string {
  return fingerprint(key, "words", scope, wordingOf(fact));
}

/** Each of these stands for a memory along with all its versions. */
export function ofLineage(key: string, record: NewRecord): string[] {
  const slot = record.key === null ? [] : [fingerprint(key, "key", record.scope, record.key)];
  return [fingerprint(key, "id", record.id), ...slot];
}

export function ofScope(key: string, scope: ScopeKey): string {
  return fingerprint(key, "scope", scope);
}
