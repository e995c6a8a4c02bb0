import { anyOf, pattern, VALUE } from "../patterns.js";
import type { Candidate, RuleSet } from "../scan.js";
import { isAdjacentPassword, isKeyValue } from "../values.js";
import { KEY_NAME } from "./assignments.js";
import { IS, OWNER } from "./grammar.js";

const LOOKUP_KEY = pattern(
  "i",
)`\b${anyOf(`cache primary foreign idempotency sort partition shard row object record
  lookup map redis s3 storage lock site host ssh gpg pgp publishable anon`)} $`;

/** "The weather key is …" may be any kind of key, so ids and digests do not count. */
function isUnqualifiedKey(candidate: Candidate): boolean {
  const { value, before } = candidate;
  const isDigest = /^(?:[a-f\d]{40}|[a-f\d]{64})$/i.test(value);
  return /^[A-Za-z\d]{24,}$/.test(value) && !isDigest && !LOOKUP_KEY.test(before) && isKeyValue(candidate);
}

function isSaidKey(candidate: Candidate): boolean {
  const { value, before, groups } = candidate;
  const isPublic =
    /^(?:0x[\da-fA-F]{40}|[\dA-F]{16}|[\dA-F]{40})$/.test(value) && !/api|secret/i.test(groups.name ?? "");
  const isAboutSomethingElse =
    /(?:page|next|continuation|public) ?$/i.test(before) ||
    /commit|hash|\bsha|\bid\b/i.test(groups.owner ?? "");
  if (isPublic || isAboutSomethingElse || !/^[\w+/=.~!@#$%^&*-]+$/.test(value)) return false;
  if (groups.bare) return isUnqualifiedKey(candidate);
  // People choose these themselves, so they need not look random.
  const isChosen = /^secret$/i.test(groups.name ?? "") && !/[-_/]/.test(value);
  if (isChosen && isAdjacentPassword(candidate)) return true;
  return value.length >= 12 && isKeyValue(candidate);
}

export const keySentenceRules: RuleSet = {
  gate: /key|token|secret|credential/i,
  rules: [
    {
      label: "a key or token",
      pattern: pattern(
        "dgi",
      )`(?<name>${KEY_NAME}|(?<bare>\bkey))(?!:)${OWNER}(?:${IS}| to | (?=\S{16}))${VALUE}`,
      accepts: isSaidKey,
    },
  ],
};
