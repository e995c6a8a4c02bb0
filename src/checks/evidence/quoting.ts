import type { AttachedCitation, Citation } from "../../model/citation.js";
import { LONGEST_CITATION } from "../../model/citation.js";
import { StilltrueError } from "../../model/errors.js";
import { MEMORY_FILE } from "../../model/memory-file.js";
import { shortened } from "../../text/display/values.js";
import { screenFields } from "../../text/screen/fields.js";
import { isInstructionLike } from "../../text/screen/instructions.js";
import { attempt } from "../../util/errors.js";
import type { Files } from "../files.js";
import { normalPath, safeExcerpt } from "../files.js";
import { bareCode, Source, sourceOf } from "../source.js";

/** Any value in an environment file may be a secret, whatever its name. Its examples hold none. */
const OF_VALUES = /(?:^|\/)\.env(?:rc)?(?:\.(?!example|sample|template|dist)[^/]+)?$|\.env$/;

/** Whether text from a file would pass the screen, and does not speak to the model. */
export function isFitToCite({ path, text }: Citation): boolean {
  const passes = attempt(() => screenFields({ path, text }, { allowContactDetails: false }) ?? true);
  return passes === true && !OF_VALUES.test(path) && !isInstructionLike(text) && !isInstructionLike(path);
}

/** Lines from a file as they may be shown: whole if they are fit to cite, and else masked or withheld. */
export function safeLines(lines: Citation): string {
  if (OF_VALUES.test(lines.path)) return "[withheld: an environment file]";
  return isFitToCite(lines) ? shortened(lines.text, LONGEST_CITATION) : safeExcerpt(lines.text);
}

const TOKEN = /[\p{L}\p{N}_$]+(?:\.\d+)*|[^\s\p{L}\p{N}_$'"`,;(){}\\]/gu;

/** What a formatter leaves alone: no spaces, no kind of quote, and no mark that only parts or groups. */
export function codeTokens(text: string): string[] {
  return (
    text.match(TOKEN)?.map((token) => (/^\d[\d_]*$/.test(token) ? token.replaceAll("_", "") : token)) ?? []
  );
}

export const isLiteral = (token: string) =>
  /^(?:\d|(?:true|false|null|none|nil|yes|no|on|off)$)/i.test(token);

/** Some lines of a file, by their numbers from 0. */
export interface Span {
  first: number;
  last: number;
  /** An operator stands beside what was sought, which may change its meaning. */
  goesOn: boolean;
}

export const textOf = ({ lines }: Source, { first, last }: Pick<Span, "first" | "last">) =>
  lines
    .slice(first, last + 1)
    .join("\n")
    .trim();

/** Where a file has a text, however that is spaced, quoted or wrapped. Code counts only outside comments. */
export function spansOf(source: Source, text: string, inComment: boolean): Span[] {
  const tokensOf = (code: string) => codeTokens(code).filter((token) => !inComment || !/^[/*#]$/.test(token));
  const sought = tokensOf(inComment ? text : bareCode(text, source.path));
  const rarest = sought.reduce((a, b) => (b.length > a.length && !/^\d/.test(b) ? b : a), "");
  if (sought.length === 0 || !source.text.includes(rarest)) return [];
  const lines = inComment ? source.lines : source.code;
  // Only the lines around its longest word are split, since a file may be long.
  const reach = Math.min(sought.length, 200);
  const spans: Span[] = [];
  let searchedTo = 0;
  for (const [at, line] of lines.entries()) {
    if (at < searchedTo || !line.includes(rarest)) continue;
    const from = Math.max(0, at - reach);
    const tokens = lines
      .slice(from, at + 2 * reach + 1)
      .flatMap((code, nth) => tokensOf(code).map((token) => ({ token, line: from + nth })));
    searchedTo = at + reach;
    for (const [start, { line: first }] of tokens.entries()) {
      if (!sought.every((token, nth) => tokens[start + nth]?.token === token)) continue;
      const [before, end, next] = [
        tokens[start - 1],
        tokens[start + sought.length - 1],
        tokens[start + sought.length],
      ];
      const goesOn =
        (before?.line === first && /^(?:!|not)$/.test(before.token)) ||
        (next?.line === end?.line && /^[-+*/|&?%]$/.test(next?.token ?? ""));
      spans.push({ first, last: end?.line ?? first, goesOn: goesOn && !inComment });
    }
  }
  return spans;
}

function refusal({ path }: Citation, cause: string): StilltrueError {
  return new StilltrueError("invalid", `citations: ${JSON.stringify(safeExcerpt(path))} ${cause}`);
}

/** A writer's citation as it is stored. Throws `invalid` unless the file has that text. */
export function attachGiven(given: Citation, files: Files): AttachedCitation {
  const path = normalPath(given.path);
  const content = files.read(path);
  if (typeof content !== "string")
    throw refusal(
      given,
      content.problem === "missing"
        ? "does not exist. Give a path from the project's root."
        : `cannot be cited: ${content.why}.`,
    );
  if (MEMORY_FILE.test(path))
    throw refusal(given, "is a memory file, which only repeats the fact. Cite the code instead.");
  const source = sourceOf(files, path) ?? new Source(path, content);
  const text = given.text.replaceAll("\r\n", "\n").trim();
  const inCode = spansOf(source, text, false);
  const spans = inCode.length > 0 ? inCode : spansOf(source, text, true);
  const span = spans.find(({ goesOn }) => !goesOn) ?? spans[0];
  if (!span) throw refusal(given, "does not have the cited text. Copy the lines as they are now.");
  const isVerbatim = !span.goesOn && source.text.includes(text);
  const lines = { path, text: isVerbatim ? text : textOf(source, span) };
  if (!isVerbatim && (lines.text.length > LONGEST_CITATION || !isFitToCite(lines)))
    throw refusal(
      given,
      "has that text only within lines that cannot be stored. Cite whole lines, or cite other lines.",
    );
  return { ...lines, derived: false, ...(inCode.length === 0 && { inComment: true }) };
}
