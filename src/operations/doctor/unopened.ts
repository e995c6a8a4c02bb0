import { StilltrueError } from "../../model/errors.js";
import { RESTORE } from "./examine.js";
import { advice, type Diagnosis, problem } from "./finding.js";

export const NO_ACCESS = problem(
  "no-access",
  "You may not read the store, or not make its log in its folder.",
  "Check the permissions of the file and of its folders, or run stilltrue as the owner.",
);

const BY_CODE: Record<string, Diagnosis> = {
  storage: problem("damaged", "The store is damaged, or its disk fails.", RESTORE),
  "not-a-store": problem(
    "not-a-store",
    "This is a folder or another program's file, or a store whose start is overwritten.",
    'Name the store with --db. If this was it, run "stilltrue backup restore PATH".',
  ),
  "newer-store": problem("newer-store", "A later stilltrue wrote this store.", "Upgrade stilltrue."),
  locked: problem("locked", "Another process keeps even readers out of the store.", "End it, or try again."),
  "disk-full": problem("disk-full", "The disk or quota that holds the store is full.", "Free some space."),
  "read-only": NO_ACCESS,
};

/** What a failure to open or read the store says about it. A fault of our own is thrown on. */
export function diagnoseFailure(error: unknown): Diagnosis {
  const diagnosis = error instanceof StilltrueError && BY_CODE[error.code];
  if (!diagnosis) throw error;
  return diagnosis;
}

/** A new user has no store yet. Whoever names one expects it to be there. */
export function noStore(isNamed: boolean): Diagnosis {
  return (isNamed ? problem : advice)(
    "no-store",
    "There is no store in this place.",
    '"stilltrue remember" starts one. If you had one, check --db, or run "stilltrue backup restore PATH".',
  );
}
