import { posix } from "node:path";
import { hasTooManyWildcards, type PathIndex, surveyOf } from "../../checks/locate.js";
import { isPartial } from "../../checks/working-tree.js";
import { FRONT_MATTER, PLAYBOOK } from "../../text/memory-file.js";
import type { Change } from "./change.js";
import type { Document } from "./documents.js";
import type { Remark } from "./finding.js";
import { whenIn } from "./history.js";
import { folderOf } from "./paths.js";
import type { Project } from "./project.js";

// The patterns in a rule's front matter that say which files it is for. A rule that matches none is never loaded.

const FIELD = /^(?:paths|globs|applyTo|fileMatchPattern):(.*)/;
const ALWAYS = /^(?:alwaysApply: *true|trigger: *always_on)/m;
const PATTERN = /(?:\{[^{}]{0,200}\}|[^\s,"'])+/g;
const MOST_PATTERNS = 100;
const MOST_SPELLINGS = 32;

interface Scope {
  token: string;
  line: number;
}

/** Read by lines, since hosts take a bare `*.ts`, which is not YAML. */
function scopesOf({ text }: Document): Scope[] {
  const matter = FRONT_MATTER.exec(text)?.[0] ?? "";
  if (ALWAYS.test(matter)) return [];
  let isInField = false;
  return matter.split("\n").flatMap((row, at) => {
    const [, inline] = FIELD.exec(row) ?? [];
    isInField = inline !== undefined || (isInField && /^(?:\s|- |$)/.test(row));
    const value = (inline ?? row)
      .slice(0, 2000)
      .replace(/(?:^|\s)#.*/, "")
      .trim();
    const list = isInField ? value.replace(/^- |^\[|(?<!\w)\]$|^[|>]-?$|^null$/g, "") : "";
    // Quotes keep a space within a name.
    const tokens = /^["'][^,]*["']$/.test(list) ? [list.slice(1, -1)] : (list.match(PATTERN) ?? []);
    return tokens.filter((token) => /^[^!]/.test(token)).map((token) => ({ token, line: at + 1 }));
  });
}

/** With braces spelled out, and anything finer than `*` widened to it. None if it cannot be judged. */
function spellingsOf(token: string): string[] {
  const spellings = [token.replace(/^\.?\//, "").replace(/\\?\[[^\]]*\]|\?/g, "*")];
  for (let at = 0; at < spellings.length && spellings.length <= MOST_SPELLINGS; ) {
    const [, before, choices, after] = /^(.*)\{([^{}]*)\}(.*)$/.exec(spellings[at] ?? "") ?? [];
    if (choices === undefined) at++;
    else spellings.splice(at, 1, ...choices.split(",").map((choice) => before + choice.trim() + after));
  }
  const isPlain = (glob: string) => !/[\\|{}[\]]|[!+@]\(/.test(glob) && !hasTooManyWildcards(glob);
  return spellings.length <= MOST_SPELLINGS && spellings.every(isPlain) ? spellings : [];
}

/** The folders that a pattern opens with. */
const stemOf = (glob: string) => /^[^*]*\/(?=.)/.exec(glob)?.[0] ?? "";

async function judgeScopesOf(
  document: Document,
  project: Project,
  change: Change | undefined,
): Promise<Remark[]> {
  const { paths, files, history } = project;
  const bases = [...new Set([folderOf(document), "."])];
  const placesOf = (glob: string) => bases.map((base) => posix.join(base, stemOf(glob)));
  const matchIn = (index: PathIndex, globs: string[]) =>
    globs.flatMap((glob) =>
      index
        .matching(glob)
        .filter((path) => placesOf(glob).some((place) => place === "." || path.startsWith(place))),
    )[0];
  const scopes = scopesOf(document)
    .slice(0, MOST_PATTERNS)
    .map((scope) => ({ ...scope, globs: spellingsOf(scope.token) }));
  const dead = scopes.filter(({ globs }) => globs.length > 0 && matchIn(paths, globs) === undefined);
  const isRuleDead = dead.length === scopes.length;
  const remarks: Remark[] = [];
  for (const { token, line, globs } of dead) {
    // One kind of file among several may come and go.
    if (!isRuleDead && globs.every((glob) => stemOf(glob) === "")) continue;
    const samples = globs.flatMap((glob) => bases.map((base) => posix.join(base, glob.replace(/\*+/g, "x"))));
    const ignored = await history.ignored(samples);
    if (samples.some((sample) => ignored.has(sample) || files.exists(sample) !== false)) continue;
    const place = { file: document.file, line, kind: "path", token };
    const written = change ? [] : (await history.authorship(document)).ofToken(token, line);
    const then = change
      ? [surveyOf(change.before)]
      : await Promise.all(written.map(({ id }) => history.trees.at(id)));
    const former = then.map((tree) => matchIn(tree.paths, globs)).find(Boolean);
    const evidence = `no file matches it${isRuleDead ? ", so the rule is never loaded" : ""}`;
    project.needsHistory = true;
    if (former !== undefined)
      remarks.push({
        ...place,
        level: "stale",
        evidence: `${evidence}; ${former} was removed ${whenIn(history.removals.commitOf(former))}`,
      });
    else if (
      !change &&
      !PLAYBOOK.test(document.file) &&
      (isRuleDead || !globs.flatMap(placesOf).some(files.exists))
    )
      remarks.push({ ...place, level: "suspect", evidence });
  }
  return remarks;
}

export async function judgeScopes(
  documents: readonly Document[],
  project: Project,
  change: Change | undefined,
): Promise<Remark[]> {
  const remarks: Remark[] = [];
  if (isPartial(project.files.list())) return remarks;
  for (const document of documents.filter(({ file }) => !file.startsWith("../")))
    remarks.push(...(await judgeScopesOf(document, project, change)));
  return remarks;
}
