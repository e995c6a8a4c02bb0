import { posix } from "node:path";
import { rivalsOf } from "../../checks/names.js";
import { readStatement } from "../../compare/statement.js";
import type { Document } from "../document.js";
import type { Remark } from "../finding.js";

const LONGEST_RULE = 200;
const FEWEST_WORDS = 2;

interface Rule {
  file: string;
  line: number;
  text: string;
  section: string;
  /** What it says of its frame: whether it is denied, and which tool it names. */
  stance: string;
}

/** A package's own notes may well differ from its parent's. */
function ownerOf({ file }: Document): string {
  return file.startsWith("../")
    ? "."
    : posix.dirname(file).replace(/(?:^|\/)(?:\.\w+|memory-bank)(?:\/.*)?$/, "") || ".";
}

/** Takes a well-known tool out of a sentence, so that "Use npm" and "Use pnpm" have one frame. */
function withoutTool(text: string): { rest: string; tool: string } {
  const tool = text
    .toLowerCase()
    .match(/[\w.-]*\w/g)
    ?.find((word) => rivalsOf(word).length > 0);
  if (tool === undefined || !/\bus(?:e|es)\b|\bis\b|\bwith\b|:/i.test(text)) return { rest: text, tool: "" };
  return { rest: text.toLowerCase().replace(tool, [tool, ...rivalsOf(tool)].sort()[0] ?? ""), tool };
}

/** Lines that deny each other, or name rival tools for one job. Each pair is told once, at the later line. */
export function contradictions(documents: readonly Document[]): Remark[] {
  const first = new Map<string, Rule>();
  const remarks: Remark[] = [];
  for (const document of documents) {
    for (const { text: written, line, language, mood, section } of document.passages) {
      if (language !== undefined || mood !== "asserted" || written.length > LONGEST_RULE) continue;
      if (written === section || /^\||^No |:\W*$|^[✅❌]|\?$/u.test(written)) continue;
      const text = written.replace(/[*`]/g, "").replaceAll("\n", " ");
      const { rest, tool } = withoutTool(text);
      const { frame, negated, hedged, tail } = readStatement(rest);
      if (hedged || tail === "exception" || tail === "more" || frame.split(" ").length < FEWEST_WORDS)
        continue;
      const rule = { file: document.file, line, text, section, stance: `${negated} ${tool}` };
      const key = `${ownerOf(document)}\n${frame}`;
      const earlier = first.get(key) ?? rule;
      first.set(key, earlier);
      const isDenial = earlier.stance === `${!negated} ${tool}`;
      // "Backend" and "Frontend" in one file may each have a tool of their own.
      const isRivalry =
        !negated &&
        earlier.stance.startsWith("false") &&
        earlier.stance !== rule.stance &&
        (earlier.file !== rule.file || earlier.section === section);
      if (!isDenial && !isRivalry) continue;
      const evidence = `${earlier.file}:${earlier.line} says "${earlier.text}"`;
      remarks.push({
        file: document.file,
        line,
        kind: "contradiction",
        token: text,
        level: "note",
        evidence,
      });
    }
  }
  return remarks;
}
