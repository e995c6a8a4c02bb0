import { posix } from "node:path";
import type { CheckOf, FileCheck } from "../../model/check.js";
import { literal, setOf } from "../../text/patterns.js";
import { sentencesOf } from "../../text/sentences.js";
import { COMMON_WORDS, stemOf } from "../../text/terms.js";
import { memoised } from "../../util/collections.js";
import { normalPath } from "../files.js";
import { isLibraryOf, surveyOf } from "../locate.js";
import { probe } from "../probe.js";
import type { Binding } from "../probes/constant.js";
import { bindingsIn } from "../probes/constant.js";
import { itemsOf, linesOpening, membersAt, openingOf } from "../probes/count.js";
import { declaresFlag, hasMember } from "../probes/names.js";
import { blockAt, byStanding, isAside, LONGEST_LINE, type Source } from "../source.js";
import type { Sighting } from "../symbols.js";
import { byManner, isDefinition, partsOf, placesOfWord, sightingsIn } from "../symbols.js";
import type { Mention, NumberMention, Reading } from "./reading.js";
import { bearingsOf, isCaseOf, ofNumber, readFact, valuesOf, wordsOfCode } from "./reading.js";
import type { FactSearch } from "./search.js";

// The checks that the words alone cannot give. Whether a word is a name, or a number is a setting's value or a count,
// shows only when the fact is compared with the code.

/** A check that a piece of a fact calls for, and the file that it is likely to hold in. */
export interface Tie {
  check: FileCheck;
  mention: Mention;
  hint: string;
}

const ownFirst = (a: Sighting, b: Sighting) => byStanding(a.source.path, b.source.path) || byManner(a, b);

/** How much else of the fact stands around a line. */
function supportAt(search: FactSearch, { source, line }: Sighting, name: string): number {
  const own = bearingsOf(search.reading, name);
  const around = bearingsOf(search.reading, source.lines.slice(Math.max(0, line - 2), line + 3).join("\n"));
  return search.weightOf([...around].filter((bearing) => !own.has(bearing)));
}

function definitionOf(search: FactSearch, { text, offset, isCode }: Mention): Sighting | undefined {
  if (!/^\w[\w-]*$/.test(text)) return undefined;
  const definitions = search.sightingsOf(text).filter(isDefinition).sort(ownFirst);
  const declarations = definitions.filter(({ manner }) => manner === "declares");
  if (partsOf(text).length > 1)
    return isCode || !/^[A-Za-z]+$/.test(text) || /^[a-z]{2}/.test(text) ? definitions[0] : declarations[0];
  const isCalled = search.reading.fact[offset + text.length] === "(";
  return declarations.find(
    (one) =>
      search.named.includes(one.source.path) ||
      (!isAside(one.source.path) && (/^[A-Z]/.test(text) || (isCalled && supportAt(search, one, text) > 0))),
  );
}

