import { posix } from "node:path";
import { BoundedCache, pushTo } from "../util/collections.js";
import type { Files } from "./files.js";

// Code is read by its brackets and indentation, with no grammar for each language. An unusual form gives no check.

// Strings are matched only to be stepped over. Each pattern also matches when left open, which keeps a scan linear.
const quoted = (quote: string, stop = "") =>
  String.raw`${quote}[^${quote}\\${stop}]*(?:\\[^][^${quote}\\${stop}]*)*${quote}?`;
const DOUBLE = quoted('"', "\\n");
const SINGLE = quoted("'", "\\n");
const BACKTICK = quoted("`");
const CHARACTER = String.raw`'\\?.'`;
const TRIPLE = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;

// A marker counts only where a comment usually starts, which spares URLs, globs and regular expressions.
const SLASHES = String.raw`(?<![^\s;,{}()])//.*`;
const BLOCK = String.raw`(?<![^\s;,{}()])/\*[^]*?(?:\*/|(?<open>$))`;
const HASH = String.raw`(?<!\S)#.*`;
const HASH_BUT_NO_ATTRIBUTE = String.raw`(?<!\S)#(?!\[).*`;
const DASHES = String.raw`(?<!\S)--.*`;
const MARKUP = "<!--[^]*?(?:-->|(?<openTag>$))";
const DOCSTRING = String.raw`(?="""|''')(?<=^|\n\n|:\n[ \t]{1,40})(?:${TRIPLE})`;

function syntax(comments: string[], strings: string[]): RegExp {
  return new RegExp([`(?<comment>${comments.join("|")})`, ...strings].join("|"), "g");
}

const LANGUAGES: [string, RegExp][] = [
  ["js jsx mjs cjs ts tsx mts cts go jsonc json5", syntax([SLASHES, BLOCK], [DOUBLE, SINGLE, BACKTICK])],
  [
    "c h cc cpp hpp cs java kt kts scala swift dart groovy gradle proto prisma zig scss less",
    syntax([SLASHES, BLOCK], [TRIPLE, DOUBLE, SINGLE]),
  ],
  ["rs", syntax([SLASHES, BLOCK], [CHARACTER, quoted('"')])],
  ["css", syntax([BLOCK], [DOUBLE, SINGLE])],
  ["php tf hcl", syntax([SLASHES, BLOCK, HASH_BUT_NO_ATTRIBUTE], [DOUBLE, SINGLE])],
  ["py pyi", syntax([HASH, DOCSTRING], [TRIPLE, DOUBLE, SINGLE])],
  [
    "sh bash zsh fish ps1 rb pl r ex exs nix yaml yml toml ini cfg conf env mk graphql makefile dockerfile justfile",
    syntax([String.raw`(?<!\S)#(?!\{).*`], [DOUBLE, SINGLE]),
  ],
  ["sql lua hs elm", syntax([DASHES, BLOCK], [DOUBLE, SINGLE])],
  ["html htm xml", syntax([MARKUP], [])],
  ["vue svelte astro", syntax([MARKUP, SLASHES, BLOCK], [DOUBLE, SINGLE, BACKTICK])],
];

const SYNTAXES = new Map(
  LANGUAGES.flatMap(([endings, found]) => endings.split(" ").map((end) => [end, found])),
);

export function syntaxOf(path: string): RegExp | undefined {
  const name = posix.basename(path).toLowerCase();
  const leading = /^\.?(env|dockerfile)\./.exec(name)?.[1];
  return SYNTAXES.get(name.slice(name.lastIndexOf(".") + 1)) ?? SYNTAXES.get(leading ?? "");
}

/** Code with its comments blanked and its lines where they were. When in doubt, text is kept. */
export function bareCode(text: string, path: string): string {
  const found = syntaxOf(path);
  if (!found) return text;
  return text.replace(found, (match, ...rest) => {
    const { comment, open, openTag } = rest.at(-1) as Record<string, string | undefined>;
    return comment === undefined || (open ?? openTag) !== undefined ? match : match.replace(/.+/g, " ");
  });
}

const PROSE =
  /\.(?:md|mdx|mdc|markdown|rst|txt|adoc|org|tex)$|(?:^|\/)(?:readme|changelog|changes|licen[cs]e|notice|authors)$/i;
const AGENT_NOTES =
  /(?:^|\/)\.(?:(?:cursor|cline|windsurf|roo)rules|cursor\/rules|serena\/memories)(?:$|[/-])/;
