/** In the order in which they run. So the backup has no erased bytes, and does have all that a purge then deletes. */
export const STEP_NAMES = [
  "erasures",
  "follow",
  "repair",
  "verify",
  "backup",
  "prune",
  "embed",
  "digest",
] as const;

export type StepName = (typeof STEP_NAMES)[number];
