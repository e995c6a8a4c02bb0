import type { Files } from "../../checks/files.js";
import type { Commit } from "../../checks/git-log.js";
import type { PathIndex } from "../../checks/locate.js";
import { bareCode, isCodeFile } from "../../checks/source.js";
import { hasWord } from "../../checks/symbols.js";
import { isPartial } from "../../checks/working-tree.js";
import { PLAYBOOK } from "../../text/memory-file.js";
import { groupBy } from "../../util/collections.js";
import type { Assertion } from "./claims.js";
import type { Document } from "./documents.js";
import type { Judgement, Remark } from "./finding.js";
import type { History } from "./history.js";

/** What claims are judged against. */
export interface Project {
  files: Files;
  paths: PathIndex;
  history: History;
  /** The memory files whose paths show that they describe this project. */
  described: ReadonlySet<Document>;
  /** The answers of `isNamedInCode` so far. */
  named: Map<string, boolean>;
  /** Some claim is not borne out today, so that only history can settle it. */
  needsHistory: boolean;
  /** What kept the judges from a verdict. */
  failures: Set<string>;
}

export function remarkOn(
  { document, line, token, check }: Assertion,
  kind: string,
  judgement: Judgement | undefined,
): Remark[] {
  return judgement ? [{ file: document.file, line, kind, token, claim: { check }, ...judgement }] : [];
}

export async function writtenAt(
  { history }: Project,
  { document, token, line }: Assertion,
): Promise<Commit[]> {
  return (await history.authorship(document)).ofToken(token, line);
}

/** Whether the code still spells out a name, outside comments. */
export function isNamedInCode({ files, named }: Project, name: string): boolean {
  const isNamed =
    named.get(name) ??
    files.list().some((file) => {
      const text = isCodeFile(file) && !file.endsWith(".gitignore") && files.read(file);
      return typeof text === "string" && text.includes(name) && hasWord(bareCode(text, file), name);
    });
  named.set(name, isNamed);
  return isNamed;
}

/** The start of a statement's line, which bounds the work on a very long one. */
export function lineStating({ document, line }: Assertion): string {
  return document.lines[line - 1]?.slice(0, 2000) ?? "";
}

/** The words of its line that lead up to a statement. */
export function leadOf(statement: Assertion): string {
  const line = lineStating(statement);
  return line.slice(0, Math.max(0, line.indexOf(statement.token)));
}

/**
 * Whether what is not found here is surely not there. A note kept elsewhere may be about any branch or machine,
 * and a playbook about any project.
 */
export function absenceProves({ document, mood }: Assertion, { files, history }: Project): boolean {
  return (
    mood === "asserted" &&
    history.hasCommits &&
    !document.file.startsWith("../") &&
    !PLAYBOOK.test(document.file) &&
    !isPartial(files.list())
  );
}

const LEAST_BORNE_OUT = 3;

/** The files that are shown to describe this project, since several of their claims hold, and no fewer than fail. */
export function borneOut<Stated extends Assertion>(
  statements: readonly Stated[],
  holds: (statement: Stated) => boolean,
): Set<Document> {
  const shown = [...groupBy(statements, ({ document }) => document)].filter(([, own]) => {
    const count = (some: Stated[]) => new Set(some.map(({ token }) => token)).size;
    return count(own.filter(holds)) >= Math.max(LEAST_BORNE_OUT, count(own) / 2);
  });
  return new Set(shown.map(([document]) => document));
}
