import type { Claim, ClaimOf } from "./claim.js";
import { isPlaceholder } from "./paths.js";

const SEVERAL_WORDS = /[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d]/;
const NAME_OF_A_STYLE = /^(?:camel|pascal|snake|kebab|upper|lower|screaming)_?(?:snake|camel)?_?case$/i;
const REFERENCE =
  /^(?:(?:await|new|class|function|def|fn|func|type|interface) |[<@$])?((?:\w+(?:\.|::|#|->))*)([A-Za-z_]\w*)(\(.*\)|<.*>|\s?\/?>|=\S*|!(?:\(.*\))?)?;?$/;

/** An id such as `PVT_kwDOCt2Azc4B` mixes cases as a name does, but spells no word. */
function isRandom(part: string): boolean {
  const hasWord = part.match(/[a-z]{3,}/g)?.some((letters) => /[aeiouy]/.test(letters));
  return part.length >= 10 && /[a-z]/.test(part) && !hasWord;
}

/** A name of several words is the project's own. One word could be anything. */
export function isDistinctive(name: string): boolean {
  return (
    name.length >= 5 &&
    name.length <= 80 &&
    SEVERAL_WORDS.test(name) &&
    !NAME_OF_A_STYLE.test(name) &&
    !name.split("_").some(isRandom)
  );
}

export function symbolClaim(name: string, offset: number, form: Claim["form"]): ClaimOf<"symbol"> {
  const mood = form === "code" || isPlaceholder(name) ? "tentative" : "asserted";
  return { check: { type: "symbol", name }, token: name, offset, form, mood };
}

/** The names in a code span that is one reference, such as `Store.openFile(path)`. */
export function symbolsInReference(span: string): ClaimOf<"symbol">[] {
  const [, owners = "", name = "", rest = ""] = (span.length <= 200 && REFERENCE.exec(span)) || [];
  const isCall = rest.startsWith("(") && owners === "" && name.length > 3;
  const names = [
    ...owners.split(/\W+/).filter(isDistinctive),
    ...(isDistinctive(name) || isCall ? [name] : []),
  ];
  return names.map((found) => symbolClaim(found, span.indexOf(found), "span"));
}

const LOCAL = /\b(?:const|let|var|val|as|for) +(\w+)|\b(\w+) *:=/g;
const IDENTIFIER = /(?<![\w/-])[A-Za-z_]\w+(?![\w/-])/g;

/** The names that example code calls, imports or reads from something else. Its own variables claim nothing. */
export function symbolsInCode(code: string): ClaimOf<"symbol">[] {
  const locals = new Set([...code.matchAll(LOCAL)].map((found) => found[1] ?? found[2]));
  return [...code.matchAll(IDENTIFIER)].flatMap(({ 0: name, index }) => {
    if (!isDistinctive(name) || locals.has(name)) return [];
    const isUsed =
      /^[A-Z]/.test(name) ||
      code[index + name.length] === "(" ||
      /\bimport [^\n]*$/.test(code.slice(Math.max(0, index - 120), index));
    return isUsed ? [symbolClaim(name, index, "code")] : [];
  });
}

/** In plain words only a call or a constant is surely code: "GitHub" and "macOS" are not. */
export function symbolsInProse(text: string): ClaimOf<"symbol">[] {
  return [...text.matchAll(IDENTIFIER)].flatMap(({ 0: name, index }) => {
    const after = text.slice(index + name.length, index + name.length + 2);
    const isCode = after === "()" || (/_|^[a-z]{2,}[A-Z][a-z]{2}/.test(name) && !/^\.\w/.test(after));
    return isCode && isDistinctive(name) ? [symbolClaim(name, index, "prose")] : [];
  });
}
