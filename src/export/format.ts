/** Raised only by a change that an older reader would get wrong. */
export const FORMAT_VERSION = 1;

export const EXPORT_FORMATS = ["jsonl", "markdown", "csv"] as const;
