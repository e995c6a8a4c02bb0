import { posix } from "node:path";
import type { CheckOf, Verdict } from "../../model/check.js";
import { memoised } from "../../util/collections.js";
import type { Files } from "../files.js";
import { isWithin, normalPath, perTree, safeExcerpt } from "../files.js";
import { fixedFolderOf, surveyOf } from "../locate.js";
import { blockAt, bracketed, isAside, piecesOf, type Source, sourceOf } from "../source.js";
import { byManner, isDefinition, sightingsIn } from "../symbols.js";
import { wordIndexOf } from "../word-index.js";
import type { Probing } from "./verdicts.js";
import { ifSearchWasWhole, refuted, unknown, upheld } from "./verdicts.js";

/** Each only gathers or describes the rest of its folder. */
const NO_MEMBER = /^(?:[._]|(?:index|mod|main|lib|readme)\.)/i;

/** What a folder holds, or what a pattern fits, but for tests and the like. */
export function membersAt(files: Files, path: string): string[] {
  const glob = path.includes("*") ? path : `${normalPath(path)}/*`;
  const folder = fixedFolderOf(glob);
  return surveyOf(files)
    .paths.matching(glob)
    .filter(
      (entry) =>
        entry.startsWith(folder) &&
        !NO_MEMBER.test(posix.basename(entry)) &&
        !isAside(entry.slice(folder.length)),
    );
}

/** How a line of code begins, up to where it names its own thing: `@app.route`, `server.addTool`, `def test`. */
export function openingOf(code: string): string | undefined {
  return /^\s*(?:(?:export|pub|async|await|public) +)*((?:(?:def|fn|func|fun) +[Tt]est|CREATE [A-Z]+)|[@#[]{0,2}[A-Za-z_][\w.:]*(?=[(\]]| ["']|$))/.exec(
    code,
  )?.[1];
}

export const linesOpening = (source: Source | undefined, opening: string): number =>
  source?.code.filter(
    (code) =>
      (code.trimStart().startsWith(opening) && !/\w/.test(code.trimStart().charAt(opening.length))) ||
      openingOf(code) === opening,
  ).length ?? 0;

/** How many items a file's list, enum or table of this name has. */
export function itemsOf(source: Source | undefined, name: string): number | undefined {
  const declaration = sightingsIn(source, name).sort(byManner).find(isDefinition);
  if (!declaration) return undefined;
  const block = blockAt(declaration.source, declaration.line).join("\n");
  const opening =
    /^[^\n=]*\benum\b[^\n{]*(?=\{)|^[^\n=]*=\s*(?:&|vec!|new \w+\(|\w+\((?=[[{(])|(?:\[\]|map\[\w+\])[\w.*]+|\w+Of)?(?=[[{(])/.exec(
      block,
    )?.[0];
  if (opening === undefined) return undefined;
  const inner = bracketed(block.slice(opening.length)).replace(/[\s,]*$/, "");
  if (/\.\.\.|(?:^|,)\s*\*|\bfor\b/.test(inner)) return undefined;
  return inner === ""
    ? 0
    : 1 + [...piecesOf(inner)].filter(({ text, depth }) => text === "," && depth === 0).length;
}

const countsOf = perTree((files) =>
  memoised((question: string) => {
    const [place = "", opening = ""] = question.split("\0");
    const paths = wordIndexOf(files)
      .withAll(opening)
      .filter((path) => isWithin(place, path) && !isAside(path.slice(place.length)));
    files.prefetch?.(paths);
    return paths.reduce((sum, path) => sum + linesOpening(sourceOf(files, path), opening), 0);
  }, 256),
);

export function probeCount({ path, equals, lines, of }: CheckOf<"count">, probing: Probing): Verdict {
  const { files } = probing;
  const place = normalPath(path);
  const shown = place === "" ? "the code" : safeExcerpt(place);
  const source = place.includes("*") ? undefined : sourceOf(files, place);
  if (!source && of !== undefined) return unknown(`${shown} cannot be read`);
  const [count, what] =
    of !== undefined
      ? [itemsOf(source, of), `items in ${safeExcerpt(of)}`]
      : lines !== undefined
        ? [
            source ? linesOpening(source, lines) : countsOf(files)(`${place}\0${lines}`),
            `lines that start with ${safeExcerpt(lines)}`,
          ]
        : [membersAt(files, path).length, "entries"];
  if (count === equals) return upheld(`${shown} has ${count} ${what}`, place);
  // With none left, they are more likely kept in another way than gone.
  if (!count) return unknown(`${shown} has no ${what}`);
  const now = probing.hint === undefined ? "" : "now ";
  return ifSearchWasWhole(
    { ...refuted(`${shown} ${now}has ${count} ${what}, not ${equals}`, place), instead: String(count) },
    files,
  );
}
