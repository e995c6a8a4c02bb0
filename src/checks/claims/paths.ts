import type { Claim, ClaimOf } from "./claim.js";

const EXTENSION = new RegExp(
  String.raw`[^/.]\.(?:${`[cm]?[jt]sx? json[c5l]? ya?ml toml md[cx]? txt rst pyi? ipynb go mod rs rb erb php java kts? swift scala
    cs csproj sln c h cc cpp hpp m mm dart exs? lua zig sh bash zsh ps1 bat sql prisma proto graphql gql html? s?css less vue
    svelte astro xml ini cfg conf lock gradle tf nix mk csv svg png jpe?g pdf tpl tmpl j2 example template`
    .split(/\s+/)
    .join("|")})$`,
);
const NAMED_WITHOUT_EXTENSION = /^(?:(?:Docker|Make|Proc|Gem|Rake|[Jj]ust)file(?:\.\w+)?|\.[a-z][\w.-]{3,})$/;
const PLAIN = /^[\p{L}\p{N}_.@+/()[\]-]+$/u;
const PLACEHOLDER =
  /(?:^|[/_.-])(?:foo|bar|baz|xxx+|yyy+|path\/to|your|my|some(?:thing)?|specific|(?:test|module)_(?:file|module)|filename|[XYZN]+|YYYY|name)(?:$|[/_.-])|(?:My|Your)[A-Z]|(?:Name|Here|Xxx)\b|\.\.\./;
const PRODUCT = /^(?:[A-Z]\w*|node|next|nuxt|vue|three|d3|chart|express)\.js$/;
const HOST = /^(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|sh|land|app|in)\//;

export function hasExtension(path: string): boolean {
  return EXTENSION.test(path);
}

export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

/** A path without what points into it: a line, an anchor, a test's name, or Go's `/...`. */
function bare(written: string): string {
  return written.replace(/(?::.*|#.*|\/\.\.\.)$/, "").replace(/(?<=\w)\.$/, "");
}

/** The claim that a word makes, if it is shaped like a path inside a project. */
export function pathClaim(written: string, offset: number, form: Claim["form"]): ClaimOf<"path">[] {
  if (written.length > 300 || /^\w+:\/\//.test(written)) return [];
  const path = bare(written);
  if (!PLAIN.test(path) || !/\p{L}/u.test(path) || /^[/@+-]/.test(path) || path.includes("//")) return [];
  if (HOST.test(path) || PRODUCT.test(path) || /\w\(/.test(path)) return [];
  if (!path.includes("/") && !hasExtension(path) && !NAMED_WITHOUT_EXTENSION.test(path)) return [];
  const mood = isPlaceholder(path) ? "tentative" : "asserted";
  return [{ check: { type: "path", path }, token: path, offset, form, mood }];
}

/** The claim of a link's target. Cursor's `mdc:` links, and those with a leading slash, start at the root. */
export function linkClaim(target: string, offset: number): ClaimOf<"path">[] {
  const [, lead = "", token = ""] = /^(mdc:\/?|\/)?([^#?]*)/.exec(target) ?? [];
  const path = token.replaceAll("%20", " ").replace(/:\d[\d:-]*$/, "");
  if (!/\p{L}/u.test(path) || /[:*{}<>$%~]|^\//.test(path) || HOST.test(path)) return [];
  const mood = isPlaceholder(path) || !/[./]/.test(path) || lead === "/" ? "tentative" : "asserted";
  const folder = lead ? "." : undefined;
  return [{ check: { type: "path", path }, token, offset: offset + lead.length, form: "link", mood, folder }];
}

// ASCII only, so that a path ends where Japanese or Chinese text touches it.
const WORD = /[\w.@~$*<>{}/:#+[\]-]+/g;

/** The paths among plain words. `[`, `*` and `<` stay in a word, so that no piece of a glob passes for a path. */
export function pathsInWords(text: string, form: "prose" | "code"): ClaimOf<"path">[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    if (word.length > 300) return [];
    const [, lead = "", inner = ""] = /^(\*\*|\[)?(.*?)(?:\*\*|[.:\]])*$/.exec(word) ?? [];
    // Claude Code loads the file that follows an @.
    const imported = form === "prose" && inner.startsWith("@") && /\.mdc?$/.test(inner);
    return imported
      ? linkClaim(inner.slice(1), index + lead.length + 1)
      : pathClaim(inner, index + lead.length, form);
  });
}

/** `app.tasks` may be a Python module, or any other dotted name. So it counts only if there was such a file. */
export function moduleClaim(token: string, offset: number, form: Claim["form"]): ClaimOf<"path">[] {
  if (token.length > 200 || !/^[a-z]\w+(?:\.[a-z_]\w+)+$/.test(token)) return [];
  return [
    { check: { type: "path", path: token.replaceAll(".", "/") }, token, offset, form, mood: "tentative" },
  ];
}

export function modulesInImports(code: string): ClaimOf<"path">[] {
  return [...code.matchAll(/(?<=^from )\S+(?= import )/gm)].flatMap(({ 0: name, index }) =>
    moduleClaim(name, index, "code"),
  );
}
