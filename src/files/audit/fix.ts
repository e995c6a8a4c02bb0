import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { literal } from "../../text/patterns.js";
import { encodingOf } from "../../util/encoding.js";
import { replaceFile } from "../../util/files.js";
import type { AuditReport, Finding } from "./finding.js";

/** One line, before and after. Secrets in it are masked. */
export interface Fix {
  file: string;
  line: number;
  before: string;
  after: string;
}

/** Replaces whole tokens only, in one pass, so that no new name is renamed again. */
function renamed(text: string, findings: readonly Finding[], encode = (name: string) => name): string {
  const pairs = findings.flatMap(({ token, replacement = token }): [string, string][] => [
    [token, replacement],
    // A link's label is often the file's name.
    [`[${basename(token)}]`, `[${basename(replacement)}]`],
  ]);
  const names = new Map(pairs.map(([from, to]) => [encode(from), encode(to)]));
  const anyName = [...names.keys()]
    .sort((a, b) => b.length - a.length)
    .map(literal)
    .join("|");
  const whole = new RegExp(String.raw`(?<![\w.-]|(?<!\(|mdc:)/)(?:${anyName})(?![\w-]|[./]\w)`, "g");
  return text.replace(whole, (name) => names.get(name) ?? name);
}

/** A sparse checkout may not have the file. A code page is only a guess, so nothing but ASCII is written in one. */
function isMendable(root: string, { file, token, replacement }: Finding): boolean {
  const path = join(root, file);
  if (replacement === undefined || !existsSync(path)) return false;
  return !/\P{ASCII}/u.test(token + replacement) || encodingOf(readFileSync(path)).startsWith("utf");
}

function renamesByLine({ root, findings }: AuditReport): [Finding, ...Finding[]][] {
  const lines = new Map<string, [Finding, ...Finding[]]>();
  for (const finding of findings.filter((one) => isMendable(root, one))) {
    const place = `${finding.line} ${finding.file}`;
    lines.set(place, [finding, ...(lines.get(place) ?? [])]);
  }
  return [...lines.values()];
}

export function planFixes(report: AuditReport): Fix[] {
  return renamesByLine(report)
    .map((findings) => {
      const [{ file, line, text }] = findings;
      return { file, line, before: text, after: renamed(text, findings) };
    })
    .filter(({ before, after }) => before !== after);
}

/** Works on the file's own code units, so that all else stays as it was: line endings, its BOM, any stray bytes. */
export function applyFixes(report: AuditReport): void {
  const renames = renamesByLine(report);
  for (const file of new Set(renames.map(([finding]) => finding.file))) {
    const path = join(report.root, file);
    const bytes = readFileSync(path);
    const encoding = encodingOf(bytes);
    const units = encoding.startsWith("utf-16") ? "utf16le" : "latin1";
    const turned = (content: Buffer) => (encoding === "utf-16be" ? content.swap16() : content);
    const inUnits = (name: string) => (units === "latin1" ? Buffer.from(name).toString(units) : name);
    const lines = turned(bytes)
      .toString(units)
      .split(/(?<=\n|\r(?!\n))/);
    for (const findings of renames.filter(([finding]) => finding.file === file)) {
      const at = findings[0].line - 1;
      lines[at] = renamed(lines[at] ?? "", findings, inUnits);
    }
    replaceFile(path, turned(Buffer.from(lines.join(""), units)));
  }
}
