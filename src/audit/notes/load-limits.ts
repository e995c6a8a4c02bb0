import { posix } from "node:path";
import { FRONT_MATTER, withoutComments } from "../../notes/markup.js";
import type { Document } from "../document.js";
import type { Remark } from "../finding.js";

const LIMITS: Record<string, { lines: number; bytes: number; skipsMarkup: boolean; rule: string }> = {
  "MEMORY.md": {
    lines: 200,
    bytes: 25_000,
    skipsMarkup: true,
    rule: "Claude Code loads only the first 200 lines or 25 KB",
  },
  "AGENTS.md": {
    lines: Number.POSITIVE_INFINITY,
    bytes: 32 * 1024,
    skipsMarkup: false,
    rule: "Codex loads only the first 32 KiB by default",
  },
};

/** The first line that a file's host never loads. */
export function pastLoadLimit({ file, names, text, lines }: Document): Remark[] {
  const name = names.map((path) => posix.basename(path)).find((known) => Object.hasOwn(LIMITS, known)) ?? "";
  const limit = LIMITS[name];
  if (!limit) return [];
  const matter = limit.skipsMarkup ? (FRONT_MATTER.exec(text)?.[0].split("\n").length ?? 1) - 1 : 0;
  const visible = limit.skipsMarkup ? withoutComments(text).split("\n") : lines;
  let count = 0;
  let bytes = 0;
  const cut = lines.findIndex((line, at) => {
    const isBlank = line.trim() === "";
    if (at < matter || (!isBlank && visible[at]?.trim() === "")) return false;
    count += 1;
    bytes += Buffer.byteLength(line) + 1;
    return !isBlank && (count > limit.lines || bytes - 1 > limit.bytes);
  });
  if (cut === -1) return [];
  const evidence = `${limit.rule}, so nothing from this line on is read`;
  return [{ file, line: cut + 1, kind: "load-limit", token: name, level: "note", evidence }];
}
