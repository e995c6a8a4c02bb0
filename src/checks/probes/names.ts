import { posix } from "node:path";
import type { CheckOf, Verdict } from "../../model/check.js";
import { literal } from "../../text/patterns.js";
import { memoised, once } from "../../util/collections.js";
import type { Files } from "../files.js";
import { absentSubmodules, isWithin, normalPath, perTree, safeExcerpt } from "../files.js";
import { blockAt, bracketed, byStanding, isAside, isCodeFile, type Source, sourceOf } from "../source.js";
import type { Sighting, SymbolSearch } from "../symbols.js";
import { hasWord, isDefinition, lastPart, partsOf, searchSymbols, sightingsIn } from "../symbols.js";
import { wordIndexOf } from "../word-index.js";
import type { Probing } from "./verdicts.js";
import { ifSearchWasWhole, refuted, unknown, unlessPresent, unread, upheld } from "./verdicts.js";

const MAX_SEARCHES = 256;

/** A failing check is run at every recall, and each time would read the same files again. */
const searchesOf = perTree((files) =>
  memoised((word: string) => {
    const holders = wordIndexOf(files).withAll(word).sort(byStanding);
    return {
      holders,
      within: memoised((place: string) =>
        searchSymbols(
          files,
          holders.filter((path) => isWithin(place, path)),
          [word],
        ),
      ),
      sightings: once(() => {
        files.prefetch?.(holders);
        return holders.flatMap((path) =>
          sightingsIn(sourceOf(files, path), word).map(({ line, manner }) => ({ path, line, manner })),
        );
      }),
    };
  }, MAX_SEARCHES),
);

/** Every place in the code that has a name, outside comments, the project's own code first. */
export const placesOf = (files: Files, word: string) => searchesOf(files)(word).sightings();

/** A refutation, unless the name may lie where no search reached. */
function ifNowhereElse(refutation: Verdict, word: string, place: string, { files, hint }: Probing): Verdict {
  const shown = safeExcerpt(word);
  const searched = wordIndexOf(files).paths.filter((path) => isWithin(place, path));
  if (searched.length === 0)
    return unknown(`${place === "" ? "the project" : safeExcerpt(place)} has no code that can be read`);
  const { unread } = searchesOf(files)(word).within(place);
  if (unread) return unknown(`${safeExcerpt(unread)} cannot be read, and may have ${shown}`);
  const submodule = absentSubmodules(files).find(
    (folder) => isWithin(place, folder) && (hint === undefined || isWithin(folder, hint)),
  );
  if (submodule) return unknown(`${shown} may be in ${safeExcerpt(submodule)}, which is not checked out`);
  // A component or a module often has its name only from its file.
  const namesake = searched.find((file) => file.includes(word) && posix.parse(file).name === word);
  if (namesake) return unknown(`${shown} is found only in the name of ${safeExcerpt(namesake)}`);
  return ifSearchWasWhole(refutation, files);
}

/** A framework may make the name of a flag or a value from one of these. */
function otherSpellings(name: string): string[] {
  const parts = partsOf(name);
  const pascal = parts.map((part) => part.charAt(0).toUpperCase() + part.slice(1)).join("");
  return [
    parts.join("_"),
    parts.join("_").toUpperCase(),
    pascal,
    (parts[0] ?? "") + pascal.slice(parts[0]?.length),
  ];
}

/** Tests, data and messages go on naming what is gone, so only the project's own code can keep a name alive. */
function probeDefinition(word: string, probing: Probing): Verdict {
  const { files, hint, wording } = probing;
  const shown = safeExcerpt(word);
  const hinted = hint === undefined ? [] : sightingsIn(sourceOf(files, hint), word);
  if (hint !== undefined && hinted.some(isDefinition))
    return upheld(`${safeExcerpt(hint)} has ${shown}`, hint);
  const counts = ({ path }: { path: string }) => byStanding(path, hint ?? "") <= 0;
  const places = placesOf(files, word).filter(counts);
  const defining =
    places.find(({ manner }) => manner === "declares") ??
    (partsOf(word).length > 1 ? places.find(isDefinition) : undefined);
  if (defining) return upheld(`${safeExcerpt(defining.path)} has ${shown}`, defining.path);
  const spellings = word.includes("-") ? otherSpellings(word) : [];
  const trace = [
    ...places.filter(
      ({ path, manner }) =>
        (manner !== "mentions" || word.includes("-")) && (partsOf(word).length > 1 || path === hint),
    ),
    ...spellings.flatMap((spelling) =>
      placesOf(files, spelling).filter((place) => counts(place) && isDefinition(place)),
    ),
  ][0];
  if (trace) return unknown(`${safeExcerpt(trace.path)} has ${shown}, but does not appear to define it`);
  const isNowhere = placesOf(files, word).length === 0;
  return ifNowhereElse(
    refuted(`the code ${wording.lacks(isNowhere ? "have" : "define")} ${shown}`),
    word,
    "",
    probing,
  );
}

