import { InvalidArgumentError, Option } from "commander";
import { CHECK_TYPES, type Check, checkTypeNamed, type TypedWords } from "../model/check.js";
import type { Citation } from "../model/citation.js";
import { StilltrueError } from "../model/errors.js";

const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

const FORMS = CHECK_TYPES.map(({ type, example }) => `${type} ${example}`);

export const CHECK_HELP = `\nChecks:\n${FORMS.map((form) => `  --check "${form}"`).join("\n")}`;

function unquoted(text: string): string {
  return text.replace(/^"([^"]*)"$|^'([^']*)'$/, "$1$2");
}

/** JSON where it is that, but a version such as 1.10 must not become the number 1.1. */
function valueIn(text: string): unknown {
  try {
    const value = JSON.parse(text);
    return typeof value === "number" && String(value) !== text ? text : value;
  } catch {
    return unquoted(text);
  }
}

function expectationIn(text: string): string | number {
  return /^\d+$/.test(text) ? Number(text) : unquoted(text);
}

/** Undefined if there are none. */
function wordsIn(text: string): TypedWords | undefined {
  const found = [...text.matchAll(WORD)];
  const words = found.map(([word]) => word.replace(QUOTED, "$1$2"));
  if (words[0] === undefined) return undefined;
  const from = (index: number) => text.slice(found[index]?.index ?? text.length).trim();
  const arrow = found.findLastIndex(([word]) => word.startsWith("=>"));
  return {
    words: [words[0], ...words.slice(1)],
    textFrom: (index) => unquoted(from(index)),
    valueFrom: (index) => valueIn(from(index)),
    beforeArrow: arrow < 0 ? words : words.slice(0, arrow),
    expect: arrow < 0 ? undefined : expectationIn(from(arrow).slice(2).trim()),
  };
}

/** Gives the shape only. The operation validates it, as for any other surface. */
export function parseChecks(typed: string): Check[] {
  if (/^\s*[[{]/.test(typed)) {
    try {
      return [JSON.parse(typed)].flat();
    } catch {
      throw new InvalidArgumentError('Give JSON, such as {"type": "path", "path": "src/a.ts"}.');
    }
  }
  const [, type = "", rest = ""] = /^\s*([a-z]+)(?::(?!\/\/)|\s|$)(.*)$/s.exec(typed) ?? [];
  const descriptor = checkTypeNamed(type);
  if (!descriptor) {
    const types = CHECK_TYPES.map((one) => one.type).join(", ");
    throw new InvalidArgumentError(`Start with one of ${types}, as in "${FORMS[0]}".`);
  }
  const words = wordsIn(rest);
  const fields = words && descriptor.parse(words);
  if (!fields) throw new InvalidArgumentError(`Write it as in "${type} ${descriptor.example}".`);
  return [{ type, ...fields } as Check];
}

export const checkOption = () =>
  new Option(
    "-c, --check <check>",
    "a test of the fact against the project, in a form listed under Checks; may be repeated",
  ).argParser((typed: string, earlier: Check[] = []) => [...earlier, ...parseChecks(typed)]);

export function citeOption(): Option {
  return new Option(
    "--cite <path:text>",
    "the lines that the fact rests on, such as 'src/db.ts:POOL_SIZE = 10'; may be repeated",
  ).argParser((typed: string, earlier: Citation[] = []) => {
    const [, path, text] = /^([^:]+):(.+)$/s.exec(typed) ?? [];
    if (path === undefined || text === undefined)
      throw new StilltrueError("invalid", "--cite takes a path, a colon, and text of that file.");
    return [...earlier, { path, text }];
  });
}
