import { posix } from "node:path";
import { type Claim, placed, type Vocabulary } from "../../checks/claims/claim.js";
import { claimsInCommands } from "../../checks/claims/commands.js";
import { versionsInManifestText } from "../../checks/claims/dependencies.js";
import { modulesInImports, pathsInWords } from "../../checks/claims/paths.js";
import { claimsInProse } from "../../checks/claims/prose.js";
import { symbolsInCode } from "../../checks/claims/symbols.js";
import type { PathIndex } from "../../checks/locate.js";
import type { FileCheck } from "../../model/check.js";
import type { Document } from "../document.js";
import { claimsInDrawing, isDrawing } from "./drawing.js";
import type { Passage } from "./passages.js";

/** A claim, and the line that makes it. */
export type Statement<Type extends FileCheck["type"] = FileCheck["type"]> = Claim<
  Extract<FileCheck, { type: Type }>
> & {
  document: Document;
  line: number;
};

export interface Surroundings {
  isKnown: Vocabulary;
  now: PathIndex;
  gone: PathIndex;
}

const PLAN_OR_LOG = /(?:^|[-_])(?:plan|roadmap|changelog|backlog)\.\w+$/i;
const SHELL = /^(?:|sh|bash|zsh|fish|shell|console|terminal|powershell|cmd)$/;
const QUOTED_TEXT = /^(?:md|markdown|mdx|diff|text|txt|plaintext|gitignore|http|log)$/;
const BAD_EXAMPLE = /❌|(?:\/\/|#) *(?:bad|wrong|incorrect|don['’]t|avoid|before|old)\b/i;
const GOOD_EXAMPLE = /✅|(?:\/\/|#) *(?:good|right|correct|do|prefer|after|new)\b/i;

function withoutBadExamples(code: string): string {
  let isBad = false;
  const lines = code.split("\n").map((line) => {
    isBad = BAD_EXAMPLE.test(line) || (isBad && !GOOD_EXAMPLE.test(line));
    return isBad ? " ".repeat(line.length) : line;
  });
  return lines.join("\n");
}

function claimsIn(
  { text, language }: Passage,
  folder: string,
  { isKnown, now, gone }: Surroundings,
): Claim[] {
  if (isDrawing(text) && (language !== undefined || /[├└]/.test(text)))
    return claimsInDrawing(text, folder, now, gone);
  if (language === undefined) return claimsInProse(text, isKnown);
  if (QUOTED_TEXT.test(language)) return [];
  const code = withoutBadExamples(text);
  if (SHELL.test(language))
    return placed(
      claimsInCommands(code),
      0,
      language === "" && /[{}]\s*$/m.test(code) ? "tentative" : "asserted",
    );
  return [
    ...versionsInManifestText(code, isKnown),
    ...placed(
      [...pathsInWords(code, "code"), ...modulesInImports(code), ...symbolsInCode(code)],
      0,
      "tentative",
    ),
  ];
}

/** Every claim of a memory file. */
export function statementsOf(document: Document, surroundings: Surroundings): Statement[] {
  const folder = posix.dirname(document.file);
  if (PLAN_OR_LOG.test(posix.basename(document.file))) return [];
  return document.passages.flatMap((passage) => {
    if (passage.mood === "void") return [];
    const claims = placed(claimsIn(passage, folder, surroundings), 0, passage.mood).sort(
      (a, b) => a.offset - b.offset,
    );
    let { line } = passage;
    let nextBreak = passage.text.indexOf("\n");
    return claims.map((claim) => {
      for (; nextBreak !== -1 && nextBreak < claim.offset; line++)
        nextBreak = passage.text.indexOf("\n", nextBreak + 1);
      return { ...claim, document, line };
    });
  });
}