export function probeSymbol({ name, path, defined }: CheckOf<"symbol">, probing: Probing): Verdict {
  const { files, hint, wording } = probing;
  const [place, word, shown] = [normalPath(path), lastPart(name), safeExcerpt(name)];
  const holding = ({ found }: SymbolSearch) => {
    const file = found.get(word);
    return file === undefined ? undefined : upheld(`${safeExcerpt(file)} has ${shown}`, file);
  };
  if (word === "" || /\s/.test(word)) return unknown(`"${shown}" is not a name`);
  if (defined && place === "") return probeDefinition(word, probing);
  const absent = unlessPresent(place, probing);
  if (absent) return absent;
  const named = files.read(place);
  if (typeof named !== "string" && "privateText" in named) return unread(place, named, probing);
  if (typeof named === "string")
    return (
      holding(searchSymbols(files, [place], [word])) ??
      refuted(`${safeExcerpt(place)} ${wording.lacks("have")} ${shown}`, place)
    );
  const isUsable = hint !== undefined && isWithin(place, hint) && isCodeFile(hint);
  const found =
    (isUsable && holding(searchSymbols(files, [hint], [word]))) ||
    holding(searchesOf(files)(word).within(place));
  const where = place === "" ? "the code" : safeExcerpt(place);
  return found ?? ifNowhereElse(refuted(`${where} ${wording.lacks("have")} ${shown}`), word, place, probing);
}

