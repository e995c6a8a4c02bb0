import { namesSetAside } from "../../checks/claims/claim.js";
import type { Files } from "../../checks/files.js";
import { surveyOf } from "../../checks/locate.js";
import { vocabularyOf } from "../../checks/manifests/vocabulary.js";
import { isPartial, treeAt } from "../../checks/working-tree.js";
import type { FileCheck } from "../../model/check.js";
import { timeZoneOf } from "../../operations/operation.js";
import { counted } from "../../text/display/values.js";
import { PLAYBOOK } from "../../text/memory-file.js";
import { maskSecrets } from "../../text/screen/secrets.js";
import { memoised } from "../../util/collections.js";
import { UNREAD_CHARACTER } from "../../util/encoding.js";
import { Change } from "./change.js";
import { type Assertion, statementsOf } from "./claims.js";
import { contradictions } from "./contradictions.js";
import { type Document, readDocuments, silencedLines } from "./documents.js";
import type { AuditReport, Finding, Remark } from "./finding.js";
import { faultOfRepository, readHistory } from "./history.js";
import { withImports } from "./imports.js";
import { judgeManifests } from "./manifests.js";
import { passedDates, pastLoadLimit, screenDocument } from "./notes.js";
import { describing, judgePaths } from "./paths.js";
import { Replay } from "./replay.js";
import { judgeScopes } from "./scopes.js";
import { judgePackageMembers, judgeSymbols } from "./symbols.js";
import { findTargets } from "./targets.js";

export interface AuditOptions {
  /** Memory files, folders to find them in, or other tools' stores. By default the whole project. */
  paths?: readonly string[];
  /** The folder that `paths` are relative to, and whose project is audited. By default the working folder. */
  cwd?: string;
  /** Reports only the lines that uncommitted changes make false or doubtful, and the secrets that they add. */
  changed?: boolean;
  /** As `changed`, for all changes since HEAD branched from this branch, tag or commit. */
  base?: string;
  /** The clock by which dates have passed. By default the system's. */
  now?: () => Date;
  /** The IANA time zone in which dates are read. By default the system's. */
  timeZone?: string;
  /** The path of mem0's change log, if it is not beside the store. */
  history?: string;
  /** Whether a date such as 01/02/2026 in a store has the day or the month first. */
  dateOrder?: "dmy" | "mdy";
  /**
   * Whether the judge also looks for conflicts. By default it does if the default embedding model is in the cache,
   * or in `folder`, unless STILLTRUE_EMBEDDER is off. Nothing is downloaded.
   */
  localJudge?: boolean | { folder: string };
}

interface Examination extends AuditReport {
  findings: (Finding & Remark)[];
}

export function judgeOf(setting: AuditOptions["localJudge"] = process.env.STILLTRUE_EMBEDDER !== "off") {
  return setting === true ? {} : setting || undefined;
}

function ofType<Type extends FileCheck["type"]>(statements: readonly Assertion[], ...types: Type[]) {
  return statements.filter(({ check }) => types.some((type) => type === check.type)) as Assertion<Type>[];
}

const MOST_KEPT_TEXT = 128 * 1024 * 1024;

/** Several judges search the same code. */
function keepingText(read: Files["read"]): Files["read"] {
  const kept = new Map<string, ReturnType<Files["read"]>>();
  let size = 0;
  return (path) => {
    const text = kept.get(path) ?? read(path);
    if (!kept.has(path) && size < MOST_KEPT_TEXT) {
      kept.set(path, text);
      size += typeof text === "string" ? text.length : 0;
    }
    return text;
  };
}

/** A file that says that a name is not the one may go on to explain it, and has no need of its being there. */
function lenientOn({ text }: Document): (remark: Remark) => Remark {
  const setAside = namesSetAside(text);
  return (remark) => {
    if (remark.level !== "stale" || !setAside.has(remark.token)) return remark;
    const { replacement: _, ...rest } = remark;
    return {
      ...rest,
      level: "suspect",
      evidence: `${rest.evidence}; the file itself says not to use this name`,
    };
  };
}

/** One file's findings in order, each told once, with no secret in any field. */
function findingsIn(document: Document, remarks: readonly Remark[]): Examination["findings"] {
  const { remarks: secrets, maskedLines } = screenDocument(document);
  const silenced = silencedLines(document);
  const distinct = new Map(
    [...secrets, ...remarks.map(lenientOn(document))].map((remark) => [
      `${remark.line} ${remark.token}`,
      remark,
    ]),
  );
  return [...distinct.values()]
    .filter(({ line }) => !silenced.has(line))
    .sort((a, b) => a.line - b.line)
    .flatMap((remark) => {
      const text = maskedLines[remark.line - 1] ?? "";
      const isNearSecret = text !== document.lines[remark.line - 1] && !text.includes(remark.token);
      // A contradiction's token is its whole sentence, which may have a secret on a later line.
      const [token, evidence] = [maskSecrets(remark.token), maskSecrets(remark.evidence)];
      return isNearSecret ? [] : [{ ...remark, token, evidence, text }];
    });
}

