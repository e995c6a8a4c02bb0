import { posix } from "node:path";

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

function syntaxOf(path: string): RegExp | undefined {
  const name = posix.basename(path).toLowerCase();
  const leading = /^\.?(env|dockerfile)\./.exec(name)?.[1];
  return SYNTAXES.get(name.slice(name.lastIndexOf(".") + 1)) ?? SYNTAXES.get(leading ?? "");
}

export function isKnownLanguage(path: string): boolean {
  return syntaxOf(path) !== undefined;
}

/** Code with its comments blanked and its lines where they were. When in doubt, text is kept. */
export function withoutComments(text: string, path: string): string {
  const found = syntaxOf(path);
  if (!found) return text;
  return text.replace(found, (match, ...rest) => {
    const { comment, open, openTag } = rest.at(-1) as Record<string, string | undefined>;
    return comment === undefined || (open ?? openTag) !== undefined ? match : match.replace(/.+/g, " ");
  });
}
