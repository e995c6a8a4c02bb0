import type { ImportRecord } from "../../operations/input/import.js";
import { maskSecrets } from "../../screen/secrets.js";
import { shortened } from "../../wording/text.js";

const LONGEST_TEXT = 300;

/** What an audit keeps of one record. */
export interface Entry {
  place: string;
  fact: string;
  /** The screen found a credential in its fact. */
  isSecret: boolean;
}

/** A record that its store still serves. */
export interface LiveEntry extends Entry {
  key: string | null;
  subject: string | null;
  /** It is data under a key, whose words no rule reads. */
  isData: boolean;
  /** Equal for the records of one owner. */
  scope: string;
  /** When it was last said or changed, if that is known. */
  saidAt: number | undefined;
}

export function scopeOf({ owner }: ImportRecord): string {
  return JSON.stringify([owner?.user, owner?.project, owner?.agent]);
}

/** A fact may be a secret as a whole, given away only by its key. */
export function safeTextOf({ fact, isSecret }: Entry): string {
  const masked = maskSecrets(fact);
  if (isSecret && masked === fact) return "[secret]";
  return shortened(masked, LONGEST_TEXT);
}