/** A file in a legacy encoding keeps its ASCII. Only a path or a name with other letters is lost. */
function misreadNames({ file, lines }: Document): string[] {
  const isName = (word: string) => word.includes(UNREAD_CHARACTER) && /`|\/.*\.\w/.test(word.slice(0, 500));
  const at = lines.findIndex((line) => line.includes(UNREAD_CHARACTER) && line.split(" ").some(isName));
  return at < 0
    ? []
    : [
        `${file} has a name on line ${at + 1} with characters that could not be read. Save the file as UTF-8.`,
      ];
}

export function emptyReport(root: string): Examination {
  return { root, files: [], claims: 0, findings: [], unchecked: [], failures: [] };
}

/** Holds a project's memory files against its code and its history. */
export async function examine({
  paths = [],
  cwd = ".",
  changed,
  base,
  now = () => new Date(),
  timeZone,
  localJudge,
}: AuditOptions): Promise<Examination> {
  const { workspace, targets, failures } = findTargets(paths, cwd);
  const { root } = workspace;
  const { documents, unfollowed } = withImports(
    root,
    readDocuments(root, targets, failures),
    treeAt(root),
    failures,
  );
  failures.push(...documents.flatMap(misreadNames));
  const fault = faultOfRepository(workspace);
  if (fault) failures.unshift(fault);

  // One look at the tree serves the whole audit.
  const tree = treeAt(root);
  const listed = tree.list();
  if (!fault && isPartial(listed))
    failures.push(
      "Not all of the project's files could be listed: a folder cannot be read, or there are too many.",
    );
  const files = {
    ...tree,
    exists: memoised(tree.exists),
    read: keepingText(tree.read),
    list: () => listed,
  };
  const change = changed || base !== undefined ? Change.since(root, base, files) : undefined;
  if (documents.length === 0)
    return {
      ...emptyReport(root),
      unchecked: failures.map(maskSecrets),
      failures: failures.map(maskSecrets),
    };
  const history = await readHistory(workspace, files);
  const survey = surveyOf(files);
  const isKnown = vocabularyOf(files, history.dropped);
  const surroundings = { isKnown, now: survey.paths, gone: history.removals.paths };
  const statements = documents.flatMap((document) => {
    const silenced = silencedLines(document);
    return statementsOf(document, surroundings).filter(({ line }) => !silenced.has(line));
  });

  const project = {
    files,
    history,
    paths: survey.paths,
    described: describing(ofType(statements, "path"), survey.paths),
    named: new Map(),
    needsHistory: false,
    failures: new Set(failures),
  };
  const judged = await Promise.all([
    judgePaths(ofType(statements, "path"), project),
    judgeManifests(ofType(statements, "script", "dependency"), project),
    judgeSymbols(ofType(statements, "symbol"), project),
    ...(change ? [] : documents).map((document) =>
      passedDates(document, history, now().getTime(), timeZoneOf({ timeZone })),
    ),
  ]);
  const known = change
    ? change.causedAmong(judged.flat(), statements)
    : [
        ...judged.flat(),
        ...(await contradictions(
          documents.filter(({ file }) => !PLAYBOOK.test(file)),
          judgeOf(localJudge),
        )),
        ...documents.flatMap(pastLoadLimit),
      ];
  const replay = new Replay(root, files, known);
  const { remarks: replayed, skipped } = change
    ? await replay.across(change, documents)
    : await replay.sinceWritten(documents, project);
  const isTold = ({ file, line }: Remark) =>
    [...known, ...replayed].some((one) => one.file === file && one.line === line && one.level === "stale");
  const members = change ? [] : judgePackageMembers(documents, project).filter((one) => !isTold(one));
  const remarks = [...known, ...replayed, ...members, ...(await judgeScopes(documents, project, change))];
  const left =
    skipped > 0
      ? [
          `The values, counts and flags of ${counted(skipped, "line")} were not checked against git history. Audit fewer files at a time.`,
        ]
      : [];
  // A change is judged by its two ends, so older history is not missed.
  const gaps = fault ? [] : history.gaps().filter(({ fails }) => !change || fails === "always");
  for (const { text, fails } of gaps)
    if (fails === "always" || (fails === "if-needed" && project.needsHistory)) project.failures.add(text);
  return {
    root,
    files: documents.map(({ file }) => file),
    claims: statements.length,
    findings: documents.flatMap((document) =>
      findingsIn(
        document,
        remarks.filter(({ file }) => file === document.file),
      ).filter(({ kind, line }) => kind !== "secret" || !change || change.hasBrought(document, line)),
    ),
    unchecked: [
      ...new Set([...project.failures, ...gaps.map(({ text }) => text), ...left, ...unfollowed]),
    ].map(maskSecrets),
    failures: [...project.failures].map(maskSecrets),
  };
}
