import type { Notice } from "../model/memory.js";

/** The last notice of each code, in the order in which the codes first came. */
export function oneOfEachCode(notices: readonly Notice[]): Notice[] {
  return [...new Map(notices.map((notice) => [notice.code, notice])).values()];
}