const LOCK = /(?:\.lockb?|-lock\.(?:json|yaml)|shrinkwrap\.json|\.sum)$/;
const GENERATED = /\.(?:map|min\.js|log|patch|diff|jsonl|sarif|csv|tsv|svg)$|(?:^|\/)node_modules\//;
const BINARY =
  /\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|tgz|jar|woff2?|ttf|otf|mp[34]|wav|wasm|so|dll|exe|bin|pyc|db|sqlite3?)$/i;

/** Code or configuration. A file of an unknown kind counts, so that no language is overlooked. */
export function isCodeFile(path: string): boolean {
  if (path.endsWith("CMakeLists.txt")) return true;
  return ![PROSE, AGENT_NOTES, LOCK, GENERATED, BINARY].some((kind) => kind.test(path));
}

const TEST =
  /(?:^|\/)(?:_*(?:tests?|specs?|e2e|fixtures?|mocks?|snapshots?|testdata|examples?|samples?|bench(?:es|marks?)?|vendor|third[-_]party|dist)_*|[\w.]*[a-z.]Tests?)\/|[._-](?:test|spec|stories)\.\w+$|(?:^|\/)(?:test_[^/]*|tests\.rs|conftest\.py)$|[a-z]Tests?\.\w+$|\.(?:snap|bats)$/;

/** A test, an example or vendored code may go on naming what the project has dropped. */
export function isAside(path: string): boolean {
  return TEST.test(path);
}

/** Markup, styles and data, in which a name is seldom more than mentioned. */
export function isData(path: string): boolean {
  return /\.(?:json[c5]?|html?|xml|s?css|less|po|xcstrings|strings|pbxproj|ipynb|cast)$/.test(path);
}

/** The project's own code first, and what lies nearer the root. */
export function byStanding(a: string, b: string): number {
  const rank = (path: string) => (isAside(path) ? 2 : isData(path) ? 1 : 0);
  return rank(a) - rank(b);
}

/** A file's lines, as they stand and without comments. */
export class Source {
  #lines: string[] | undefined;
  #code: string[] | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {}

  get lines(): string[] {
    this.#lines ??= this.text.split("\n");
    return this.#lines;
  }

  get code(): string[] {
    this.#code ??= bareCode(this.text, this.path).split("\n");
    return this.#code;
  }

  /** What a global pattern finds, by line. One pass over the text is quicker than one for each line. */
  linesMatching(pattern: RegExp): Map<number, string[]> {
    const found = new Map<number, string[]>();
    let [line, end] = [0, this.lines[0]?.length ?? 0];
    for (const { 0: match, index } of this.text.matchAll(pattern)) {
      while (index > end) end += 1 + (this.lines[++line]?.length ?? 0);
      pushTo(found, line, match);
    }
    return found;
  }
}

const lastRead = new BoundedCache<Source>(8 * 1024 * 1024);

export function sourceOf(files: Files, path: string): Source | undefined {
  const text = files.read(path);
  if (typeof text !== "string") return undefined;
  const last = lastRead.get(path);
  const source = last?.text === text ? last : new Source(path, text);
  lastRead.set(path, source, text.length);
  return source;
}

/** Longer ones are minified or generated. */
export const LONGEST_LINE = 400;

const MOST_BLOCK_LINES = 3000;
const indentOf = (line: string) => line.length - line.trimStart().length;

/** The code from a line to the end of what it opens. Indentation tells that in every language that people format. */
export function blockAt({ code }: Source, line: number): string[] {
  const depth = indentOf(code[line] ?? "");
  const rest = code.slice(line + 1, line + MOST_BLOCK_LINES);
  const end = rest.findIndex(
    (next) => next.trim() !== "" && indentOf(next) <= depth && !/^\s*(?:[{)\]}]|where\b|#)/.test(next),
  );
  return code.slice(line, line + 1 + (end < 0 ? rest.length : end));
}

const PIECE = new RegExp(`${DOUBLE}|${SINGLE}|[^]`, "g");

/** Each string and each other character of some code, with how many brackets stand open around it. */
export function* piecesOf(code: string): Generator<{ text: string; index: number; depth: number }> {
  let depth = 0;
  for (const { 0: text, index } of code.matchAll(PIECE)) {
    if (")]}".includes(text)) depth--;
    yield { text, index, depth };
    if ("([{".includes(text)) depth++;
  }
}

/** What lies within the bracket that some code opens with. */
export function bracketed(code: string): string {
  for (const { index, depth } of piecesOf(code)) if (index > 0 && depth <= 0) return code.slice(1, index);
  return code.slice(1);
}