const OF_AN_OPTION = /option|argument|flag|\blong\b|\bcase\b|[=!]==?|includes|contains|\bhas\w*\(|\bin\b/i;

/** Whether a file declares a flag: by its spelling, by its bare name, or by a field from which a parser makes it. */
export function declaresFlag(source: Source | undefined, flag: string): boolean {
  const bare = flag.replace(/^-+/, "");
  const around = ({ source: { code }, line }: Sighting, before: number) =>
    code.slice(Math.max(0, line - before), line + 1).join("\n");
  const inShell = new RegExp(
    String.raw`^\s*(?:-\S+\s*\|\s*)*${literal(flag)}(?:=\*)?\s*[)|]|\{${literal(flag)}[ =}]`,
  );
  const spelled = sightingsIn(source, flag).some(
    (one) => (one.manner === "lists" && OF_AN_OPTION.test(around(one, 1))) || inShell.test(around(one, 0)),
  );
  const named = new RegExp(
    String.raw`(?:[Ff]lag.*|\blong ?[=:] ?|[Oo]ption\()["']${literal(bare)}["']|${literal(bare)}["']?: \{\s*type: ["'](?:boolean|string)`,
  );
  const isMadeFromField = (one: Sighting) =>
    one.manner === "lists" && /#\[(?:arg|clap)\(|@(?:Option|Flag)\b|typer\.Option/.test(around(one, 1));
  return (
    spelled ||
    sightingsIn(source, bare).some((one) => named.test(around(one, 0))) ||
    [...new Set(otherSpellings(bare))].some((field) => sightingsIn(source, field).some(isMadeFromField))
  );
}

export function probeFlag({ name }: CheckOf<"flag">, probing: Probing): Verdict {
  const { files, hint, wording } = probing;
  const flag = name.startsWith("-") ? name : `--${name}`;
  const [bare, shown] = [flag.replace(/^-+/, ""), safeExcerpt(flag)];
  const declaring = (paths: readonly string[]) =>
    paths.find((path) => declaresFlag(sourceOf(files, path), flag));
  const others = () =>
    [bare, ...otherSpellings(bare)]
      .flatMap((spelling) => searchesOf(files)(spelling).holders)
      .filter((path) => !isAside(path));
  const file = declaring(hint === undefined ? [] : [hint]) ?? declaring([...new Set(others())]);
  if (file !== undefined) return upheld(`${safeExcerpt(file)} has the flag ${shown}`, file);
  const trace = [
    ...placesOf(files, flag).filter(({ path }) => byStanding(path, "") <= 0),
    ...[bare, ...otherSpellings(bare)].flatMap((spelling) =>
      placesOf(files, spelling).filter(
        (place) =>
          isDefinition(place) && (place.path === hint || (bare.includes("-") && !isAside(place.path))),
      ),
    ),
  ][0];
  if (trace)
    return unknown(
      `${safeExcerpt(trace.path)} has ${shown} or a similar name, but does not appear to declare it`,
    );
  return ifNowhereElse(refuted(`the code ${wording.lacks("have")} the flag ${shown}`), flag, "", probing);
}

const isFunction = ({ source, line }: Sighting) =>
  /\b(?:def|fn|fun|func|function)\b|=>/.test(source.code[line] ?? "");

/** Whether a declaration has a name among its parameters, if it is a function's, or else among its members. */
export function hasMember(owner: Sighting, ownName: string, name: string): boolean {
  const block = blockAt(owner.source, owner.line).join("\n");
  const rest = block.slice(block.indexOf(ownName) + ownName.length);
  if (isFunction(owner)) return hasWord(bracketed(rest.slice(rest.indexOf("("))), name);
  // Go and Rust declare a type's methods after it.
  return hasWord(rest, name) || sightingsIn(owner.source, name).some(({ manner }) => manner === "declares");
}

export function probeField({ of, name }: CheckOf<"field">, { files, hint, wording }: Probing): Verdict {
  const [owner, shown] = [safeExcerpt(of), safeExcerpt(name)];
  const declarationsIn = (path: string) =>
    sightingsIn(sourceOf(files, path), of).filter(({ manner }) => manner === "declares");
  const having = (declarations: Sighting[]) =>
    declarations.find((one) => hasMember(one, of, name))?.source.path;
  const all = once(() =>
    [
      ...new Set(
        placesOf(files, of).flatMap(({ path, manner }) =>
          manner === "declares" && byStanding(path, hint ?? "") <= 0 ? [path] : [],
        ),
      ),
    ].flatMap(declarationsIn),
  );
  const file = having(hint === undefined ? [] : declarationsIn(hint)) ?? having(all());
  if (file !== undefined) return upheld(`${owner} in ${safeExcerpt(file)} has ${shown}`, file);
  // A name of one word is surely the same thing only within its file.
  const isSame = ({ source }: Sighting) =>
    hint === undefined || source.path === hint || partsOf(of).length > 1;
  const declaration = all().find(isSame);
  if (!declaration) return unknown(`no file was found that declares ${owner}`);
  const { path, code } = declaration.source;
  const block = blockAt(declaration.source, declaration.line);
  // It may come from a base, an embedded type or a part in another file.
  const mayInherit =
    /\b(?:extends|partial|with)\b|[(<&]|: *[A-Z]/.test(code[declaration.line] ?? "") ||
    block.some((line) => /^\s*(?:\*?[A-Z][\w.]*|(?:include|use) [A-Z].*|.*flatten.*|\.\.\..*)$/.test(line));
  const withOwner = new Set(searchesOf(files)(of).holders);
  const elsewhere = isFunction(declaration)
    ? /\*\*|\.\.\./.test(bracketed(block.join("\n").replace(/^[^(]*/, "")))
    : placesOf(files, name).some(
        (place) =>
          !isAside(place.path) &&
          (mayInherit ? isDefinition(place) : place.manner === "declares" && withOwner.has(place.path)),
      );
  return elsewhere
    ? unknown(`${owner} may get ${shown} from elsewhere`)
    : ifSearchWasWhole(
        refuted(`${owner} in ${safeExcerpt(path)} ${wording.lacks("have")} ${shown}`, path),
        files,
      );
}
