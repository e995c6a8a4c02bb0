import { posix } from "node:path";
import { isDistinctive, isPlaceholder } from "../../checks/claims/code.js";
import { moodOf } from "../../checks/derive.js";
import { readFact } from "../../checks/evidence/reading.js";
import type { Files } from "../../checks/files.js";
import type { Commit } from "../../checks/git-log.js";
import { cite } from "../../checks/git-log.js";
import { isLibraryOf } from "../../checks/locate.js";
import { placesOf } from "../../checks/probes/names.js";
import { bareCode, isAside, isCodeFile, sourceOf } from "../../checks/source.js";
import { mannerAt, searchSymbols } from "../../checks/symbols.js";
import { literal } from "../../text/patterns.js";
import { countIn, memoised } from "../../util/collections.js";
import type { Assertion } from "./claims.js";
import { lineOf, sentencesIn } from "./claims.js";
import type { Document } from "./documents.js";
import type { Judgement, Remark } from "./finding.js";
import {
  absenceProves,
  isNamedInCode,
  leadOf,
  lineStating,
  type Project,
  remarkOn,
  writtenAt,
} from "./project.js";

/** Where a name stood at a commit. */
interface Sighting {
  file: string;
  /** The project defined it there. A name that it only used may be a library's, and still be good advice. */
  isOwn: boolean;
}

const MOST_COMMITS = 200;
const MOST_BLOBS = 100_000;
const BLOBS_AT_ONCE = 1000;

const DECLARES =
  /\b(?:function\*?|class|interface|type|enum|struct|trait|def|fn|func(?: \([^)]*\))?|module|mod|message|model)\s+$|^(?:export |pub(?:\(\w+\))? )?(?:const|let|var|static)\s+$/;
const OPENS_A_MEMBER = /^\s*(?:(?:public|private|protected|static|async|readonly|pub) +)*(?:self\.|this\.)?$/;

