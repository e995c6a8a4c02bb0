import { hashOf } from "../../compare/hash.js";
import { readStatement } from "../../compare/statement.js";
import type { NewRecord } from "../../model/record.js";
import { frameKeysOf } from "../../search/frame-keys.js";
import { indexTerms } from "../../search/terms.js";
import type { IndexEntry } from "../../storage/storage.js";

export function indexTermsOf({ fact, subject, key }: Pick<NewRecord, "fact" | "subject" | "key">): string[] {
  return indexTerms([fact, subject, key].join("\n"));
}

export function indexEntryOf(
  { fact, subject, key, scope }: Pick<NewRecord, "fact" | "subject" | "key" | "scope">,
  statement = readStatement(fact),
): IndexEntry {
  return {
    terms: indexTermsOf({ fact, subject, key }),
    textHash: hashOf(scope, key, statement.wording),
    frames: frameKeysOf(statement.frame),
  };
}
