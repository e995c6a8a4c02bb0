import type { ImportRecord } from "../../../operations/input/import.js";
import { filled } from "../../filled.js";
import { instantOf, type Time } from "./fields.js";

interface Validity {
  /** When it stopped, or will stop, being true. */
  invalidAt: Time;
  /** When its store last spoke of that. */
  knownAt: Time;
  replacedBy: string | undefined;
}

/** An end that had come when its store spoke of it retires a fact. Any other is an expiry, which may have passed since. */
export function endOf({
  invalidAt,
  knownAt,
  replacedBy,
}: Validity): Pick<ImportRecord, "expires" | "retired"> {
  if (invalidAt === undefined) return replacedBy ? { retired: { replacedBy } } : {};
  if (!(instantOf(invalidAt) <= instantOf(knownAt))) return { expires: invalidAt };
  return {
    retired: filled({ at: invalidAt, replacedBy, reason: "It had stopped being true in its source." }),
  };
}