function definesAt(code: string, name: string, start: number): boolean {
  const before = code.slice(Math.max(0, start - 120), start).replace(/^.*\n/s, "");
  const after = code.slice(start + name.length, start + name.length + 200).replace(/\n.*/s, "");
  if (DECLARES.test(before) || /^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(name)) return true;
  if (/["']$/.test(before) && /^["']/.test(after)) return true;
  return OPENS_A_MEMBER.test(before) && /^(?:(?:<.*>)?\(.*[{(]$|\?? *[:=]| +[\w[*])/.test(after.trimEnd());
}

/** Looks for absent names in the code of earlier commits. Only a file that has changed since can have had them. */
async function sightingsAt(
  commits: readonly Commit[],
  names: readonly string[],
  { history: { trees }, failures }: Project,
): Promise<Map<string, Map<string, Sighting>>> {
  const present = new Set((await trees.at("HEAD")).blobs.values());
  const past = await Promise.all(
    commits.slice(0, MOST_COMMITS).map(async ({ id }) => ({ id, tree: await trees.at(id) })),
  );
  const changed = new Map<string, string>();
  for (const { tree } of past) {
    for (const [file, blob] of tree.blobs)
      if (!present.has(blob) && isCodeFile(file) && !file.endsWith("ignore")) changed.set(blob, file);
  }

  if (commits.length > MOST_COMMITS || changed.size > MOST_BLOBS)
    failures.add(
      "Names that the code lacks were not traced through all of git history. Audit fewer files at a time.",
    );

  const anyName = new RegExp(String.raw`\b(?:${names.map(literal).join("|")})\b`, "g");
  const inBlob = new Map<string, Map<string, boolean>>();
  const blobs = [...changed.keys()].slice(0, MOST_BLOBS);
  for (let start = 0; start < blobs.length; start += BLOBS_AT_ONCE) {
    for (const [blob, text] of await trees.read(blobs.slice(start, start + BLOBS_AT_ONCE))) {
      if (text.search(anyName) === -1) continue;
      const code = bareCode(text, changed.get(blob) ?? "");
      const found = new Map<string, boolean>();
      for (const { 0: name, index } of code.matchAll(anyName))
        found.set(name, found.get(name) || definesAt(code, name, index));
      inBlob.set(blob, found);
    }
  }

  return new Map(
    past.map(({ id, tree }) => {
      const sightings = new Map<string, Sighting>();
      for (const [file, blob] of tree.blobs) {
        for (const [name, isOwn] of inBlob.get(blob) ?? [])
          if (!sightings.get(name)?.isOwn) sightings.set(name, { file, isOwn });
      }
      return [id, sightings];
    }),
  );
}

async function removalOf(
  name: string,
  file: string,
  since: Commit,
  project: Project,
): Promise<string | undefined> {
  const { git, removals } = project.history;
  const range = `${since.id}..HEAD`;
  const [last] = await git.commits(["-1", "--no-renames", `-S${name}`, range, "--", `:(literal)${file}`]);
  if (!last) return undefined;
  // To git, a file that is renamed loses all of its names.
  const next = removals.commitOf(file)?.id === last.commit.id ? await removals.nextName(file) : undefined;
  return (
    (next && (await removalOf(name, next, last.commit, project))) ??
    `removed from ${file} in ${cite(last.commit)}`
  );
}

/** A name that the code once had. */
interface FormerName extends Pick<Sighting, "isOwn"> {
  evidence: string;
}

/** For each statement of a name that the code lacks, how it left, if the code had it when that was written. */
export async function findFormerNames<Stated extends Assertion>(
  statements: readonly Stated[],
  nameOf: (statement: Stated) => string,
  project: Project,
): Promise<(FormerName | undefined)[]> {
  const written = await Promise.all(statements.map((statement) => writtenAt(project, statement)));
  const commits = new Map(written.flat().map((commit) => [commit.id, commit]));
  if (commits.size === 0) return [];
  const sightings = await sightingsAt([...commits.values()], [...new Set(statements.map(nameOf))], project);
  const removals = new Map<string, Promise<string | undefined>>();
  return Promise.all(
    statements.map(nameOf).map(async (name, at) => {
      const commit = written[at]?.find(({ id }) => sightings.get(id)?.has(name));
      const sighting = commit && sightings.get(commit.id)?.get(name);
      if (!sighting) return undefined;
      const removal = removals.get(name) ?? removalOf(name, sighting.file, commit, project);
      removals.set(name, removal);
      return {
        isOwn: sighting.isOwn,
        evidence: (await removal) ?? `no longer in the code; ${sighting.file} had it in ${cite(commit)}`,
      };
    }),
  );
}

/** Each once, in the order in which they are met. */
function matchesInCode(files: Files, pattern: RegExp): string[] {
  const found = new Set<string>();
  for (const file of files.list().filter(isCodeFile)) {
    const text = files.read(file);
    for (const match of (typeof text === "string" && text.match(pattern)) || []) found.add(match);
  }
  return [...found];
}

function wordsOf(name: string): string[] {
  return name.split(/_|(?<=[a-z\d])(?=[A-Z])/).map((word) => word.toLowerCase());
}

/** One key for each way to leave out a word that is neither the first nor the last. */
function shortenings(name: string): string[] {
  const words = wordsOf(name);
  return words.slice(1, -1).map((_, at) => words.toSpliced(at + 1, 1).join(" "));
}

const styleOf = (name: string) => `${/^[A-Z]/.test(name)} ${name.includes("_")}`;

/** For each absent name, one in the code that differs by a word in the middle: a sign that it was misremembered. */
function nearNames(files: Files, absent: readonly string[]): Map<string, string> {
  const keysOf = (name: string) =>
    [wordsOf(name).join(" "), ...shortenings(name)].map((key) => `${styleOf(name)} ${key}`);
  const wanted = new Map(absent.flatMap((name) => keysOf(name).map((key) => [key, name] as const)));
  const near = new Map<string, string>();
  const openings = new Set(absent.map((name) => name.slice(0, wordsOf(name)[0]?.length)));
  const beginsAlike = new RegExp(String.raw`\b(?:${[...openings].join("|")})\w{1,79}`, "g");
  for (const name of absent.length > 0 ? matchesInCode(files, beginsAlike) : []) {
    for (const key of isDistinctive(name) ? keysOf(name) : []) {
      const missing = wanted.get(key);
      if (missing && missing !== name && !near.has(missing)) near.set(missing, name);
    }
  }
  return near;
}

/** The absent names that the code has in another case, or behind a prefix, as tables and variables often are. */
function tracesOf(files: Files, absent: readonly string[]): Set<string> {
  const spellings = absent.map((name) => wordsOf(name).join("[_-]?"));
  const anySpelling = new RegExp(String.raw`(?:${spellings.join("|")})\b`, "gi");
  const plain = (name: string) => name.replace(/[_-]/g, "").toLowerCase();
  const found = new Set(absent.length > 0 ? matchesInCode(files, anySpelling).map(plain) : []);
  return new Set(absent.filter((name) => found.has(plain(name))));
}

const MOST_NAMES = 2000;
/** This many absent names on one line are most likely what some library offers. */
const LIST_OF_A_LIBRARY = 4;

/** Read by a runtime, a shell or a CI service, and so seldom by a project's own code. */
const OF_THE_PLATFORM =
  /^(?:NODE|NPM|GITHUB|GH|CI|CLAUDE|RUST|CARGO|CGO|GO|PYTHON|UV|PIP|XDG|DOCKER|AWS|HTTPS?|NO|LD|JAVA)_|^mcp__|^__|^on[A-Z]/;

export const isOfThePlatform = (name: string) => OF_THE_PLATFORM.test(name) || name in globalThis;

const nameOf = ({ check }: Assertion<"symbol">) => check.name;

/** The lines of the project's own code that declare a name. */
function declarationsOf(name: string, files: Files): string[] {
  return placesOf(files, name)
    .filter(({ path, manner }) => manner === "declares" && !isAside(path))
    .map(({ path, line }) => sourceOf(files, path)?.code[line] ?? "");
}

/** A type with no base, and nothing that a macro could add to, has only the members that its code spells out. */
const CLOSED_TYPE =
  /^\s*(?:(?:export|default|public|final) )*(?:(?:class|interface|enum) \w+ ?[{:]|type \w+ (?:struct|interface) \{)\s*$/;
const SPAN_BEFORE = /`(\w+)(?:\(\))?`(?:,|,? and) `$/;
const SPAN_AFTER = /^(?:\(\))?`(?:,|,? and) `(\w+)(?:\(\))?`/;

/** Why a name that is nowhere cannot be a library's: it is given as a member of the project's type, or among its names. */
function whyOwn(statement: Assertion<"symbol">, hasNearName: boolean, project: Project): string | undefined {
  if (statement.form !== "span" || !absenceProves(statement, project)) return undefined;
  const { files } = project;
  const lead = leadOf(statement);
  const [, owner] = /`([A-Z]\w+)(?:\.|::|#)$/.exec(lead) ?? [];
  const declarations = owner === undefined ? [] : declarationsOf(owner, files);
  if (declarations.length > 0 && declarations.every((line) => CLOSED_TYPE.test(line)))
    return `${owner} has no such member`;
  // Libraries read variables of the environment that no code of the project names.
  if (!hasNearName && !/[a-z]/.test(statement.token)) return undefined;
  const rest = lineStating(statement).slice(lead.length + statement.token.length);
  const neighbour = [SPAN_BEFORE.exec(lead)?.[1], SPAN_AFTER.exec(rest)?.[1]].find(
    (name) =>
      name !== undefined &&
      isDistinctive(name) &&
      styleOf(name) === styleOf(statement.token) &&
      (hasNearName ? placesOf(files, name) : declarationsOf(name, files)).length > 0,
  );
  return neighbour && `it is listed with ${neighbour}, which the code has`;
}

const ADVISES = /\b(?:us(?:e|ing)|prefer|should|must|always|can|call|try|wrap|when|available)\b/i;

function judgeAbsent(
  statement: Assertion<"symbol">,
  former: FormerName | undefined,
  near: string | undefined,
  isTraceless: boolean,
): Judgement | undefined {
  const { check, mood, form } = statement;
  const hint = near === undefined ? "" : `; the code has ${near}`;
  // A name that the code only used can still be good advice, but no longer describes it.
  const describes =
    mood === "asserted" &&
    form === "span" &&
    isDistinctive(check.name) &&
    !ADVISES.test(lineStating(statement));
  if (former && (former.isOwn || describes)) return { level: "stale", evidence: former.evidence + hint };
  const isSuspect =
    mood === "asserted" &&
    (former !== undefined || (form === "span" && isDistinctive(check.name) && isTraceless));
  return isSuspect || hint
    ? { level: "suspect", evidence: (former?.evidence ?? "not found in the code") + hint }
    : undefined;
}

/** A comment in a sample claims nothing. Nor does a name that the file's own samples declare, which stands without the project. */
function withoutIllustrations(statements: readonly Assertion<"symbol">[]): Assertion<"symbol">[] {
  const keyOf = ({ document, token }: Assertion) => `${token} ${document.file}`;
  const declares = (one: Assertion) =>
    mannerAt(lineStating(one), one.token, leadOf(one).length) === "declares";
  const declared = new Set(statements.filter((one) => one.form === "code" && declares(one)).map(keyOf));
  return statements.filter(
    (one) => one.form !== "code" || !(declared.has(keyOf(one)) || /(?:^|\s)(?:\/\/|# )/.test(leadOf(one))),
  );
}

export async function judgeSymbols(all: readonly Assertion<"symbol">[], project: Project): Promise<Remark[]> {
  const statements = withoutIllustrations(all);
  const names = [...new Set(statements.map(nameOf))].filter(
    (name) => !isOfThePlatform(name) && !isLibraryOf(project.files, name),
  );
  const { files, failures } = project;
  const { found, unread } = searchSymbols(files, files.list().filter(isCodeFile), names);
  const lacking = names.filter((name) => !found.has(name) && !project.paths.hasName(name));
  if (lacking.length > MOST_NAMES)
    failures.add(
      `Only ${MOST_NAMES} of the ${lacking.length} names that the code lacks were traced through git history. Audit fewer files at a time.`,
    );
  const absent = new Set(lacking.slice(0, MOST_NAMES));
  const cases = statements.filter((statement) => absent.has(nameOf(statement)));
  project.needsHistory ||= cases.some(({ mood }) => mood === "asserted");
  const former = await findFormerNames(cases, nameOf, project);
  const asserted = [...new Set(cases.filter(({ mood }) => mood === "asserted").map(nameOf))];
  const near = nearNames(files, asserted);
  const traced = tracesOf(files, asserted);
  const perLine = new Map<string, number>();
  const placeOf = ({ document, line }: Assertion) => `${line} ${document.file}`;
  for (const place of cases.map(placeOf)) countIn(perLine, place);

  return cases.flatMap((statement, at) => {
    const name = nameOf(statement);
    const isTraceless = !traced.has(name) && (perLine.get(placeOf(statement)) ?? 0) < LIST_OF_A_LIBRARY;
    const judgement = judgeAbsent(statement, former[at], near.get(name), isTraceless);
    const reason =
      judgement?.level === "suspect" &&
      isTraceless &&
      !former[at] &&
      unread === undefined &&
      whyOwn(statement, near.has(name), project);
    if (reason)
      return remarkOn(statement, "symbol", { level: "stale", evidence: `${judgement.evidence}; ${reason}` });
    if (!judgement || unread === undefined) return remarkOn(statement, "symbol", judgement);
    // The name may have moved there.
    const doubt = `${unread} cannot be read, and may have it`;
    if (judgement.level === "stale") failures.add(`${name} could not be checked: ${doubt}.`);
    return remarkOn(statement, "symbol", { level: "suspect", evidence: `${judgement.evidence}; ${doubt}` });
  });
}

const GO_IMPORT = /^(?:\t|import )"([\w./-]+)"\s*$/;
const OF_A_PACKAGE = /^([a-z][a-z\d]+)\.([A-Z]\w+)$/;

/** `config.Service` is false if the project has a Go package of that name, and no Go file has that name in it or uses it. */
export function judgePackageMembers(documents: readonly Document[], project: Project): Remark[] {
  const { files, paths, history } = project;
  const lacking = memoised((token: string) => {
    const [, owner = "", name = ""] = OF_A_PACKAGE.exec(token) ?? [];
    const folders = paths.endingIn(`${owner}/`);
    const sources =
      folders.length === 0
        ? []
        : files.list().filter((file) => file.endsWith(".go") && folders.includes(posix.dirname(file)));
    const { found, unread } = searchSymbols(files, sources, [name]);
    const isOwn = sources.length > 0 && found.size === 0 && unread === undefined;
    const importsNamesake = ({ path, line }: { path: string; line: number }) => {
      const [, module] = GO_IMPORT.exec(sourceOf(files, path)?.code[line] ?? "") ?? [];
      return (
        module !== undefined &&
        posix.basename(module) === owner &&
        !folders.some((folder) => module.endsWith(`/${folder}`))
      );
    };
    // The word may as well be a variable, or another module's package.
    const isOther = () =>
      isNamedInCode(project, token) ||
      placesOf(files, owner).some(importsNamesake) ||
      placesOf(files, name).some(
        ({ path, manner }) => path.endsWith(".go") && manner === "lists" && !isAside(path),
      );
    const path = posix.dirname(sources[0] ?? "");
    const check = { type: "symbol", name, path } as const;
    return isOwn && !isOther()
      ? { evidence: `the package ${path} has no ${name}`, claim: { check } }
      : undefined;
  });
  return documents
    .filter((document) => history.hasCommits && project.described.has(document))
    .flatMap(sentencesIn)
    .filter(({ mood }) => mood === "asserted")
    .flatMap((sentence) =>
      readFact(sentence.fact).names.flatMap((mention) => {
        const { text: token, isCode, offset } = mention;
        const isClaim =
          isCode &&
          OF_A_PACKAGE.test(token) &&
          !isPlaceholder(token) &&
          moodOf(sentence.fact, mention) === "asserted";
        const proof = isClaim && lacking(token);
        const place = { file: sentence.document.file, line: lineOf(sentence, offset) };
        return proof ? [{ ...place, kind: "symbol", token, level: "stale" as const, ...proof }] : [];
      }),
    );
}
