import { redactText } from "../../erasure/redaction.js";
import type { Memory } from "../../model/memory.js";
import type { MemoryRecord } from "../../model/record.js";
import { fromScopeKey } from "../../model/scope.js";
import { statusOf } from "../../model/status.js";
import { withName } from "../../screen/field-texts.js";
import { findPersonalData } from "../../screen/personal-data.js";
import { findSecrets, maskSecrets } from "../../screen/secrets.js";
import { shortened } from "../../wording/text.js";

const LONGEST_TEXT = 500;

/** A digest leaves the machine, so its texts are cut to 500 characters, with credentials and personal numbers masked. */
export type DigestMemory = Pick<
  Memory,
  "id" | "fact" | "source" | "origin" | "reported" | "scope" | "status"
>;

const personalNumbers = (text: string) => findPersonalData(text, { allowContactDetails: true });

/** A hand edit passes no screen. Masking comes first, since a cut could leave half a token unrecognised. */
export function excerpt(text: string): string {
  const masked = redactText(maskSecrets(text), personalNumbers, "[personal data]");
  return shortened(masked, LONGEST_TEXT);
}

/** Only its key gives away a one-word fact such as "hunter2". */
function factOf({ key, fact }: MemoryRecord): string {
  if (key === null || /\s/.test(fact)) return excerpt(fact);
  if (findSecrets(withName(key, fact)).length > 0) return "[secret]";
  return personalNumbers(withName(key, fact)).length > 0 ? "[personal data]" : excerpt(fact);
}

export function summaryOf(record: MemoryRecord, now: number): DigestMemory {
  const scope = fromScopeKey(record.scope);
  return {
    id: maskSecrets(record.id),
    fact: factOf(record),
    source: excerpt(record.source),
    origin: record.origin,
    reported: record.origin === "user" && !record.vouched,
    scope:
      scope === "shared"
        ? scope
        : Object.fromEntries(Object.entries(scope).map(([name, id]) => [name, maskSecrets(id)])),
    status: statusOf(record, now),
  };
}
