import type { NewRecord } from "../model/record.js";
import type { Relation } from "../model/succession.js";
import { readStatement, type Statement } from "./statement.js";
import { wordingOf } from "./wording.js";

type Compared = Pick<NewRecord, "fact" | "key" | "subject" | "scope">;

export function isRepeat(write: Compared, stored: Compared): boolean {
  return (
    write.scope === stored.scope &&
    write.key === stored.key &&
    wordingOf(write.fact) === wordingOf(stored.fact)
  );
}

/** Two keys are two slots, and two subjects are two things, whatever the words say. */
function areAboutDifferentThings(a: Compared, b: Compared): boolean {
  if (a.key !== null && b.key !== null) return true;
  return a.subject !== null && b.subject !== null && a.subject.toLowerCase() !== b.subject.toLowerCase();
}

/** Retiring a true fact is the worst outcome, so any doubt makes a denial a conflict. */
export function relationOf(
  write: Compared,
  said: Statement,
  stored: Compared,
  _similarity?: number,
): Relation | undefined {
  if (isRepeat(write, stored)) return "repeats";
  if (write.scope !== stored.scope || areAboutDifferentThings(write, stored)) return undefined;
  const known = readStatement(stored.fact);
  if (said.frame === "" || said.frame !== known.frame) return undefined;
  if (said.negated === known.negated) {
    // A like opening says little when both go on to other things.
    return said.tail === "more" && known.tail === "more" ? undefined : "resembles";
  }
  if (said.hedged || known.hedged) return "conflicts";
  const losesNothingElse = known.tail === "none" || known.tail === "remark";
  return losesNothingElse && (said.tail === "none" || said.tail === "remark") ? "denies" : "conflicts";
}
