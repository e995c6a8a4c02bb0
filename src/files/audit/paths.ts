import { existsSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { hasExtension } from "../../checks/claims/code.js";
import { inRoot, type PathIndex } from "../../checks/locate.js";
import { partsOf } from "../../checks/symbols.js";
import { PLAYBOOK } from "../../text/memory-file.js";
import type { Assertion } from "./claims.js";
import type { Document } from "./documents.js";
import type { Judgement, Remark } from "./finding.js";
import { whenIn } from "./history.js";
import {
  absenceProves,
  borneOut,
  isNamedInCode,
  leadOf,
  lineStating,
  type Project,
  remarkOn,
  writtenAt,
} from "./project.js";
import { findFormerNames } from "./symbols.js";

type PathStatement = Assertion<"path">;

/** The folder that a memory file speaks for. A package's rules may lie in a hidden folder of that package. */
export function folderOf({ file }: Document): string {
  return posix.dirname(file).replace(/(?:^|\/)\.\w+(?:\/.*)?$/, "") || ".";
}

/** The package that a claim is about, if a `cd`, a workspace flag or its file's place names one below the root. */
export function homeOf(statement: Assertion, { paths }: Project): string | undefined {
  const own = folderOf(statement.document);
  const { folder = "." } = statement;
  const namesakes = statement.folder === undefined ? [] : paths.endingIn(`${posix.basename(folder)}/`);
  const places = [inRoot(own, folder), inRoot(folder), namesakes.length === 1 ? namesakes[0] : undefined];
  return places.find((place) => place !== undefined && paths.folders.has(place));
}

const MADE_BY_A_BUILD =
  /(?:^|\/)(?:node_modules|dist|build|out|target|coverage|tmp|\.venv|venv|\.next|\.git|\.env[\w.]*)(?:\/|$)/;

/** A link or a drawing says exactly where a file is. Other forms may start anywhere. */
const isExact = ({ form }: PathStatement) => form === "link" || form === "drawing";

const isSpecific = (statement: PathStatement) => isExact(statement) || /[^.]\/./.test(statement.check.path);

function basesOf(statement: PathStatement): string[] {
  const { document, folder, form } = statement;
  if (form === "drawing") return ["."];
  const skill = /^.*\/skills\/[^/]+(?=\/)/.exec(document.file) ?? [];
  const bases = [posix.dirname(document.file), ...skill, folderOf(document), "."];
  return folder === undefined
    ? bases
    : [...bases.map((base) => posix.join(base, folder)).reverse(), ...bases];
}

function placesOf(statement: PathStatement): string[] {
  const places = basesOf(statement).flatMap((base) => inRoot(base, statement.check.path) ?? []);
  return [...new Set(places)];
}

function isMissing(statement: PathStatement, { files, paths, history }: Project): boolean {
  const places = placesOf(statement);
  const { path } = statement.check;

  if (places.length === 0 || (statement.form === "link" && statement.document.file.startsWith("../")))
    return false;
  if (places.some((place) => paths.has(place) || files.exists(place) !== false)) return false;
  // A package's own file is not replaced by a sibling package's of the same name.
  const own = folderOf(statement.document);
  const wasOwn = own !== "." && isSpecific(statement) && history.removals.files.has(posix.join(own, path));
  if (wasOwn && !paths.endingIn(path).some((other) => other.startsWith(`${own}/`))) return true;
  const compiledFrom = path.replace(/\.[cm]?jsx?$/, "");
  const isImport = statement.form === "code" && compiledFrom !== path;
  return (
    isExact(statement) ||
    (paths.endingIn(path).length === 0 && !(isImport && paths.endingIn(`./${compiledFrom}`).length > 0))
  );
}

function formerPlaces(statement: PathStatement, { history }: Project): string[] {
  const gone = history.removals.paths;
  const alike = gone.endingIn(statement.check.path);
  const exact = placesOf(statement).filter((place) => alike.includes(place));
  return isExact(statement) || exact.length > 0 ? exact : alike;
}

/** The token for a file's new place, written from the same folder as the old one was. */
function replacementFor(statement: PathStatement, from: string, to: string): string | undefined {
  const { token, form } = statement;
  const written = token.replace(/\/$/, "");
  const steps = written.replace(/^(?:\.\.?\/)+/, "");
  if (!`/${from}`.endsWith(`/${steps}`) || /[^\p{L}\p{N}_./@+-]/u.test(to)) return undefined;
  const base =
    basesOf(statement).find((folder) => inRoot(folder, written) === from) ?? from.slice(0, -steps.length);
  const moved = posix.relative(`/${base}`, `/${to}`);
  const leavesBase = moved.startsWith("../");
  // An entry cannot move to another branch of a drawing by a change of name.
  if (form === "drawing" && posix.dirname(from) !== posix.dirname(to)) return undefined;
  const path = leavesBase && form !== "link" && form !== "command" ? to : moved;
  return `${token.startsWith("./") && !leavesBase ? "./" : ""}${path}${token.slice(written.length)}`;
}

async function staleBecause(
  statement: PathStatement,
  from: string,
  { history, paths }: Project,
): Promise<Judgement | undefined> {
  const when = whenIn(history.removals.commitOf(from));
  const to = await history.removals.renamedTo(from, paths);
  // Git pairs files by likeness, and may pass over the one that kept the name.
  const arrival = await history.removals.namesakeOf(from);
  const namesake = arrival !== undefined && paths.has(arrival) ? arrival : undefined;
  if (to === undefined || namesake !== undefined) {
    const subject = statement.token.includes(from) ? "" : `${from} was `;
    return { level: "stale", evidence: `${subject}deleted ${when}${namesake ? `; see ${namesake}` : ""}` };
  }
  const replacement = replacementFor(statement, from, to);
  // A line that has both names records the rename.
  const others = lineStating(statement).replace(statement.token, "");
  if (statement.form !== "drawing" && others.includes(replacement ?? to)) return undefined;
  return { level: "stale", evidence: `renamed to ${to} ${when}`, replacement };
}

/** A bare name matches unrelated files, and an example names anything, so these must have been there when written. */
async function provedFormer(
  statement: PathStatement,
  former: string[],
  project: Project,
): Promise<string | undefined> {
  const isSure =
    isSpecific(statement) && statement.mood === "asserted" && !PLAYBOOK.test(statement.document.file);
  if (isSure && former.length === 1) return former[0];
  for (const { id } of await writtenAt(project, statement)) {
    const { paths } = await project.history.trees.at(id);
    const present = former.find((path) => paths.has(path));
    if (present !== undefined) return present;
  }
  return isSure ? former[0] : undefined;
}

function isPointedTo(statement: PathStatement): boolean {
  return /\b(?:see|read|refer to|documented in) \W*$/i.test(leadOf(statement).slice(-30));
}

/** Nobody makes these at run time, as they do data, reports and settings. */
const SOURCE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|php|java|kt|swift|cs|c|cc|cpp|h|dart|exs?|vue|svelte|sh)$/;
const RUNS_IT =
  /(?:^|[`$&;])\s*(?:(?:node|tsx|python3?|bash|sh|ruby|php|(?:uv|bun|deno|go) run|npx tsx) +)?$/;

/** Git keeps no empty folder, and a program makes those that it needs. One at the root is named with no parent. */
function mayBeMade(path: string, project: Project): boolean {
  const name = posix.basename(path);
  const spellings = hasExtension(name)
    ? [name]
    : [`"${name}"`, `'${name}'`, ...(inRoot(path) === name ? [`${name}/`, `/${name}`] : [lastSteps(path)])];
  return spellings.some((spelling) => isNamedInCode(project, spelling));
}

const lastSteps = (path: string) => path.split("/").filter(Boolean).slice(-2).join("/");

/** Whether the tree alone proves a path false that history never had: its place is certain, and nothing makes it. */
function isSurelyAbsent(statement: PathStatement, project: Project, namesake: string | undefined): boolean {
  const { check, form, isAnchored, document } = statement;
  const name = posix.basename(check.path);
  if (!absenceProves(statement, project) || name.startsWith(".") || /\.local\./.test(name)) return false;
  const isMisplaced = namesake !== undefined && hasExtension(name);
  // A drawing of what users are to make also fits the project's example of it.
  if (form === "drawing")
    return (
      isAnchored === true &&
      !/(?:^|\/)(?:examples?|templates?|fixtures?|samples?)\/./.test(check.path) &&
      (isMisplaced || !mayBeMade(check.path, project))
    );
  // A command's argument is often the reader's own file.
  if (form === "command" && !RUNS_IT.test(leadOf(statement))) return false;
  if (isMisplaced && partsOf(posix.parse(name).name).length > 1) return true;
  const isMeantToExist = form === "link" ? hasExtension(name) : SOURCE.test(name) || isPointedTo(statement);
  return isMeantToExist && project.described.has(document) && !mayBeMade(check.path, project);
}

function suspicion(statement: PathStatement, project: Project): Judgement | undefined {
  const { paths } = project;
  const { path } = statement.check;
  const parent = posix.dirname(path);
  const isUnderRealFolder =
    parent !== "." && placesOf(statement).some((place) => paths.has(posix.dirname(place)));
  const isSuspect = {
    link: paths.endingIn(path).length === 0,
    // Only the topmost missing entry, and not all that is drawn beneath it.
    drawing: parent === "." || isUnderRealFolder,
    span: hasExtension(path) && (isUnderRealFolder || (path.endsWith(".md") && isPointedTo(statement))),
    prose: hasExtension(path) && isUnderRealFolder,
    command: hasExtension(path) && isUnderRealFolder,
    code: false,
  }[statement.form];
  if (!isSuspect || statement.mood !== "asserted" || MADE_BY_A_BUILD.test(path)) return undefined;
  const [namesake, another] = paths.endingIn(posix.basename(path));
  const subject = statement.form === "drawing" ? `${path} ` : "";
  return {
    level: isSurelyAbsent(statement, project, another ? undefined : namesake) ? "stale" : "suspect",
    evidence: `${subject}not found${namesake && !another ? `; see ${namesake}` : ""}`,
  };
}

const SHOWS_A_FORM =
  /\b(?:e\.?g|examples?|such as|like|nam(?:ed|ing)|\w*case|creat\w+|generat\w+|writ\w+|outputs?|if|or|old|legacy|your)\b/i;

async function judgeMissing(
  statement: PathStatement,
  former: string[],
  project: Project,
): Promise<Judgement | undefined> {
  const { check, form, mood } = statement;
  const from = former.length > 0 ? await provedFormer(statement, former, project) : undefined;
  if (from === undefined) return suspicion(statement, project);
  const isLoose = !isSpecific(statement);
  if (form === "code" && isLoose && !hasExtension(check.path)) return undefined;
  // A file that the code still names may be one that the program reads or makes where it runs.
  if ((isLoose || form === "code") && hasExtension(check.path) && isNamedInCode(project, check.path))
    return undefined;
  const stale = await staleBecause(statement, from, project);
  // A name of several words is that one file's, unless it only shows what names look like.
  const isThatFile =
    partsOf(posix.parse(check.path).name).length > 1 && !SHOWS_A_FORM.test(leadOf(statement));
  return stale && isLoose && mood === "tentative" && form !== "code" && !isThatFile
    ? { ...stale, level: "suspect", replacement: undefined }
    : stale;
}

const MOST_OUTPUTS = 100;

/** Go and Cargo name a program after its source, so no build file need name it. */
function lostSourceOf(program: string, { paths, history: { removals } }: Project): string | undefined {
  const [source] = [`cmd/${program}/`, `src/bin/${program}.rs`].flatMap((place) =>
    removals.paths.endingIn(place),
  );
  if (source === undefined || paths.hasName(program)) return undefined;
  return `${source} was deleted ${whenIn(removals.commitOf(source))}`;
}

/**
 * An ignored file is absent until something makes it, so its absence proves nothing.
 * It is stale if the build named it when the line was written, and nothing names it now.
 */
async function judgeOutputs(ignored: readonly PathStatement[], project: Project): Promise<Remark[]> {
  const nameOf = ({ check }: PathStatement) => posix.normalize(check.path);
  const specific = ignored.filter(
    (statement) => statement.mood === "asserted" && /^\w.*\/.*\w$/.test(nameOf(statement)),
  );
  const names = [...new Set(specific.map(nameOf))].slice(0, MOST_OUTPUTS);
  const unnamed = new Set(names.filter((name) => !isNamedInCode(project, posix.basename(name))));
  const cases = specific.filter((statement) => unnamed.has(nameOf(statement)));
  const former = await findFormerNames(cases, nameOf, project);
  return cases.flatMap((statement, at) => {
    const evidence = former[at]?.evidence ?? lostSourceOf(posix.basename(nameOf(statement)), project);
    return remarkOn(
      statement,
      "path",
      evidence ? { level: "stale", evidence: `nothing builds it now: ${evidence}` } : undefined,
    );
  });
}

/** An auto-memory's index links to the notes beside it, where git knows nothing. */
function deadIndexLink({ form, document, check }: PathStatement): Judgement | undefined {
  const isBeside =
    form === "link" && document.file.startsWith("../") && /^(?:\.\/)?[^/]+\.md$/.test(check.path);
  const isDead = isBeside && !existsSync(join(dirname(document.path), check.path));
  return isDead ? { level: "suspect", evidence: "not found beside this file" } : undefined;
}

/** The memory files whose paths are mostly there. */
export function describing(statements: readonly PathStatement[], paths: PathIndex): Set<Document> {
  const asserted = statements.filter(({ mood, check }) => mood === "asserted" && hasExtension(check.path));
  return borneOut(asserted, ({ check }) => paths.endingIn(check.path).length > 0);
}

export async function judgePaths(statements: readonly PathStatement[], project: Project): Promise<Remark[]> {
  const missing = statements
    .filter((statement) => isMissing(statement, project))
    .map((statement) => {
      const former = formerPlaces(statement, project);
      // A rule for a folder matches only a path that is known to be one.
      const spellings = [...placesOf(statement), ...former].flatMap((path) => [path, `${path}/`]);
      return { statement, former, spellings };
    });
  const noteFolderOf = (statement: PathStatement) => inRoot(posix.dirname(statement.document.file)) ?? ".";
  const asked = missing.flatMap(({ statement, spellings }) => [...spellings, noteFolderOf(statement)]);
  const ignored = await project.history.ignored([...new Set(asked)]);
  const isOutput = ({ statement, spellings }: (typeof missing)[number]) => {
    // All that lies beside a note in an ignored folder is ignored too, and that makes none of it a build's.
    const home = noteFolderOf(statement);
    const isBeside = (path: string) => home !== "." && ignored.has(home) && path.startsWith(`${home}/`);
    return spellings.some((path) => ignored.has(path) && !isBeside(path));
  };
  project.needsHistory ||= missing.some((entry) => !isOutput(entry) && entry.statement.mood === "asserted");
  const remarks = await Promise.all([
    statements.flatMap((statement) => remarkOn(statement, "path", deadIndexLink(statement))),
    judgeOutputs(
      missing.filter(isOutput).map(({ statement }) => statement),
      project,
    ),
    ...missing
      .filter((entry) => !isOutput(entry))
      .map(async ({ statement, former }) =>
        remarkOn(statement, "path", await judgeMissing(statement, former, project)),
      ),
  ]);
  return remarks.flat();
}
