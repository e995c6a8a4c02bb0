import type { CheckOf, Verdict } from "../../model/check.js";
import { memoised, once } from "../../util/collections.js";
import { isWithin, normalPath, safeExcerpt } from "../files.js";
import { byStanding, LONGEST_LINE, piecesOf, type Source, sourceOf } from "../source.js";
import { partsOf, placesOfWord } from "../symbols.js";
import { placesOf } from "./names.js";
import type { Probing } from "./verdicts.js";
import { refuted, unknown, upheld } from "./verdicts.js";

/** One literal that code gives a name. */
export interface Binding {
  /** Without quotes, and a number without separators or a type. */
  value: string;
  /** The code between and around the name and the literal. While that stays the same, so does the literal's unit. */
  form: string;
  line: number;
}

const MOST_LINES = 8;
const HOLE = "…";

/** After a name: an assignment, a key's colon, a fallback, or the next argument after a quoted name. */
const BINDS =
  /^(?:["'`]?[\])]*\s*(?::(?!:)|=(?![=~])|\?\?|\|\||\?[:=]|:?-(?=\S*\})|or\b|\.(?:unwrap_or|default|or)\w*\()|(?: [<[][^"']*)?["'`]\s*,| +[\w.*[\]]+ +=(?!=)| +\{ get;)/;
const LITERAL =
  /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`$\n]*)`|(?<![\w.$])(-?\d[\d_]*(?:\.\d+){0,3})(?:[a-zA-Z]{1,5}\d{0,2})?(?![\w]|\.\d)|\b([Tt]rue|[Ff]alse)\b/g;
/** In settings and in a shell's defaults, text needs no quotes. */
const BARE_SETTINGS =
  /\.(?:ya?ml|env|ini|cfg|conf|properties|sh|bash|mk)$|(?:^|\/)(?:\.env[\w.]*|Makefile|Dockerfile)$/;
const BARE_VALUE = /^(["']?\s*[:?]?=\s*|["']?:\s+|:?-)([\w./@~][^\s"'$(){}#;]*)\s*$/;

/** The code after a name, to the end of what gives it a value. */
function restOfStatement({ code, path }: Source, line: number, start: number): string {
  const rest = code
    .slice(line, line + (BARE_SETTINGS.test(path) ? 1 : MOST_LINES))
    .map((text) => text.slice(0, LONGEST_LINE))
    .join("\n")
    .slice(start);
  const closing = /^(?: [<[][^"']*)?["'`][\])]*/.exec(rest)?.[0] ?? "";
  const isArgument = /^\s*,/.test(rest.slice(closing.length));
  const body = rest.slice(closing.length);
  for (const { text, index, depth } of piecesOf(body)) {
    const goesOn = () =>
      (/[=?|+*,:]\s*$/.test(body.slice(0, index)) && !/^\s*:\s*$/.test(body.slice(0, index))) ||
      /^\s*[.?|]/.test(body.slice(index));
    if (
      depth < 0 ||
      (depth === 0 && (text === ";" || (text === "," && !isArgument) || (text === "\n" && !goesOn())))
    )
      return closing + body.slice(0, index);
  }
  return rest;
}

// A file of data may give one name a value on every line, and each of those lines asks.
const bindingsByName = new WeakMap<Source, (name: string) => readonly Binding[]>();

/** The literals that a file gives a name. A list, a table or a function is no such value. */
export function bindingsIn(source: Source | undefined, name: string): readonly Binding[] {
  if (!source) return [];
  const find = bindingsByName.get(source) ?? memoised((one: string) => readBindings(source, one));
  bindingsByName.set(source, find);
  return find(name);
}

function readBindings(source: Source, name: string): Binding[] {
  if (!source.text.includes(name)) return [];
  return source.code.flatMap((code, line) =>
    [...placesOfWord(code.slice(0, LONGEST_LINE), name)].flatMap((start) => {
      const rest = restOfStatement(source, line, start + name.length);
      if (
        !BINDS.test(rest) ||
        /[=:]\s*(?:[[{]|function\b|async\b)|\)\s*=>/.test(rest.replace(/"[^"]*"/g, ""))
      )
        return [];
      const [, lead, bare] = (BARE_SETTINGS.test(source.path) && BARE_VALUE.exec(rest)) || [];
      if (bare !== undefined) return [{ value: bare, form: `${lead?.trim()}${HOLE}`, line }];
      const tail = rest.replace(/^(?: [<[][^"']*)?["'`]/, "");
      const literals = [...tail.matchAll(LITERAL)];
      return literals.slice(0, MOST_LINES).map((own) => {
        const [whole, double, single, backticked, number, truth] = own;
        const unit = number === undefined ? "" : whole.slice(number.length);
        const form = tail.replace(LITERAL, (other, ...groups) =>
          groups.at(-2) === own.index ? HOLE + unit : /^["'`]/.test(other) ? '""' : other,
        );
        const value =
          double ?? single ?? backticked ?? number?.replaceAll("_", "") ?? truth?.toLowerCase() ?? "";
        return { value, form: form.replace(/,\s*(?=[)\]]|$)|\s+/g, ""), line };
      });
    }),
  );
}

const isNumeral = (text: string) => /^-?\d+(?:\.\d+)?$/.test(text);

export function isSameValue(a: string, b: string): boolean {
  return a === b || (isNumeral(a) && isNumeral(b) && Number(a) === Number(b));
}

export function probeConstant({ name, equals, path, form }: CheckOf<"constant">, probing: Probing): Verdict {
  const { files, hint, wording } = probing;
  const [place, sought, shown] = [normalPath(path), String(equals), safeExcerpt(name)];
  const inFile = (file: string) =>
    bindingsIn(sourceOf(files, file), name).map((binding) => ({ ...binding, file }));
  const everywhere = once(() =>
    [...new Set(placesOf(files, name).map((one) => one.path))]
      .filter((file) => isWithin(place, file) && byStanding(file, hint ?? place) <= 0)
      .flatMap(inFile),
  );
  const isSought = (binding: Binding) => isSameValue(binding.value, sought);
  const own = inFile(hint ?? place);
  // A name of one word is surely the same thing only within its file.
  const bindings = own.length > 0 || (hint !== undefined && partsOf(name).length < 2) ? own : everywhere();
  const same =
    bindings.find((binding) => isSought(binding) && (form === undefined || binding.form === form)) ??
    (form === undefined
      ? undefined
      : bindings.find((binding) => isSought(binding) && binding.form.replace(/:[^=]*=/, "=") === form));
  if (same)
    return upheld(`${safeExcerpt(same.file)} sets ${shown} to ${safeExcerpt(sought, name)}`, same.file);
  const others = bindings.filter((binding) =>
    form === undefined ? /^[^…]{0,40}[:=]…$/.test(binding.form) : binding.form === form,
  );
  const [other] = others;
  if (!other || bindings.some(isSought))
    return unknown(
      `no file was found that gives ${shown} a value${form === undefined ? "" : " in the same way as before"}`,
    );
  const value = safeExcerpt(other.value, name) || '""';
  const verdict = refuted(`${safeExcerpt(other.file)} ${wording.says} that ${shown} is ${value}`, other.file);
  // Where a default is stated twice, one place may simply have been forgotten.
  const rivals = partsOf(name).length > 1 ? everywhere().filter(isSought) : [];
  return value === other.value && rivals.length === 0 && others.every((one) => one.value === value)
    ? { ...verdict, instead: value }
    : verdict;
}
