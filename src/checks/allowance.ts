import { createHmac, randomBytes } from "node:crypto";
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { identityOf } from "../model/attached-checks.js";
import type { ActiveCheck } from "../model/check.js";
import { StilltrueError } from "../model/errors.js";
import { attempt } from "../util/errors.js";

const KEY_BYTES = 32;

/** Undefined when there is none to use, which allows nothing. */
export function readKey(path: string): Buffer | undefined {
  const key = attempt(() => readFileSync(path));
  return key?.length === KEY_BYTES ? key : undefined;
}

/** A link appears whole and replaces nothing, so processes that race here end with the same key. */
function createKey(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomBytes(6).toString("hex")}`;
  try {
    writeFileSync(draft, randomBytes(KEY_BYTES), { mode: 0o600, flag: "wx" });
    linkSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function ensureKey(path: string): Buffer {
  let cause: unknown;
  try {
    if (!readKey(path)) createKey(path);
  } catch (error) {
    cause = error;
  }
  const key = readKey(path);
  if (key) return key;
  throw new StilltrueError(
    "storage",
    `The key ${path} is damaged or cannot be written. Remove it, or make its folder writable, and allow the check again.`,
    { cause },
  );
}

/**
 * The key lies outside the store, so nothing that is copied, imported or edited can carry a valid one, and to delete the
 * key withdraws them all. It covers the check and not what its program does: `npm test` runs whatever the tree has then.
 */
export function allowanceFor(check: ActiveCheck, root: string | undefined, key: Buffer): string {
  return createHmac("sha256", key)
    .update(JSON.stringify([identityOf(check), root ?? null]))
    .digest("base64url");
}
