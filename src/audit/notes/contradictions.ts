import { posix } from "node:path";
import { relationOf } from "../../compare/relation.js";
import { readStatement, type Statement } from "../../compare/statement.js";
import { isNumber } from "../../compare/word.js";
import type { Document } from "../document.js";
import type { Remark } from "../finding.js";

const LONGEST_RULE = 200;
const FEWEST_WORDS = 2;

interface Rule {
  file: string;
  line: number;
  fact: string;
  section: string;
  statement: Statement;
}

/** A package's own notes may well differ from its parent's. */
function ownerOf({ file }: Document): string {
  if (file.startsWith("../")) return ".";
  return posix.dirname(file).replace(/(?:^|\/)(?:\.\w+|memory-bank)(?:\/.*)?$/, "") || ".";
}

/** A rule without its numbers and well-known values, so that "Use npm" and "Use pnpm" have one outline. */
export function outlineOf({ frame, clause }: Statement): string {
  return clause?.words.map((word) => (isNumber(word) || word.kind ? "#" : word.stem)).join(" ") ?? frame;
}

function areAtOdds(rule: Rule, earlier: Rule): boolean {
  const keyless = ({ fact }: Rule) => ({ fact, key: null, subject: null, scope: "" });
  const relation = relationOf(keyless(rule), rule.statement, keyless(earlier));
  if (relation !== "denies" && relation !== "conflicts") return false;
  // "Backend" and "Frontend" in one file may each have a value of their own, and a list of labels is no rule.
  const isOnePlace = earlier.file !== rule.file || earlier.section === rule.section;
  const isSentence = /\b(?:us(?:e|es)|is|are|with|must|should|prefer)\b/i.test(rule.fact);
  return rule.statement.frame === earlier.statement.frame || (isOnePlace && isSentence);
}

/** Lines that deny each other, or give one thing two values. Each pair is told once, at the later line. */
export function contradictions(documents: readonly Document[]): Remark[] {
  const first = new Map<string, Rule>();
  const remarks: Remark[] = [];
  for (const document of documents) {
    for (const { text, line, language, mood, section } of document.passages) {
      if (language !== undefined || mood !== "asserted" || text.length > LONGEST_RULE) continue;
      if (text === section || /^\||^No |:\W*$|^[✅❌]|\?$/u.test(text)) continue;
      const fact = text.replace(/[*`]/g, "").replaceAll("\n", " ");
      const statement = readStatement(fact);
      const { frame, hedged, tail } = statement;
      if (hedged || tail === "exception" || tail === "more" || frame.split(" ").length < FEWEST_WORDS)
        continue;
      const rule = { file: document.file, line, fact, section, statement };
      const key = `${ownerOf(document)}\n${outlineOf(statement)}`;
      const earlier = first.get(key);
      if (!earlier) first.set(key, rule);
      else if (areAtOdds(rule, earlier)) {
        const evidence = `${earlier.file}:${earlier.line} says "${earlier.fact}"`;
        remarks.push({
          file: document.file,
          line,
          kind: "contradiction",
          token: fact,
          level: "note",
          evidence,
        });
      }
    }
  }
  return remarks;
}
