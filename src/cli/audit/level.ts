import type { Finding } from "../../audit/finding.js";
import { paint } from "../output/text.js";

const COLOURS = { stale: "red", suspect: "yellow", note: "cyan" } as const;

export function showLevel(level: Finding["level"]): string {
  return paint(COLOURS[level], level.padEnd(7));
}
