import { attempt } from "./errors.js";

export type Fields = Record<string, unknown>;

/** An object, and not a list. */
export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined if it is not JSON. The parser's own message would quote the text. */
export function tryJson(text: string): unknown {
  return attempt(() => JSON.parse(text));
}