/** Not a parameter or a variable of one of its methods. */
function isDirectMember({ source, line }: Sighting, name: string): boolean {
  const block = blockAt(source, line);
  const indent = block
    .slice(1)
    .find((code) => code.trim() !== "")
    ?.match(/^\s*/)?.[0];
  return sightingsIn(source, name).some(
    (one) =>
      isDefinition(one) &&
      one.line > line &&
      one.line < line + block.length &&
      source.code[one.line]?.match(/^\s*/)?.[0] === indent &&
      !/\(/.test(source.code[one.line]?.split(name)[0] ?? ""),
  );
}

/** A file of a kind that no rule knows, or a note or a folder that is named without its ending. */
function fileTied({ files }: FactSearch, mention: Mention): Tie[] {
  const name = mention.text.replace(/^\//, "");
  if (!mention.isCode || partsOf(name).length < 2) return [];
  const { paths } = surveyOf(files);
  const [whole] = paths.endingIn(name);
  const [hint] = whole
    ? [whole]
    : /^[\w-]+$/.test(name) && paths.hasName(name)
      ? paths.matching(`${name}.*`)
      : [];
  return hint === undefined ? [] : [{ check: { type: "path", path: whole ?? `${name}.*` }, mention, hint }];
}

export function namesTied(search: FactSearch): Tie[] {
  const { fact, names } = search.reading;
  const defined = names.flatMap((mention) => {
    const definition = definitionOf(search, mention);
    // Code that quotes a library's name, as in a list of keywords, does not define it.
    const isOwn = definition?.manner === "declares" || !isLibraryOf(search.files, mention.text);
    return definition && isOwn ? [{ mention, definition }] : [];
  });
  const ties = defined.flatMap(({ mention, definition: { source, manner } }): Tie[] => {
    const [name, hint] = [mention.text, source.path];
    const isPlaced = search.named.includes(hint) && manner === "declares";
    return [
      { check: { type: "symbol", name, defined: true }, mention, hint },
      ...(isPlaced ? [{ check: { type: "symbol", name, path: hint } as const, mention, hint }] : []),
    ];
  });
  for (const { mention: owner, definition } of defined.filter(
    (one) => one.definition.manner === "declares",
  )) {
    const end = owner.offset + owner.text.length;
    const [joined = ""] = /^(?:(?:\.|::|#)\w+|\([^()]*\))/.exec(fact.slice(end)) ?? [];
    const isType = /^[A-Z]/.test(owner.text);
    for (const mention of names.filter(
      ({ text, isCode }) => isCode && /^\w+$/.test(text) && text !== owner.text,
    )) {
      const isJoined = mention.offset >= end && mention.offset < end + joined.length;
      const isListed =
        isType && /^[a-z_]|^[A-Z_]+$/.test(mention.text) && isDirectMember(definition, mention.text);
      if ((isJoined || isListed) && hasMember(definition, owner.text, mention.text))
        ties.push({
          check: { type: "field", of: owner.text, name: mention.text },
          mention,
          hint: definition.source.path,
        });
    }
  }
  for (const mention of names.filter(({ text }) => /^--[a-z]/.test(text))) {
    const bare = mention.text.slice(2);
    const sources = [...new Set([mention.text, bare, bare.replaceAll("-", "_")])].flatMap((spelling) =>
      search.sightingsOf(spelling).map(({ source }) => source),
    );
    const declaring = [...new Set(sources)].find(
      (source) => !isAside(source.path) && declaresFlag(source, mention.text),
    );
    if (declaring) ties.push({ check: { type: "flag", name: mention.text }, mention, hint: declaring.path });
  }
  const isMember = ({ mention }: Tie) =>
    ties.some((one) => one.mention === mention && one.check.type === "field");
  const undefinedNames = names.filter((mention) => !ties.some((one) => one.mention === mention));
  return [
    // The `limit` of `search(query, limit)` is no name of the project's.
    ...ties.filter(
      (one) =>
        one.check.type === "field" ||
        !isMember(one) ||
        search.sightingsOf(one.mention.text).some(({ manner }) => manner === "declares"),
    ),
    ...undefinedNames.flatMap((mention) => fileTied(search, mention)),
  ];
}

/** Parts of a setting's name that a sentence about it may well leave out. */
const GOES_WITHOUT_SAYING = setOf(
  "default max maximum min minimum num number count size limit value secs seconds millis minutes hours days bytes",
);
/** A common number beside one common word is a coincidence. */
const LEAST_FIT = 4;
const REACH = 120;
const LOOSE_NUMBER =
  /(?:\b(?:about|around|roughly|approximately|over|under|e\.g\.,?|such as|like)|[~≈<>]) ?\W?$/i;

/** The names that a line could give this literal to. */
function namesBefore(code: string, value: string): string[] {
  const end = code.replace(/(?<=\d)_(?=\d)/g, "").indexOf(value);
  return [...new Set(code.slice(0, Math.max(0, end)).match(/(?<![\w-])-{0,2}[A-Za-z_][\w-]*/g) ?? [])].slice(
    -5,
  );
}

/** How well a name in the code answers to the fact. Zero if it is not surely what the fact speaks of. */
function fitOf(search: FactSearch, { names, words }: Reading, name: string): number {
  if (
    names.some(
      ({ text }) =>
        partsOf(text).join() === partsOf(name).join() &&
        (partsOf(name).length > 1 || /^--|^[A-Z]+$/.test(text)),
    )
  )
    return 100;
  const parts = wordsOfCode(name);
  const telling = parts.filter((part) => !GOES_WITHOUT_SAYING.has(part));
  const shared = telling.filter((part) => words.has(stemOf(part)));
  if (shared.length === 0 || shared.length * 2 < telling.length) return 0;
  return search.weightOf(parts.map(stemOf)) * (shared.length / telling.length);
}

interface Setting {
  source: Source;
  name: string;
  binding: Binding;
}

/** A form that gives two values, as two entries of a table do, cannot tell later which of them has changed. */
function tieOf({ source, name, binding: { value, form } }: Setting, mention: Mention): Tie[] {
  const isAlone = bindingsIn(source, name).every((other) => other.form !== form || other.value === value);
  return isAlone && form.length <= 200
    ? [{ check: { type: "constant", name, equals: value, form }, mention, hint: source.path }]
    : [];
}

/** `POOL_SIZE = 10` says what is, and "set `DEBUG=1`" or `--limit 5` what one may choose. */
function isStated(before: string): boolean {
  return (
    /`[\w.]+ ?[:=] ?["']?$/.test(before) &&
    !/\b(?:sets?|setting|with|when|if|unless|use|pass|run|add|export)\b/i.test(before)
  );
}

function numberTied(search: FactSearch, mention: NumberMention): Tie[] {
  const { fact, names } = search.reading;
  const [before, after] = [fact.slice(0, mention.offset), fact.slice(mention.offset + mention.text.length)];
  const isArgument = mention.isCode && !before.endsWith("`") && !isStated(before);
  if (LOOSE_NUMBER.test(before) || isArgument) return [];
  // In a long fact, only the words around a number say what it is.
  const opening = sentencesOf(`${before}x`).at(-1)?.slice(0, -1) ?? "";
  const near = readFact(`${opening.slice(-REACH)} ${sentencesOf(`x${after}`)[0]?.slice(1, REACH) ?? ""}`);
  // "5 event types" counts those, and is the value only of what is named after them.
  const counted = wordsOfCode(/^\** ((?:[\w-]+ ){0,3}?(?:[A-Z]\w+|[a-z]{3,}s)\b)/.exec(after)?.[1] ?? "");
  const isUnit =
    mention.scales.length > 1 ||
    /^ (?:bytes|milliseconds|characters|chars|times|lines|items|tokens)\b/.test(after) ||
    COMMON_WORDS.has(after.split(" ")[1] ?? "");
  const fits = memoised((name: string) => {
    // Every manifest has a bare `version`, which a claim about the project's own is held to.
    const fit = /^_*version_*$/i.test(name) ? 0 : fitOf(search, near, name);
    const countsOther =
      counted.length > 0 &&
      !isUnit &&
      !wordsOfCode(name).some((word) => counted.map(stemOf).includes(stemOf(word)));
    return fit > 0 && (!countsOther || (fit === 100 && /^\d/.test(mention.text)));
  });
  const values = valuesOf(mention);
  const sources = new Set([
    ...names.flatMap(({ text }) => search.sightingsOf(text).map(({ source }) => source)),
    ...search.likelySources(),
    ...values
      .filter((value) => value.length > 2)
      .flatMap((value) => search.sightingsOf(value).map(({ source }) => source)),
  ]);
  const anyValue = new RegExp(
    String.raw`(?<![\w.])(?:${values.map((value) => literal(value).replace(/(?<=\d)(?=\d)/g, "_?")).join("|")})(?!\d)`,
  );
  const settings = [...sources]
    .filter(({ path, text }) => !isAside(path) && anyValue.test(text))
    .flatMap((source) => {
      const candidates = source.code.flatMap((code, line) => {
        const found = code.length <= LONGEST_LINE && anyValue.exec(code);
        const above = source.code[line - 1] ?? "";
        return found
          ? namesBefore(`${/[(=,]\s*$/.test(above) ? above : ""} ${code}`, found[0].replaceAll("_", ""))
          : [];
      });
      return [...new Set(candidates)].filter(fits).flatMap((name) => {
        const binding = bindingsIn(source, name).find((one) =>
          values.some((value) => isCaseOf(value, one.value)),
        );
        return binding ? [{ source, name, binding }] : [];
      });
    });
  const scoreOf = ({ source, name }: Setting) =>
    fitOf(search, near, name) * search.standingOf(source.path) * (isCopyOfSettings(source.path) ? 0.5 : 1);
  const [best] = settings.sort((a, b) => scoreOf(b) - scoreOf(a));
  return best && scoreOf(best) + search.weightOf([ofNumber(mention.value)]) >= LEAST_FIT
    ? tieOf(best, mention)
    : [];
}

/** An example or a deployment may choose another value than the default. */
const isCopyOfSettings = (path: string) => /\.env\b|compose|\.github\/|example|sample/.test(path);

/** A text is tied only to a name that the fact gives, and only where the fact does not offer it as one choice of several. */
function textsTied(search: FactSearch): Tie[] {
  const { fact, names } = search.reading;
  return names.flatMap(({ text: name }) => {
    const sources = [...new Set(search.sightingsOf(name).map(({ source }) => source))].filter(
      ({ path }) => !isAside(path) && !isCopyOfSettings(path),
    );
    return sources
      .sort((a, b) => byStanding(a.path, b.path))
      .flatMap((source) =>
        bindingsIn(source, name).flatMap((binding) => {
          const text = binding.value;
          const [offset] =
            text.length > 1 && text !== name && /[A-Za-z]/.test(text) ? placesOfWord(fact, text) : [];
          if (offset === undefined) return [];
          const [before, after] = [fact.slice(0, offset), fact.slice(offset + text.length)];
          const isDefault =
            /\bdefaults?(?: is| to)?\W{1,5}$/i.test(before) || /^\W{1,4}(?:by )?default\b/i.test(after);
          const isGiven =
            new RegExp(String.raw`${literal(name)}\W{1,3}(?:is|=|:)\W{1,3}$`).test(before) &&
            !/^\W{0,2}(?:[|,/]|or\b)/.test(after) &&
            !/\b(?:set|with|when|if|unless|use|pass)\b/i.test(before);
          return isDefault || isGiven ? tieOf({ source, name, binding }, { text, offset, isCode: true }) : [];
        }),
      )
      .slice(0, 1);
  });
}

export function valuesTied(search: FactSearch): Tie[] {
  return [
    ...search.reading.numbers.slice(0, 6).flatMap((mention) => numberTied(search, mention)),
    ...textsTied(search),
  ];
}

/** Smaller counts fit too many things by chance. */
const SMALLEST_COUNT = 3;
const COUNTED_REACH = 60;

function countsOffered(
  search: FactSearch,
  nouns: ReadonlySet<string>,
  places: readonly string[],
): { check: Omit<CheckOf<"count">, "equals">; count: number | undefined }[] {
  const { files } = search;
  const isOfNoun = (name: string) => wordsOfCode(name).some((word) => nouns.has(stemOf(word)));
  const { paths } = surveyOf(files);
  const folders = [...paths.folders]
    .filter(
      (folder) => places.includes(folder) || (isOfNoun(posix.basename(folder)) && !isAside(`${folder}/`)),
    )
    .slice(0, 20);
  const inFolders = folders.flatMap((folder) => {
    const endings = new Set(
      membersAt(files, folder).map((entry) => (paths.folders.has(entry) ? "/" : posix.extname(entry))),
    );
    const below = nouns.has("file") && places.includes(folder) ? membersAt(files, `${folder}/**/*.*`) : [];
    return [
      ...[...endings].filter(Boolean).map((ending) => `${folder}/*${ending}`),
      ...new Set(below.map((path) => `${folder}/**/*${posix.extname(path)}`)),
    ];
  });
  const sources = [
    ...new Set([
      ...search.named.flatMap((path) => search.source(path) ?? []),
      ...search.likelySources().filter(({ path }) => !isAside(path)),
    ]),
  ];
  const openings = (source: Source) =>
    new Set(source.code.flatMap((code) => openingOf(code) ?? []).filter(isOfNoun));
  const lists = (source: Source) =>
    new Set(
      source.code
        .flatMap(
          (code) =>
            /^\s*(?:\w+ +)*?(?:enum +(\w+)|(\w+)(?::[^=]*)? *=\s*\S*[[{(])/
              .exec(code)
              ?.slice(1)
              .find(Boolean) ?? [],
        )
        .filter(isOfNoun),
    );
  const ofProject = [
    ...new Set(
      sources.filter(({ path }) => !search.named.includes(path)).flatMap((source) => [...openings(source)]),
    ),
  ].filter(
    (opening) =>
      /^[@#[]|register|add|CREATE/i.test(opening.split(".").at(-1) ?? "") || /^[@#[]/.test(opening),
  );
  return [
    ...search.named.flatMap((path) => {
      const source = search.source(path);
      return [...(source ? openings(source) : [])].map((lines) => ({
        check: { type: "count", path, lines } as const,
        count: linesOpening(source, lines),
      }));
    }),
    ...[...places.filter((place) => place.includes("*")), ...inFolders].map((path) => ({
      check: { type: "count", path } as const,
      count: membersAt(files, path).length,
    })),
    ...sources.flatMap((source) =>
      [...lists(source)].map((of) => ({
        check: { type: "count", path: source.path, of } as const,
        count: itemsOf(source, of),
      })),
    ),
    ...ofProject
      .slice(0, 6)
      .map((lines) => ({ check: { type: "count", path: ".", lines } as const, count: undefined })),
  ];
}

/** "12 tools" is tied to a folder, a list or a kind of line that is called so, and has twelve. */
export function countsTied(search: FactSearch, places: readonly string[]): Tie[] {
  const { fact, numbers } = search.reading;
  return numbers.slice(0, 6).flatMap((mention) => {
    const equals = Number(mention.value);
    const after = fact.slice(mention.offset + mention.text.length);
    if (!Number.isInteger(equals) || equals < SMALLEST_COUNT || mention.isCode || mention.scales.length > 1)
      return [];
    if (
      LOOSE_NUMBER.test(fact.slice(0, mention.offset)) ||
      /\b(?:up to|at (?:most|least)|max\w*|first|last|top) $/i.test(fact.slice(0, mention.offset))
    )
      return [];
    const phrase = /^\** ((?:[\w-]+ ){0,4}?[A-Za-z]{2,}[a-z]s)\b/.exec(after)?.[1];
    // A table's cell may count what its row's file is made of.
    const isCell = /^ *\|/.test(after) && search.named.length === 1;
    const words = phrase?.split(" ").some((word) => COMMON_WORDS.has(word))
      ? []
      : wordsOfCode(phrase?.split(" ").slice(-2).join(" ") ?? (isCell ? (search.named[0] ?? "") : ""));
    if (words.length === 0) return [];
    // A folder that is named far from the number is not what it counts.
    const around = fact.slice(
      Math.max(0, mention.offset - COUNTED_REACH),
      mention.offset + (phrase?.length ?? 0) + COUNTED_REACH,
    );
    const near = places.filter((place) => around.includes(posix.basename(place)));
    const fitting = countsOffered(search, new Set(words.map(stemOf)), near).find(
      ({ check, count }) =>
        count === equals ||
        (count === undefined &&
          check.of === undefined &&
          probe({ ...check, equals }, search.files).result === "holds"),
    );
    return fitting
      ? [{ check: { ...fitting.check, equals }, mention, hint: normalPath(fitting.check.path) }]
      : [];
  });
}
